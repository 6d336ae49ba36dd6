import { existsSync, realpathSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { REAL_DISK } from "../../aof/disk.js";
import { isWholeFile } from "../../aof/format.js";
import { AofStore } from "../../aof/store.js";
import { damaged, isStoreError, messageOf, notFound, StoreError } from "../../errors.js";
import { hasCode } from "../../runtime/files.js";
import type { OpenOptions, Store } from "../../store.js";
import { loadDriver } from "./driver.js";
import { createStoreFile, findLeftover, readFormat1Mark, sizeOf } from "./files.js";
import { meetOwner, Ownership } from "./ownership.js";
import { SqliteStore } from "./store.js";

const OPENING_BYTES = 128 * 1024;
const READING_ATTEMPTS = 3;

export async function openSqliteStore(given: string, { readOnly, address }: OpenOptions): Promise<Store> {
  loadDriver();
  let ownership: Ownership | undefined;
  try {
    // Every name of one file must lead to the same lock, WAL and AOF.
    const path = existsSync(given) ? realpathSync(given) : given;
    const bytes = sizeOf(path);
    if (bytes === 0) throw damaged(path, "the file is empty");
    const leftover = bytes === undefined && findLeftover(path);
    if (leftover) {
      const wayOut = `Put it back, or remove all files named ${path}-* to start empty or from a backup`;
      throw new StoreError("damaged", `The store ${path} is missing, though ${leftover} is there. ${wayOut}`);
    }
    if (bytes === undefined && readOnly) throw notFound(path);
    if (!readOnly) ownership = await Ownership.take(path, address, () => createStoreFile(path));
    return withAof(path, ownership, readOnly && (await meetOwner(path)));
  } catch (error) {
    ownership?.release();
    throw explain(given, error);
  }
}

function withAof(path: string, ownership: Ownership | undefined, hasOtherOwner: boolean): Store {
  const role = ownership ? "owner" : hasOtherOwner ? "reader" : "reader of a stopped store";
  for (let attempt = 1; ; attempt++) {
    const [file, syncedEnd] = [REAL_DISK.read(`${path}-aof`), readFormat1Mark(path)];
    const store = new SqliteStore(path, ownership, hasOtherOwner);
    const isMatch =
      store.aofId === undefined || (file !== undefined && isWholeFile(file, Buffer.from(store.aofId, "hex")));
    if (isMatch || ownership || attempt === READING_ATTEMPTS) {
      const mark = store.format === 1 ? { end: syncedEnd, generation: 0 } : undefined;
      try {
        return new AofStore(store, { disk: REAL_DISK, path: `${path}-aof`, file, role, mark });
      } catch (error) {
        store.close();
        throw error;
      }
    }
    store.close(); // An owner may have started between the two reads.
  }
}

/** SQLite reports only an I/O error if there is no room for the files that it makes even to read a store. */
function isDiskFull(path: string): boolean {
  const folder = dirname(path);
  if (!existsSync(folder)) return folder !== path && isDiskFull(folder);
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < OPENING_BYTES;
}

function explain(path: string, error: unknown): StoreError {
  if (isStoreError(error)) return error;
  if (["SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"].some((code) => hasCode(error, code))) {
    return damaged(path, `SQLite cannot read its header or tables (${messageOf(error)})`);
  }
  if (isDiskFull(path)) return new StoreError("unavailable", `The store ${path} cannot be opened: the disk is full`);
  const needsFolder = ["SQLITE_READONLY", "SQLITE_CANTOPEN"].some((code) => hasCode(error, code));
  const hint = needsFolder ? ". Even to read it, SQLite must be able to create files in its folder" : "";
  return new StoreError("unavailable", `The store ${path} cannot be opened: ${messageOf(error)}${hint}`);
}
