import { setImmediate as nextTurn } from "node:timers/promises";
import type { BackingStore } from "../../aof/store.js";
import { checkFormat, damaged, StoreError, takenOver } from "../../errors.js";
import { endOf } from "../../format/records.js";
import { removeFile } from "../../runtime/files.js";
import type { SnapshotInfo, StoreContents, StoredRecord } from "../../store.js";
import { Connections } from "./connections.js";
import type { Database } from "./driver.js";
import { APPLICATION_ID, SQLITE_FORMAT, TO_FORMAT_2 } from "./files.js";
import type { Ownership } from "./ownership.js";
import { selectRows } from "./rows.js";

/** Each commit is a sync, so a draft is written, and old data dropped, in steps this large. Appends wait for one step. */
const STEP_BYTES = 2 * 2 ** 20;
const STEP_SNAPSHOT_RECORDS = 32;
/** Free space that a store keeps after a compaction, if it is written so fast that it would soon take it again. */
const BUSY_SPARE_BYTES = 128 * 2 ** 20;

const RECORD_COLUMNS = "position, time_ms AS timeMs, checksum, data";
const SNAPSHOT = "SELECT generation, position, time_ms AS timeMs, bytes, unpacked_bytes AS unpackedBytes FROM snapshot";
const LOG_END = "SELECT position + length(data) AS end FROM log ORDER BY position DESC LIMIT 1";

const bytesOf = (records: readonly StoredRecord[]) => records.reduce((sum, { data }) => sum + data.length, 0);

/** The tables of a store. Without an `Ownership` it only reads, and sees them as they were when it was opened. */
export class SqliteStore implements BackingStore {
  format: number;
  generation: number;
  aofId: string | undefined;
  readonly formerAofId: string | undefined;

  readonly #connections: Connections;
  readonly #ownership: Ownership | undefined;
  #contents: StoreContents;
  #draft: StoredRecord[] = [];
  #isClosed = false;

