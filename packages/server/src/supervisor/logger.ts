import { appendFileSync } from "node:fs";
import type { LogLevel } from "@onelane/engine/border";
import { loadPackage } from "@onelane/persist/internal";
import type { DestinationStream, Logger } from "pino";
import { OperatorError } from "../operator-error.js";

export const PINO_LEVELS = {
  debug: "trace",
  verbose: "debug",
  notice: "info",
  warning: "warn",
} as const satisfies Record<LogLevel, string>;

const UNWRITTEN_BYTES_MAX = 2 ** 20;

const loadPino = () => loadPackage<typeof import("pino")>("pino");

/** Opens the file anew for each line, as Redis does, so that rotating it takes no signal. "" stands for no file. */
export function openLogfile(path: string): DestinationStream | undefined {
  if (path === "") return undefined;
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

function standardOutput(): DestinationStream {
  // A full disk or a terminal that has gone costs lines, and not the server.
  const output = loadPino()
    .destination({ sync: true, maxLength: UNWRITTEN_BYTES_MAX })
    .on("error", () => {});
  if (!process.stdout.isTTY) return output;
  const prettify = loadPackage<typeof import("pino-pretty")>("pino-pretty").prettyFactory({ ignore: "pid,hostname" });
  return { write: (line) => output.write(prettify(line)) };
}

/** Readable on a terminal, and JSON elsewhere. Lines are written at once, so none is lost at exit. */
export function createLogger(level: LogLevel | "nothing", destination = standardOutput()): Logger {
  return loadPino()({ level: level === "nothing" ? "fatal" : PINO_LEVELS[level] }, destination);
}
