import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { inUse } from "../../errors.js";
import { FORMAT_VERSION } from "../../store.js";
import { connect, type Database, hasCode } from "./driver.js";

/** "1LAN" */
export const APPLICATION_ID = 0x314c414e;
export const PAGE_BYTES = 4096;

/** SQLite gives the -wal and -shm files the mode of the main one. */
export const OWNER_ONLY = 0o600;

const SCHEMA = `
  PRAGMA synchronous = OFF;
  PRAGMA page_size = ${PAGE_BYTES};
  PRAGMA auto_vacuum = INCREMENTAL;
  PRAGMA journal_mode = WAL;
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};
  CREATE TABLE log (
    position INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL
  ) STRICT;
  CREATE TABLE snapshot (
    generation INTEGER NOT NULL, position INTEGER NOT NULL, time_ms INTEGER NOT NULL,
    bytes INTEGER NOT NULL, unpacked_bytes INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE snapshot_records (
    generation INTEGER NOT NULL, position INTEGER NOT NULL, time_ms INTEGER NOT NULL,
    checksum INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (generation, position)
  ) STRICT;
  INSERT INTO snapshot VALUES (0, 0, 0, 0, 0);`;

export function sizeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.size;
}

/**
 * Takes the owner's lock, which is held until the returned connection closes or the process dies. It is SQLite's
 * lock on an empty file of its own, because locking the store itself would keep readers out.
 */
export function lockStore(path: string): Database {
  const lockPath = `${path}-lock`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // "wx" never opens a file that exists. Closing one would release the lock, if this process held it.
    writeFileSync(lockPath, "", { flag: "wx", mode: OWNER_ONLY });
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
  const lock = connect(lockPath, { timeout: 250 });
  try {
    return lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    throw hasCode(error, "SQLITE_BUSY") ? inUse(path) : error;
  }
}

/** The file appears whole or not at all, so one without a schema is known to be damaged rather than new. */
export function createStoreFile(path: string): void {
  const draft = `${path}-new`;
  removeStoreFiles(draft);
  writeFileSync(draft, "", { mode: OWNER_ONLY });
  const db = connect(draft);
  try {
    db.exec(SCHEMA);
  } finally {
    db.close();
  }
  publishFile(draft, path);
}

export function removeStoreFiles(path: string): void {
  for (const suffix of ["", "-wal", "-shm", "-lock", "-synced"]) rmSync(path + suffix, { force: true });
}

/** Renames a finished file so that, even after a power failure, the new name means all of it. */
export function publishFile(draft: string, path: string): void {
  syncPath(draft, "r+");
  renameSync(draft, path);
  if (process.platform !== "win32") syncPath(dirname(path), "r");
}

function syncPath(path: string, flags: string): void {
  const fd = openSync(path, flags);
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
