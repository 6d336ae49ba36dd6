import { closeSync, existsSync, openSync, realpathSync, statfsSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { checkFormat, damaged, isStoreError, messageOf, notFound, StoreError } from "../../errors.js";
import type { OpenOptions, SnapshotInfo, Store, StoreContents, StoredRecord } from "../../store.js";
import { connect, type Database, hasCode, loadDriver } from "./driver.js";
import { APPLICATION_ID, createStoreFile, lockStore, sizeOf } from "./files.js";
import { selectRows } from "./rows.js";
import { clearSyncMark, readSyncMark } from "./sync-mark.js";
import { SqliteWriter } from "./writer.js";

const OPENING_BYTES = 128 * 1024;
const RECORD_COLUMNS = "position, time_ms AS timeMs, checksum, data";

export function openSqliteStore(given: string, { readOnly }: OpenOptions): Store {
  loadDriver();
  let lock: Database | undefined;
  try {
    // Every name of one file must lead to the same lock and WAL.
    const path = existsSync(given) ? realpathSync(given) : given;
    if (!readOnly) lock = lockStore(path);
    const bytes = sizeOf(path);
    if (bytes === 0) throw damaged(path, "the file is empty");
    if (bytes === undefined) {
      if (sizeOf(`${path}-wal`)) throw damaged(path, `the file is missing, though ${path}-wal is there`);
      if (readOnly) throw notFound(path);
      createStoreFile(path);
    }
    return new SqliteStore(path, lock);
  } catch (error) {
    lock?.close();
    throw explain(given, error);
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

/** Nothing is written until the first change, so a store that recovery refuses stays as it was found. */
class SqliteStore implements Store {
  readonly name: string;
  readonly #reader: Database;
  readonly #owner: { readonly lock: Database; readonly fd: number } | undefined;
  /** Where the log ends, and how far it had been synced, if that is further. */
  readonly #loss: { readonly from: number; readonly to: number } | undefined;
  #writer: SqliteWriter | undefined;
  #closing: Promise<void> | undefined;

  constructor(path: string, lock: Database | undefined) {
    this.name = path;
    const hasWal = Boolean(sizeOf(`${path}-wal`));
    const synced = hasWal ? readSyncMark(path) : 0;
    if (lock && !hasWal) clearSyncMark(path);
    // On closing, a read-write connection would fold a WAL into the file, and a read-only one would leave a new WAL.
    this.#reader = connect(path, { readonly: hasWal });
    try {
      this.#reader.exec("PRAGMA query_only = ON; PRAGMA cache_size = 64");
      if (!lock) this.#reader.exec("BEGIN");
      if (this.#reader.pragma("application_id", { simple: true }) !== APPLICATION_ID) {
        throw new StoreError("refused", `${path} is not an Onelane store. It was left as it is. Choose another path`);
      }
      checkFormat(path, Number(this.#reader.pragma("user_version", { simple: true })));
      const { end } = this.describe();
      if (end < synced) this.#loss = { from: end, to: synced };
      // Closing any descriptor of the file drops SQLite's locks on it, so this one outlives the connections.
      this.#owner = lock && { lock, fd: openSync(path, "r+") };
    } catch (error) {
      this.#reader.close();
      throw error;
    }
  }

  describe(): StoreContents {
    try {
      const rows = selectRows<SnapshotInfo>(
        this.#reader,
        "SELECT position, time_ms AS timeMs, bytes, unpacked_bytes AS unpackedBytes FROM snapshot",
      );
      if (rows.length !== 1) throw damaged(this.name, `its table "snapshot" has ${rows.length} rows instead of one`);
      const [last] = selectRows<{ end: number }>(
        this.#reader,
        "SELECT position + length(data) AS end FROM log ORDER BY position DESC LIMIT 1",
      );
      return { snapshot: rows[0], end: Math.max(rows[0].position, last?.end ?? 0, this.#loss?.to ?? 0) };
    } catch (error) {
      throw explain(this.name, error);
    }
  }

  readLog(from: number, to: number): StoredRecord[] {
    if (this.#loss && to > this.#loss.from) {
      throw new Error(`${this.name}-wal has lost commits that were synced, up to position ${this.#loss.to}`);
    }
    return this.#read("log WHERE", from, to);
  }

  readSnapshot(from: number, to: number): StoredRecord[] {
    return this.#read("snapshot_records WHERE generation = (SELECT generation FROM snapshot) AND", from, to);
  }

  append(records: readonly StoredRecord[]): void {
    this.#writable().append(records);
  }

  async sync(options?: { readonly mayBlock: boolean }): Promise<void> {
    if (this.#writer) return this.#writer.sync(options?.mayBlock);
    if (!sizeOf(`${this.name}-wal`)) return;
    const leftByCrash = await open(`${this.name}-wal`, "r+");
    await leftByCrash.datasync().finally(() => leftByCrash.close());
  }

  clearDraft(): Promise<void> {
    return this.#writable().dropOtherSnapshots();
  }

  writeDraft(record: StoredRecord): void {
    this.#writable().writeDraft(record);
  }

  commitDraft(info: SnapshotInfo): Promise<void> {
    return this.#writable().commitDraft(info);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    this.#reader.close();
    await this.#writer?.close();
    if (!this.#owner) return;
    closeSync(this.#owner.fd);
    this.#owner.lock.close();
  }

  #read(source: string, from: number, to: number): StoredRecord[] {
    const query = `SELECT ${RECORD_COLUMNS} FROM ${source} position >= ? AND position < ? ORDER BY position`;
    return selectRows(this.#reader, query, from, to);
  }

  #writable(): SqliteWriter {
    if (!this.#owner || this.#closing)
      throw new StoreError("refused", `The store ${this.name} is not open for writing`);
    this.#writer ??= new SqliteWriter(this.name, this.#owner.fd);
    return this.#writer;
  }
}
