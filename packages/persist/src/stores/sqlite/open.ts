import { existsSync, realpathSync } from "node:fs";
import { REAL_DISK } from "../../aof/disk.js";
import { isWholeFile, SEGMENT_BYTES } from "../../aof/format.js";
import { AofStore } from "../../aof/store.js";
import { damaged, isStoreError, messageOf, notFound, StoreError } from "../../errors.js";
import { hasCode, removeFile } from "../../runtime/files.js";
import type { OpenOptions, Store } from "../../store.js";
import type { Access } from "./connections.js";
import { loadDriver } from "./driver.js";
import { createStoreFile, findLeftover, readFormat1Mark, sizeOf } from "./files.js";
import { wasLeftByOldRelease } from "./owner-file.js";
import { meetOwner, Ownership } from "./ownership.js";
import { checkWalBelongs } from "./stale-wal.js";
import { SqliteStore } from "./store.js";
import { isFull, isRemote, spaceAround } from "./volume.js";

const READING_ATTEMPTS = 3;
/** The AOF has two segments, so it takes at most a sixteenth of a small disk. */
const SEGMENT_SHARE_OF_DISK_MAX = 1 / 32;

export interface SqliteOptions extends OpenOptions {
  /** Whether a program has opened it by itself, perhaps to pass it on as a store of its own. */
  readonly mayBeWrapped?: boolean;
}

export async function openSqliteStore(given: string, options: SqliteOptions): Promise<Store> {
  loadDriver();
  let ownership: Ownership | undefined;
  try {
    // Every name of one file must lead to the same lock, WAL and AOF.
    const path = existsSync(given) ? realpathSync(given) : given;
    checkFileIsThere(path, options.readOnly);
    // Release 0.2.0 wrote to such a store without an AOF, so nothing shows which WAL is its own.
    const hasUnmarkedWal = options.mayBeWrapped && wasLeftByOldRelease(path);
    let access = accessFor(path);
    // In a remote folder even a reader must have the store to itself.
    if (!options.readOnly || access === "exclusive") ownership = await own(path, access, options);
    else if (await meetOwner(path)) access = "beside the owner";
    if (access !== "beside the owner" && !hasUnmarkedWal) checkWalBelongs(path);
    return withAof(path, ownership, access, options);
  } catch (error) {
    ownership?.release();
    throw explain(given, error);
  }
}

function checkFileIsThere(path: string, readOnly: boolean): void {
  const bytes = sizeOf(path);
  if (bytes === 0) throw damaged(path, "the file is empty");
  const leftover = bytes === undefined && findLeftover(path);
  if (leftover) {
    const wayOut = `Put it back, or remove all files named ${path}-* to start empty or from a backup`;
    throw new StoreError("damaged", `The store ${path} is missing, though ${leftover} is there. ${wayOut}`);
  }
  if (bytes === undefined && readOnly) throw notFound(path);
}

const accessFor = (path: string): Access => (isRemote(path) ? "exclusive" : "shared");

async function own(
  path: string,
  access: Access,
  { address, readOnly }: OpenOptions,
  createFile = () => createStoreFile(path, false),
): Promise<Ownership> {
  try {
    return await Ownership.take(path, { address, isRemote: access === "exclusive", createFile });
  } catch (error) {
    if (!(readOnly && hasCode(error, "in-use"))) throw error;
    const why = "In a network folder or a shared one, a store cannot be read while it is in use. BGSAVE still works";
    throw new StoreError("in-use", `${messageOf(error)}. ${why}`);
  }
}

function withAof(path: string, ownership: Ownership | undefined, access: Access, options: OpenOptions): Store {
  const readerRole = access === "beside the owner" ? "reader" : "reader of a stopped store";
  const role = options.readOnly ? readerRole : "owner";
  const segmentBytes = Math.min(SEGMENT_BYTES, Math.floor(spaceAround(path).totalBytes * SEGMENT_SHARE_OF_DISK_MAX));
  const remake = (lost: { close(): unknown }) => remakeStore(path, lost, options);
  for (let attempt = 1; ; attempt++) {
    const [file, syncedEnd] = [REAL_DISK.read(`${path}-aof`), readFormat1Mark(path)];
    const store = new SqliteStore(path, ownership, access);
    const isMatch =
      store.aofId === undefined || (file !== undefined && isWholeFile(file, Buffer.from(store.aofId, "hex")));
    if (isMatch || ownership || attempt === READING_ATTEMPTS) {
      const mark = store.format === 1 ? { end: syncedEnd, generation: 0 } : undefined;
      try {
        return new AofStore(store, { disk: REAL_DISK, path: `${path}-aof`, file, role, mark, segmentBytes, remake });
      } catch (error) {
        store.close();
        throw error;
      }
    }
    store.close(); // An owner may have started between the two reads.
  }
}

/** Makes an empty store in the place of one whose file is gone. Closing that one first gives its room back. */
async function remakeStore(path: string, lost: { close(): unknown }, options: OpenOptions): Promise<SqliteStore> {
  if (existsSync(path)) {
    throw new StoreError("refused", `another file has taken the place of ${path}. Move it away, or stop this server`);
  }
  lost.close();
  let ownership: Ownership | undefined;
  try {
    const access = accessFor(path);
    ownership = await own(path, access, options, () => {
      for (const suffix of ["-wal", "-shm", "-aof"]) removeFile(path + suffix);
      createStoreFile(path, true);
    });
    return new SqliteStore(path, ownership, access);
  } catch (error) {
    ownership?.release();
    throw explain(path, error);
  }
}

function explain(path: string, error: unknown): StoreError {
  if (isStoreError(error)) return error;
  if (["SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"].some((code) => hasCode(error, code))) {
    return damaged(path, `SQLite cannot read its header or tables (${messageOf(error)})`);
  }
  if (isFull(path)) return new StoreError("unavailable", `The store ${path} cannot be opened: the disk is full`);
  const needsFolder = ["SQLITE_READONLY", "SQLITE_CANTOPEN"].some((code) => hasCode(error, code));
  const hint = needsFolder ? ". Even to read it, SQLite must be able to create files in its folder" : "";
  return new StoreError("unavailable", `The store ${path} cannot be opened: ${messageOf(error)}${hint}`);
}
