import { closeSync, fsync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { OWNER_ONLY, removeFile } from "../runtime/files.js";

/** A file of history while it is being written. It can be dropped at any moment, to give its room to the store. */
export class Draft {
  bytes = 0;
  isDropped = false;
  readonly #fd: number;

  constructor(readonly path: string) {
    this.#fd = openSync(path, "w", OWNER_ONLY);
  }

  /** Returns where in the file the bytes start. */
  add(bytes: Uint8Array): number {
    writeFileSync(this.#fd, bytes);
    this.bytes += bytes.length;
    return this.bytes - bytes.length;
  }

  sync(): Promise<void> {
    return promisify(fsync)(this.#fd);
  }

  /** Removing an open file would not free its room, so it is emptied first. */
  drop(): void {
    this.isDropped = true;
    this.bytes = 0;
    ftruncateSync(this.#fd);
    removeFile(this.path);
  }

  close(): void {
    closeSync(this.#fd);
  }
}
