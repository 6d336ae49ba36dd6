// SQLite takes damage in a WAL for the torn end of a write, and drops the commits from there on without a word. So a
// small file says how far the log has been synced. It is written after each sync and never synced itself: it can lag,
// but it is never ahead, and a log that ends before it has lost what no crash or power failure can take.
import { closeSync, constants, existsSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { crc32 } from "node:zlib";
import { hasCode } from "./driver.js";
import { OWNER_ONLY } from "./files.js";

const POSITION_DIGITS = 16;

const markOf = (storePath: string): string => `${storePath}-synced`;

function lineFor(position: number): string {
  const digits = String(position).padStart(POSITION_DIGITS, "0");
  return `${digits} ${crc32(digits).toString(16).padStart(8, "0")}\n`;
}

/** 0 if there is no mark, or a torn one. Read it before the store, which its owner may be extending. */
export function readSyncMark(storePath: string): number {
  try {
    const line = readFileSync(markOf(storePath), "latin1");
    const position = Number(line.slice(0, POSITION_DIGITS));
    return line === lineFor(position) ? position : 0;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return 0;
    throw error;
  }
}

/** For a mark that has outlived its WAL, as when a backup was put in the store's place. It must not judge the next. */
export function clearSyncMark(storePath: string): void {
  if (existsSync(markOf(storePath))) writeFileSync(markOf(storePath), "", { flush: true });
}

export class SyncMark {
  readonly #path: string;
  #fd: number | undefined;
  #position = 0;

  constructor(storePath: string) {
    this.#path = markOf(storePath);
  }

  advanceTo(position: number): void {
    if (position <= this.#position) return;
    try {
      this.#fd ??= openSync(this.#path, constants.O_WRONLY | constants.O_CREAT, OWNER_ONLY);
      writeSync(this.#fd, lineFor(position), 0);
      this.#position = position;
    } catch {
      // The sync has succeeded, and the earlier mark is still true.
    }
  }

  remove(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    rmSync(this.#path, { force: true });
  }
}
