import { closeSync, fdatasync, fdatasyncSync, openSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { promisify } from "node:util";
import type { Statement } from "better-sqlite3";
import { endOf } from "../../format/records.js";
import type { SnapshotInfo, StoredRecord } from "../../store.js";
import { connectToWrite, type Database } from "./driver.js";
import { PAGE_BYTES } from "./files.js";
import { SyncMark } from "./sync-mark.js";
import { WalKeeper } from "./wal.js";

/** Old data goes in slices this small, because commits wait for each. */
const SWEEP_BYTES = 512 * 1024;
const SWEEP_SNAPSHOT_RECORDS = 4;
const VACUUM_PAGES = 64;
const CACHE_KIB = 2048;

const syncFile = promisify(fdatasync);

/** The connection that changes a store. */
export class SqliteWriter {
  readonly #db: Database;
  readonly #wal: WalKeeper;
  readonly #walFd: number;
  readonly #insertLog: Statement<[number, number, number, Uint8Array]>;
  readonly #insertDraft: Statement<[number, number, number, Uint8Array]>;
  readonly #insertAll: (records: readonly StoredRecord[]) => void;
  readonly #syncMark: SyncMark;
  /** How far this connection has taken the log. */
  #end = 0;
  #hasSyncFailed = false;

  constructor(path: string, mainFd: number) {
    const db = connectToWrite(path);
    try {
      db.pragma(`cache_size = -${CACHE_KIB}`);
      this.#insertLog = db.prepare("INSERT OR IGNORE INTO log VALUES (?, ?, ?, ?)");
      this.#insertDraft = db.prepare("INSERT INTO snapshot_records SELECT generation + 1, ?, ?, ?, ? FROM snapshot");
      this.#walFd = openSync(`${path}-wal`, "r+");
    } catch (error) {
      db.close();
      throw error;
    }
    this.#db = db;
    this.#syncMark = new SyncMark(path);
    this.#wal = new WalKeeper(db, path, mainFd);
    this.#insertAll = db.transaction((records: readonly StoredRecord[]) => {
      for (const record of records) insert(this.#insertLog, record);
    });
  }

  append(records: readonly StoredRecord[]): void {
    this.#wal.beforeWrite(records.reduce((bytes, record) => bytes + record.data.length, 0));
    if (records.length === 1) insert(this.#insertLog, records[0]);
    else this.#insertAll(records);
    for (const record of records) this.#end = Math.max(this.#end, endOf(record));
  }

  /** A commit is durable once the WAL is: SQLite syncs the main file itself before it reuses the WAL. */
  async sync(mayBlock = false): Promise<void> {
    // After a failed sync, Linux reports success without trying those pages again. A checkpoint writes them anew.
    if (this.#hasSyncFailed && !(await this.#wal.empty())) throw new Error("a reader is holding up a checkpoint");
    const end = this.#end;
    try {
      if (mayBlock) fdatasyncSync(this.#walFd);
      else await syncFile(this.#walFd);
      this.#hasSyncFailed = false;
    } catch (error) {
      this.#hasSyncFailed = true;
      throw error;
    }
    this.#syncMark.advanceTo(end);
  }

  writeDraft(record: StoredRecord): void {
    this.#wal.beforeWrite(record.data.length);
    insert(this.#insertDraft, record);
  }

  async commitDraft(info: SnapshotInfo): Promise<void> {
    this.#db
      .prepare(
        `UPDATE snapshot SET generation = generation + 1, position = :position, time_ms = :timeMs, bytes = :bytes,
           unpacked_bytes = :unpackedBytes`,
      )
      .run(info);
    this.#end = Math.max(this.#end, info.position);
    await this.sync();
    const dropLog = this.#db.prepare(
      `DELETE FROM log WHERE position < min(?, (SELECT min(position) FROM log) + ${SWEEP_BYTES})`,
    );
    await this.#inSlices(() => dropLog.run(info.position).changes > 0);
    await this.dropOtherSnapshots();
    await this.#inSlices(() => {
      this.#db.exec(`PRAGMA incremental_vacuum(${VACUUM_PAGES})`);
      return this.#db.pragma("freelist_count", { simple: true }) !== 0;
    });
    await this.#wal.empty();
  }

  /** Drops the draft, and what is left of earlier snapshots. */
  async dropOtherSnapshots(): Promise<void> {
    for (const side of ["<", ">"]) {
      const drop = this.#db.prepare(
        `DELETE FROM snapshot_records WHERE generation ${side} (SELECT generation FROM snapshot)
         LIMIT ${SWEEP_SNAPSHOT_RECORDS}`,
      );
      await this.#inSlices(() => drop.run().changes > 0);
    }
  }

  async close(): Promise<void> {
    await this.#wal.close();
    closeSync(this.#walFd);
    this.#db.close();
    this.#syncMark.remove();
  }

  async #inSlices(step: () => boolean): Promise<void> {
    do {
      await nextTurn();
      this.#wal.beforeWrite(VACUUM_PAGES * PAGE_BYTES);
    } while (step());
  }
}

function insert(statement: Statement<[number, number, number, Uint8Array]>, record: StoredRecord): void {
  statement.run(record.position, record.timeMs, record.checksum, record.data);
}
