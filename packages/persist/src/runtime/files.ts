import { closeSync, fsyncSync, openSync } from "node:fs";
import { dirname } from "node:path";

export const OWNER_ONLY = 0o600;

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
