import { closeSync, fstatSync, fsyncSync, openSync, renameSync, statSync, unlinkSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const OWNER_ONLY = 0o600;
const RENAME_ATTEMPTS = 20;
const RENAME_PAUSE_MS = 100;

/** Without `instanceof`, which under Jest does not know Node's own errors. */
export function hasCode(error: unknown, prefix: string): boolean {
  return String((error as NodeJS.ErrnoException | undefined)?.code).startsWith(prefix);
}

export function syncPath(path: string, flags: string): void {
  const fd = openSync(path, flags);
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Makes a file's name outlive a power failure. Windows cannot open a folder, and needs no such step. */
export function syncFolderOf(path: string): void {
  if (process.platform !== "win32") syncPath(dirname(path), "r");
}

/** Removes a file if it is there. On Windows, `rmSync` of Node 23 to 24.13 does nothing for a path that is not ASCII. */
export function removeFile(path: string): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw error;
  }
}

/** Windows refuses a rename while another program, such as a virus scanner, has either file open. */
const mayRenameAgain = (error: unknown, attempt: number) =>
  process.platform === "win32" &&
  attempt < RENAME_ATTEMPTS &&
  ["EPERM", "EACCES", "EBUSY"].some((code) => hasCode(error, code));

export async function renameFile(from: string, to: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!mayRenameAgain(error, attempt)) throw error;
      await sleep(RENAME_PAUSE_MS);
    }
  }
}

export function renameFileSync(from: string, to: string): void {
  for (let attempt = 1; ; attempt++) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!mayRenameAgain(error, attempt)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RENAME_PAUSE_MS);
    }
  }
}

/**
 * Whether the path still leads to the file that is open. Two empty files pass for the same, since on exFAT a file gets
 * its inode only with its first byte.
 */
export function isFileAt(fd: number, path: string): boolean {
  const named = statSync(path, { bigint: true, throwIfNoEntry: false });
  const held = fstatSync(fd, { bigint: true });
  return named !== undefined && (named.ino === held.ino || named.size + held.size === 0n);
}
