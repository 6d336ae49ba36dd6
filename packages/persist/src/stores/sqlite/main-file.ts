import { statSync } from "node:fs";
import { readMainFile } from "./raw-pages.js";

/** Tells whether a path still leads to the store that was opened there. Writes go on succeeding when it does not. */
export class MainFile {
  /** The ID of the AOF, once the main file is sure to name it. No other file does. */
  aofId: string | undefined;

  readonly #path: string;
  #seen: ReturnType<typeof look>;

  constructor(path: string) {
    this.#path = path;
    this.#seen = look(path);
  }

  /** "gone" is for a file that has been removed, moved or replaced, and "overwritten" for one that was copied over. */
  get state(): "there" | "gone" | "overwritten" {
    const now = look(this.#path);
    if (now === undefined || now.inode !== this.#seen?.inode) return "gone";
    if (now.stamp === this.#seen.stamp || this.aofId === undefined) return "there";
    // The time alone proves nothing: `touch` changes it, and so does another user of SQLite that folds the WAL in.
    if (readMainFile(this.#path)?.row?.id !== this.aofId) return "overwritten";
    this.#seen = now;
    return "there";
  }

  /** Call it after this process has written to the file. */
  noteWritten(): void {
    const now = look(this.#path);
    if (now?.inode === this.#seen?.inode) this.#seen = now;
  }

  /** An overlay file system copies a file when it is first opened for writing, which can give it another inode. */
  noteOpened(): void {
    const now = look(this.#path);
    if (now !== undefined && now.inode !== this.#seen?.inode) this.#seen = now;
  }
}

function look(path: string) {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && { inode: stats.ino, stamp: `${stats.size} ${stats.mtimeMs}` };
}
