import { appendFileSync } from "node:fs";
import type { LogLevel } from "@onelane/engine/internal";
import { type DestinationStream, type Logger, pino } from "pino";
import { OperatorError } from "../operator-error.js";

export const PINO_LEVELS = {
  debug: "trace",
  verbose: "debug",
  notice: "info",
  warning: "warn",
} as const satisfies Record<LogLevel, string>;

/** Opens the file anew for each line, as Redis does, so that rotating it takes no signal. */
function fileDestination(path: string): DestinationStream {
  try {
    appendFileSync(path, "");
  } catch (error) {
    throw new OperatorError(`Cannot open logfile: ${(error as Error).message}`);
  }
  return {
    write(line) {
      try {
        appendFileSync(path, line);
      } catch {
        // A full disk costs the line, and not the server.
      }
    },
  };
}

async function standardOutput(): Promise<DestinationStream> {
  if (!process.stdout.isTTY) return pino.destination({ sync: true });
  return (await import("pino-pretty")).build({ sync: true, ignore: "pid,hostname" });
}

/** Readable on a terminal, and JSON elsewhere. Lines are written at once, so none is lost at exit. */
export async function createLogger(level: LogLevel | "nothing", file = ""): Promise<Logger> {
  const destination = file === "" ? await standardOutput() : fileDestination(file);
  return pino({ level: level === "nothing" ? "fatal" : PINO_LEVELS[level] }, destination);
}