  constructor(
    readonly name: string,
    ownership: Ownership | undefined,
    hasOtherOwner: boolean,
  ) {
    this.#ownership = ownership;
    this.#connections = new Connections(name, hasOtherOwner);
    try {
      const db = this.#connections.reader;
      if (!ownership) db.exec("BEGIN");
      if (db.pragma("application_id", { simple: true }) !== APPLICATION_ID) {
        throw new StoreError("refused", `${name} is not an Onelane store. It was left as it is. Choose another path`);
      }
      this.format = Number(db.pragma("user_version", { simple: true }));
      checkFormat(name, this.format, SQLITE_FORMAT);
      const { generation, ...snapshot } = this.#onlyRow<SnapshotInfo & { generation: number }>("snapshot", SNAPSHOT);
      this.generation = generation;
      this.#contents = {
        snapshot,
        end: Math.max(snapshot.position, selectRows<{ end: number }>(db, LOG_END)[0]?.end ?? 0),
      };
      if (this.format > 1) {
        const aof = this.#onlyRow<Record<"id" | "former_id", string | null>>("aof", "SELECT id, former_id FROM aof");
        this.aofId = aof.id ?? undefined;
        this.formerAofId = aof.former_id ?? undefined;
      }
    } catch (error) {
      this.#connections.close();
      throw error;
    }
    if (ownership) ownership.onCall = () => this.#connections.reopen();
  }

  describe(): StoreContents {
    return this.#contents;
  }

  readLog(from: number, to: number): StoredRecord[] {
    return this.#read("log WHERE", from, to);
  }

  readSnapshot(from: number, to: number): StoredRecord[] {
    return this.#read("snapshot_records WHERE generation = (SELECT generation FROM snapshot) AND", from, to);
  }

  /** It goes on into the main file at once, which then tells of the AOF even if the WAL is lost. */
  setAofId(id: string | undefined): void {
    if (this.format === 1) {
      this.#connections.write(0, (db) => db.exec(TO_FORMAT_2));
      this.format = SQLITE_FORMAT;
      removeFile(`${this.name}-synced`);
    }
    if (id !== this.aofId) this.#write(0, (db) => db.prepare("UPDATE aof SET former_id = id, id = ?").run(id ?? null));
    this.aofId = id;
    this.#connections.checkpoint("TRUNCATE");
  }

  append(records: readonly StoredRecord[]): void {
    this.#insert("INSERT OR IGNORE INTO log VALUES (?, ?, ?, ?)", records);
    const { snapshot, end } = this.#contents;
    this.#contents = { snapshot, end: Math.max(end, endOf(records[records.length - 1])) };
  }

  /** Every commit has waited for the disk. */
  sync(): void {}

  /** Drops the draft, and what is left of earlier snapshots. */
  async clearDraft(): Promise<void> {
    this.#draft = [];
    for (const side of ["<", ">"]) {
      await this.#deleteInSteps(
        `DELETE FROM snapshot_records WHERE generation ${side} (SELECT generation FROM snapshot) LIMIT ${STEP_SNAPSHOT_RECORDS}`,
      );
    }
  }

  writeDraft(record: StoredRecord): void {
    this.#draft.push(record);
    if (bytesOf(this.#draft) >= STEP_BYTES) this.#storeDraft();
  }

  async commitDraft(info: SnapshotInfo): Promise<void> {
    this.#storeDraft();
    const { position, timeMs, bytes, unpackedBytes } = info;
    const update =
      "UPDATE snapshot SET generation = generation + 1, position = ?, time_ms = ?, bytes = ?, unpacked_bytes = ?";
    this.#write(0, (db) => db.prepare(update).run(position, timeMs, bytes, unpackedBytes));
    this.generation++;
    this.#contents = {
      snapshot: { position, timeMs, bytes, unpackedBytes },
      end: Math.max(this.#contents.end, position),
    };
    await this.#giveSpaceBack(position).catch(() => {
      // The snapshot stands. What is left only takes up room until the next one, and a lasting fault fails an append.
    });
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    try {
      this.#connections.close();
    } finally {
      this.#ownership?.release();
    }
  }

  async #giveSpaceBack(logStart: number): Promise<void> {
    await this.#deleteInSteps(
      `DELETE FROM log WHERE position < min(${logStart}, (SELECT min(position) FROM log) + ${STEP_BYTES})`,
    );
    await this.clearDraft();
    const isBusy = this.#contents.end - logStart > STEP_BYTES;
    await this.#inSteps((db) => {
      const [pageBytes, freePages] = ["page_size", "freelist_count"].map((name) =>
        Number(db.pragma(name, { simple: true })),
      );
      if (freePages * pageBytes <= (isBusy ? BUSY_SPARE_BYTES : 0)) return false;
      db.exec(`PRAGMA incremental_vacuum(${STEP_BYTES / pageBytes})`);
      return true;
    });
    if (!isBusy) this.#connections.checkpoint("TRUNCATE");
  }

  #onlyRow<Row>(table: string, query: string): Row {
    const rows = selectRows<Row>(this.#connections.reader, query);
    if (rows.length !== 1) throw damaged(this.name, `its table "${table}" has ${rows.length} rows instead of one`);
    return rows[0];
  }

  #read(source: string, from: number, to: number): StoredRecord[] {
    this.#checkOpen();
    const query = `SELECT ${RECORD_COLUMNS} FROM ${source} position >= ? AND position < ? ORDER BY position`;
    return selectRows(this.#connections.reader, query, from, to);
  }

  #storeDraft(): void {
    this.#insert("INSERT INTO snapshot_records SELECT generation + 1, ?, ?, ?, ? FROM snapshot", this.#draft.splice(0));
  }

  #insert(sql: string, records: readonly StoredRecord[]): void {
    this.#write(bytesOf(records), () => {
      const statement = this.#connections.statement(sql);
      for (const { position, timeMs, checksum, data } of records) statement.run(position, timeMs, checksum, data);
    });
  }

  #deleteInSteps(sql: string): Promise<void> {
    return this.#inSteps((db) => db.prepare(sql).run().changes > 0);
  }

  async #inSteps(step: (db: Database) => boolean): Promise<void> {
    do await nextTurn();
    while (this.#write(STEP_BYTES / 2, step));
  }

  /** Any later owner gives the store another AOF, which is how this one would find out that it has been replaced. */
  #write<T>(bytes: number, change: (db: Database) => T): T {
    this.#checkOpen();
    return this.#connections.write(bytes, (db) => {
      const id = this.#connections.statement("SELECT id FROM aof").pluck().get();
      if (id !== (this.aofId ?? null)) throw takenOver(this.name);
      return change(db);
    });
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new StoreError("refused", `The store ${this.name} is closed`);
  }
}
