import { setImmediate as nextTurn } from "node:timers/promises";
import type { BackingStore } from "../../aof/store.js";
import { checkFormat, closed, DiskFull, damaged, isDiskFull, StoreError, takenOver } from "../../errors.js";
import { endOf } from "../../format/records.js";
import { HistoryFolder } from "../../history/folder.js";
import { removeFile } from "../../runtime/files.js";
import type { SnapshotInfo, StoreContents, StoredRecord } from "../../store.js";
import { type Access, Connections } from "./connections.js";
import { type Database, readPragma, selectRows } from "./driver.js";
import { APPLICATION_ID, SQLITE_FORMAT, TO_FORMAT_2, TO_FORMAT_3 } from "./files.js";
import type { Ownership } from "./ownership.js";
import { spaceAround } from "./volume.js";
import { HAS_WASTE, STEP_BYTES, stepsToDropWaste } from "./waste.js";

/** Free space that a store keeps after a compaction, if it is written so fast that it would soon take it again. */
const BUSY_SPARE_BYTES = 128 * 2 ** 20;
/** A draft leaves the log this much room, or as much as it has taken itself if that is less. */
const RESERVE_BYTES = 8 * 2 ** 20;
/** Dropping a draft writes at most this much to the WAL for each of its bytes. */
const WAL_BYTES_TO_DROP_ONE = 1 / 32;
/** With this much free, no write of ordinary size needs a closer look. */
const PLENTY_BYTES = 64 * 2 ** 20;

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
  readonly history: HistoryFolder;

  readonly #connections: Connections;
  readonly #ownership: Ownership | undefined;
  #contents: StoreContents;
  /** The records of the draft that are not stored yet, and the size of those that are. */
  #draft: StoredRecord[] = [];
  #draftBytes = 0;
  #hasDraftGivenWay = false;
  #isClosed = false;

  constructor(
    readonly name: string,
    ownership: Ownership | undefined,
    access: Access,
  ) {
    this.#ownership = ownership;
    this.history = new HistoryFolder(name, () => spaceAround(name).freeBytes);
    this.#connections = new Connections(name, access);
    try {
      const db = this.#connections.reader;
      if (!ownership) db.exec("BEGIN");
      if (readPragma(db, "application_id") !== APPLICATION_ID) {
        throw new StoreError("refused", `${name} is not an Onelane store. It was left as it is. Choose another path`);
      }
      this.format = readPragma(db, "user_version");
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
    if (ownership && access !== "exclusive") ownership.onCall = () => this.#connections.reopen();
  }

  get isLost(): boolean {
    return this.#isClosed || this.#connections.isLost;
  }

  mendFiles(): void {
    this.#connections.mendWal();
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

  setAofId(id: string | undefined): void {
    this.#checkOpen();
    if (this.format === 1) {
      this.#connections.write(0, (db) => db.exec(TO_FORMAT_2));
      this.format = 2;
      removeFile(`${this.name}-synced`);
    }
    const update = () => {
      if (id === this.aofId) return;
      this.#write(0, (db) => {
        db.prepare("UPDATE aof SET former_id = id, id = ?").run(id ?? null);
        // An owner names its AOF before it writes any data, so an older format never comes to hold newer data.
        if (this.format === 2) db.exec(TO_FORMAT_3);
      });
      this.format = SQLITE_FORMAT;
      this.aofId = id;
    };
    this.#writeWithRoom(0, () => this.#connections.renameAof(id, update));
  }

  append(records: readonly StoredRecord[]): void {
    this.#writeWithRoom(bytesOf(records), () => this.#insert("INSERT OR IGNORE INTO log VALUES (?, ?, ?, ?)", records));
    const { snapshot, end } = this.#contents;
    this.#contents = { snapshot, end: Math.max(end, endOf(records[records.length - 1])) };
  }

  /** Every commit has waited for the disk. */
  sync(): void {}

  /** Drops the draft, and whatever else a crash has kept an earlier compaction from dropping. */
  async clearDraft(): Promise<void> {
    this.#checkOpen();
    this.#draft = [];
    this.#draftBytes = 0;
    this.#hasDraftGivenWay = false;
    if (this.#hasWaste) await this.#dropWasteInTurns(0);
  }

  writeDraft(record: StoredRecord): void {
    this.#draft.push(record);
    if (bytesOf(this.#draft) >= STEP_BYTES) this.#storeDraft();
  }

  /**
   * A draft needs room for itself, for one step in the WAL, and for the reserve. Neither of those is larger than the
   * draft, so a third of the room is always enough.
   */
  roomBytes(): number {
    this.#checkOpen();
    const roomBytes = this.#connections.measureRoom() + this.history.bytes;
    return Math.max(roomBytes - STEP_BYTES - RESERVE_BYTES, roomBytes / 3);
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
    this.#draftBytes = 0;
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

  /** Whether to keep spare room is decided once the old data is gone, which takes long enough to see the pace of writes. */
  async #giveSpaceBack(logStart: number): Promise<void> {
    await this.#dropWasteInTurns(Infinity);
    const isBusy = this.#contents.end - logStart > STEP_BYTES;
    const keepsSpare = isBusy && spaceAround(this.name).freeBytes > BUSY_SPARE_BYTES;
    await this.#dropWasteInTurns(keepsSpare ? BUSY_SPARE_BYTES : 0);
  }

  get #hasWaste(): boolean {
    return this.#connections.statement(HAS_WASTE).pluck().get() === 1;
  }

  /** Yields after each transaction. */
  *#dropWaste(spareBytes: number): Generator<void> {
    for (const step of stepsToDropWaste(spareBytes))
      while (this.#write(STEP_BYTES / 2, step, { makesRoom: true })) yield;
    if (spareBytes === 0) this.#connections.checkpoint("TRUNCATE");
  }

  /** Lets appends in between the steps. */
  async #dropWasteInTurns(spareBytes: number): Promise<void> {
    await nextTurn();
    for (const _ of this.#dropWaste(spareBytes)) await nextTurn();
  }

  /** A write takes room twice, in the WAL and in the main file. History is gone before room becomes scarce. */
  #lacksRoomFor(bytes: number): boolean {
    if (spaceAround(this.name).freeBytes > 2 * bytes + PLENTY_BYTES) return false;
    this.history.giveWay(2 * bytes + PLENTY_BYTES);
    return this.#connections.measureRoom() < 2 * bytes + Math.min(this.#draftBytes, RESERVE_BYTES);
  }

  /** Runs a write of this size. If the disk is short, history, the draft and any other waste give way to it. */
  #writeWithRoom(bytes: number, write: () => void): void {
    this.#checkOpen();
    try {
      if (this.#lacksRoomFor(bytes) && this.#hasWaste) throw new DiskFull();
      write();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      this.history.giveWay(Infinity);
      this.#hasDraftGivenWay = this.#draftBytes > 0;
      Array.from(this.#dropWaste(0)); // All its steps at once, since the write cannot wait for turns.
      write();
    }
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
    this.#checkOpen();
    const records = this.#draft.splice(0);
    const bytes = bytesOf(records);
    if (this.#hasDraftGivenWay || this.#lacksRoomFor(bytes)) throw new DiskFull("the disk has no room for a snapshot");
    this.#draftBytes += bytes;
    this.#insert("INSERT INTO snapshot_records SELECT generation + 1, ?, ?, ?, ? FROM snapshot", records);
    if (bytes >= STEP_BYTES) this.#connections.padWal(STEP_BYTES + this.#draftBytes * WAL_BYTES_TO_DROP_ONE);
  }

  #insert(sql: string, records: readonly StoredRecord[]): void {
    this.#write(bytesOf(records), () => {
      const statement = this.#connections.statement(sql);
      for (const { position, timeMs, checksum, data } of records) statement.run(position, timeMs, checksum, data);
    });
  }

  /** Any later owner gives the store another AOF, which is how this one would find out that it has been replaced. */
  #write<T>(bytes: number, change: (db: Database) => T, options?: { makesRoom: boolean }): T {
    this.#checkOpen();
    this.#ownership?.checkLease();
    const changeIfOwner = (db: Database) => {
      const id = this.#connections.statement("SELECT id FROM aof").pluck().get();
      if (id !== (this.aofId ?? null)) throw takenOver(this.name);
      return change(db);
    };
    return this.#connections.write(bytes, changeIfOwner, options);
  }

  #checkOpen(): void {
    if (this.#isClosed) throw closed(this.name);
  }
}
