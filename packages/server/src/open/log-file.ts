import { closeSync, fstatSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { LogLevel } from "@onelane/engine/border";
import { isFileAt, OWNER_ONLY, renameFileSync } from "@onelane/persist/internal";

const LOG_FILE = "open.log";
const LOG_BYTES_MAX = 2 ** 20;

/** A log that nobody has to rotate. Once it is full, it replaces the one older file that is kept. */
export function openLog(dir: string) {
  const path = join(dir, LOG_FILE);
  let fd: number | undefined;
  function writeLog(level: LogLevel, message: string): void {
    try {
      fd ??= openSync(path, "a", OWNER_ONLY);
      writeSync(fd, `${JSON.stringify({ time: new Date().toISOString(), pid: process.pid, level, msg: message })}\n`);
      if (fstatSync(fd).size < LOG_BYTES_MAX) return;
      closeSync(fd);
      fd = undefined;
      renameFileSync(path, `${path}.1`);
      fd = openSync(path, "a", OWNER_ONLY);
    } catch {
      // A full disk costs the line, and not the server.
    }
  }
  /** Whether the file that we write to is still in the folder. */
  const hasOwnLog = () => fd !== undefined && isFileAt(fd, path);
  return { writeLog, hasOwnLog };
}
