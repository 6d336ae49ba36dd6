import type { LogLevel } from "@onelane/engine/internal";
import { type Logger, pino } from "pino";

export const PINO_LEVELS = {
  debug: "trace",
  verbose: "debug",
  notice: "info",
  warning: "warn",
} as const satisfies Record<LogLevel, string>;

/** Readable on a terminal, and JSON elsewhere. Lines are written at once, so none is lost at exit. */
export async function createLogger(level: LogLevel | "nothing"): Promise<Logger> {
  const destination = process.stdout.isTTY
    ? (await import("pino-pretty")).build({ sync: true, ignore: "pid,hostname" })
    : pino.destination({ sync: true });
  return pino({ level: level === "nothing" ? "fatal" : PINO_LEVELS[level] }, destination);
}
