import { readSync } from "node:fs";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Staging } from "@onelane/engine/border";

const PIECE_BYTES = 512 * 1024;

/** A primary's RDB on disk, for data that does not fit in memory beside what it replaces. */
export class Spool {
  private constructor(private readonly file: FileHandle) {}

  /** The file loses its name at once, so that not even a crash leaves it behind. */
  static async create(dir: string): Promise<Spool> {
    const path = join(dir, `onelane-sync-${crypto.randomUUID()}`);
    const file = await open(path, "wx+", 0o600);
    await rm(path);
    return new Spool(file);
  }

  append(bytes: Uint8Array): Promise<void> {
    return this.file.appendFile(bytes);
  }

  loadInto(staging: Staging): void {
    const loader = staging.loadRdb();
    const piece = Buffer.allocUnsafeSlow(PIECE_BYTES);
    for (let position = 0, length = 1; length > 0; position += length) {
      length = readSync(this.file.fd, piece, 0, piece.length, position);
      loader.feed(piece.subarray(0, length));
    }
    loader.finish();
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
