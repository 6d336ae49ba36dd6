import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { UNFINISHED_COPY } from "../../format/snapshot.js";
import { OWNER_ONLY, removeFile, renameFileSync, syncFolderOf, syncPath } from "../../runtime/files.js";
import { connect, type Database, readPragma } from "./driver.js";

/** "1LAN" */
export const APPLICATION_ID = 0x314c414e;
export const SQLITE_FORMAT = 3;
/** SQLite makes two system calls for each page that it commits. Stores made by release 0.1.0 keep pages of 4 KiB. */
export const PAGE_BYTES = 16_384;

/** Format 2 adds the ID of the AOF that belongs to the store. Release 0.1.0 would miss the writes in that file. */
export const TO_FORMAT_2 = `
  CREATE TABLE aof (id TEXT, former_id TEXT) STRICT;
  INSERT INTO aof VALUES (NULL, NULL);
  PRAGMA user_version = 2;`;

/**
 * Format 3 has the same tables, but its data may define search indexes. Release 0.2.0 would drop those that are in the
 * snapshot without a word, and fail on those that are in the log.
 */
export const TO_FORMAT_3 = "PRAGMA user_version = 3;";

const SCHEMA = `
  PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA synchronous = OFF;
  PRAGMA page_size = ${PAGE_BYTES};
  PRAGMA auto_vacuum = INCREMENTAL;
  PRAGMA journal_mode = WAL;
  PRAGMA application_id = ${APPLICATION_ID};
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
  INSERT INTO snapshot VALUES (0, 0, 0, 0, 0);
  ${TO_FORMAT_2}
  ${TO_FORMAT_3}`;

export function sizeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.size;
}

/** The room inside the main file that holds nothing. */
export const freePageBytes = (db: Database) => readPragma(db, "page_size") * readPragma(db, "freelist_count");

/**
 * The file appears whole or not at all, so one without a schema is known to be damaged rather than new.
 * One that `awaitsData` is refused by any start until it has been given a snapshot.
 */
export function createStoreFile(path: string, awaitsData: boolean): void {
  const draft = `${path}-new`;
  removeStoreFiles(draft);
  writeFileSync(draft, "", { mode: OWNER_ONLY }); // SQLite gives its other files the mode of this one.
  const db = connect(draft);
  try {
    db.exec(SCHEMA);
    const { bytes, unpackedBytes } = UNFINISHED_COPY;
    const markUnfinished = "UPDATE snapshot SET time_ms = ?, bytes = ?, unpacked_bytes = ?";
    if (awaitsData) db.prepare(markUnfinished).run(Date.now(), bytes, unpackedBytes);
  } finally {
    db.close();
  }
  publishFile(draft, path);
}

export function removeStoreFiles(path: string): void {
  for (const suffix of ["", "-wal", "-shm", "-lock", "-owner", "-aof"]) removeFile(path + suffix);
}

/** Renames a finished file so that, even after a power failure, the new name means all of it. */
export function publishFile(draft: string, path: string): void {
  syncPath(draft, "r+");
  renameFileSync(draft, path);
  syncFolderOf(path);
}

/** What a crash has left of a store, though its main file is gone. */
export const findLeftover = (path: string) => [`${path}-wal`, `${path}-aof`].find((file) => sizeOf(file));

/** In format 1, how far the log had been synced: 16 digits and their CRC-32. A clean stop removed it. */
export function readFormat1Mark(path: string): number {
  if (!existsSync(`${path}-synced`)) return 0;
  const [digits, checksum] = readFileSync(`${path}-synced`, "latin1").split(" ");
  return Number.parseInt(checksum, 16) === crc32(digits) ? Number(digits) : 0;
}
