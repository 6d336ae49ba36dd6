import { closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, readFileSync, writeSync } from "node:fs";
import { DiskFull } from "../errors.js";
import { hasCode, isFileAt, OWNER_ONLY, removeFile, syncFolderOf } from "../runtime/files.js";
import type { WritableFile } from "./writer.js";

/** All that is done to an AOF's file. The simulation has a disk of its own. */
export interface AofDisk {
  read(path: string): Buffer | undefined;
  /** Makes a file of this size that starts with `head`, and syncs it and its name. */
  create(path: string, head: Buffer, fileBytes: number): void;
  open(path: string): WritableFile;
  remove(path: string): void;
}

export const REAL_DISK: AofDisk = {
  read(path) {
    try {
      return readFileSync(path);
    } catch (error) {
      if (hasCode(error, "ENOENT")) return undefined;
      throw error;
    }
  },

  create(path, head, fileBytes) {
    this.remove(path);
    const fd = openSync(path, "wx", OWNER_ONLY);
    try {
      writeSync(fd, head);
      ftruncateSync(fd, fileBytes); // What has never been written takes no room.
      fsyncSync(fd);
    } catch (error) {
      throw hasCode(error, "ENOSPC") ? new DiskFull() : error;
    } finally {
      closeSync(fd);
    }
    syncFolderOf(path);
  },

  open(path) {
    const fd = openSync(path, "r+");
    const { size } = fstatSync(fd);
    return {
      isGone: () => !isFileAt(fd, path) || fstatSync(fd).size !== size,
      write(bytes, length, offset) {
        if (writeSync(fd, bytes, 0, length, offset) < length) throw new Error(`${path} took only part of a write`);
      },
      close: () => closeSync(fd),
    };
  },

  remove: removeFile,
};
