import { closeSync, fstatSync, openSync, writeSync } from "node:fs";
import type { Statement } from "better-sqlite3";
import { DiskFull, isDiskFull, lost } from "../../errors.js";
import { hasCode, isFileAt } from "../../runtime/files.js";
import { checkpoint, connect, type Database, readPragma } from "./driver.js";
import { freePageBytes, PAGE_BYTES, sizeOf } from "./files.js";
import { MainFile } from "./main-file.js";
import { isFull, spaceAround } from "./volume.js";

/** SQLite's own measure for when a checkpoint is due. */
const CHECKPOINT_BYTES = 1000 * PAGE_BYTES;
/** The main file must be able to take what is in the WAL, or nothing could be written again, not even a delete. */
const WAL_SHARE_OF_FREE_MAX = 1 / 4;
/** With more than this free, there is still time to take precautions before the disk can fill. */
const SHORT_FREE_BYTES = 2 ** 30;
/** A commit also rewrites a leaf, and often its parent and the file's header. */
const COMMIT_BYTES = 3 * PAGE_BYTES;

const FOR_READING = "PRAGMA query_only = ON; PRAGMA cache_size = 64";
// Checkpoints are asked for here, at SQLite's usual pace, because its automatic ones keep quiet about a failed sync.
const FOR_WRITING = `
  PRAGMA query_only = OFF; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 0;
  PRAGMA cache_size = -2048`;
/** SQLite then keeps the WAL's index in its own memory, and not in the file `-shm`. Everyone else is locked out. */
const WITHOUT_SHARED_MEMORY = "PRAGMA locking_mode = EXCLUSIVE";

const lacksRoom = (error: unknown) => hasCode(error, "SQLITE_FULL") || hasCode(error, "SQLITE_IOERR_SHMSIZE");

/**
 * - "beside the owner": for a reader, while another process may be writing.
 * - "shared": for an owner, or the reader of a stopped store. Readers may join.
 * - "exclusive": in a remote folder, where shared memory is not safe.
 */
export type Access = "beside the owner" | "shared" | "exclusive";

/** The connections to one store. The one that writes is opened by the first change. */
export class Connections {
  readonly #path: string;
  readonly #access: Access;
  readonly #main: MainFile;
  #reader: Database | undefined;
  /** Whether the reader does without shared memory. */
  #isExclusive = false;
  #writer: Database | undefined;
  readonly #statements = new Map<string, Statement>();
  /** A WAL that was there before may hold pages whose sync failed, so it is copied out before anything rests on it. */
  #walBytes = Infinity;
  /** What `padWal` has been asked to set aside, until the WAL is next emptied. */
  #paddingBytes = 0;
  /** Whether a reader has kept the last checkpoint from copying all of the WAL, which then only grows. */
  #isHeldUp = false;
  /** Set before each checkpoint and cleared after it, so that it stays set whatever breaks one off. */
  #hasCheckpointFailed = false;
  /** A descriptor of the WAL that the writer has open. SQLite holds no lock on that file, so closing it is harmless. */
  #wal: number | undefined;

  constructor(path: string, access: Access) {
    this.#path = path;
    this.#access = access;
    this.#main = new MainFile(path);
  }

  /** Whether the main file has been removed, moved, replaced or copied over. */
  get isLost(): boolean {
    return this.#main.state !== "there";
  }

  get reader(): Database {
    this.#reader ??= this.#connectReader();
    return this.#reader;
  }

  /** Prepared on the connection that writes. */
  statement(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#writable.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /** How much more the store could hold, once the WAL has gone into the main file. */
  measureRoom(): number {
    // The reader may have finished.
    if (this.#isHeldUp && spaceAround(this.#path).freeBytes < SHORT_FREE_BYTES) this.checkpoint("PASSIVE");
    const reusableBytes = freePageBytes(this.#writable) + (this.#isHeldUp ? 0 : (sizeOf(`${this.#path}-wal`) ?? 0));
    return spaceAround(this.#path).freeBytes + reusableBytes - this.#growthBytes;
  }

  /**
   * Runs a transaction of about this size, which is on the disk when this returns. One that `makesRoom` is tried even
   * if the main file cannot take the WAL, since it may be what lets it.
   */
  write<T>(bytes: number, change: (db: Database) => T, { makesRoom = false } = {}): T {
    this.mendWal();
    try {
      // A checkpoint that cannot finish would only take the last of the room.
      if (!makesRoom || this.#growthBytes <= spaceAround(this.#path).freeBytes) this.#checkpointIfDue(bytes);
    } catch (error) {
      if (!(makesRoom && isDiskFull(error))) throw error;
    }
    this.#walBytes += COMMIT_BYTES + bytes;
    const db = this.#writable;
    try {
      this.statement("BEGIN IMMEDIATE").run();
      const result = change(db);
      this.statement("COMMIT").run();
      this.#checkNotLost();
      if (this.#isWalGone) throw new Error("another program has removed the WAL");
      return result;
    } catch (error) {
      throw lacksRoom(error) ? new DiskFull() : error;
    } finally {
      if (db.inTransaction) db.exec("ROLLBACK");
    }
  }

  /**
   * After a failed sync, Linux marks the pages clean and reports success from then on. SQLite would copy again only
   * what its last checkpoint did, and not what one that a reader cut short had left unsynced. So it is made to forget
   * how far it has come, and copies the whole WAL anew.
   */
  checkpoint(mode: "PASSIVE" | "TRUNCATE"): void {
    this.#checkNotLost();
    this.#walBytes = Infinity;
    if (this.#hasCheckpointFailed && this.#access !== "exclusive") {
      this.reopen();
      if (checkpoint(this.#writable, "NOOP").checkpointed > 0) throw new Error("a reader is holding up a checkpoint");
    }
    const db = this.#writable;
    this.#hasCheckpointFailed = true;
    db.exec("PRAGMA busy_timeout = 0"); // A reader's WAL can wait for the next one.
    try {
      const { log, checkpointed } = checkpoint(db, mode);
      this.#isHeldUp = checkpointed < log;
    } catch (error) {
      if (!lacksRoom(error)) throw error;
      this.#hasCheckpointFailed = false; // It has not come as far as the sync.
      throw new DiskFull();
    } finally {
      this.#main.noteWritten();
      db.exec("PRAGMA busy_timeout = 5000");
    }
    this.#hasCheckpointFailed = false;
    this.#walBytes = 0;
    if (mode === "TRUNCATE") this.#paddingBytes = 0;
  }

  /** Runs a change of the AOF's ID, and puts it into the main file, which then tells of the AOF even without the WAL. */
  renameAof(id: string | undefined, change: () => void): void {
    this.#checkNotLost();
    this.#main.aofId = undefined;
    change();
    this.checkpoint("TRUNCATE");
    if (!this.#isHeldUp) this.#main.aofId = id;
  }

  /**
   * Sets room aside for a later write that `makesRoom`, in case another program fills the disk. That may have to move
   * all that is in the WAL, and needs `bytes` besides. SQLite ignores zeros at the WAL's end, and writes over them.
   */
  padWal(bytes: number): void {
    const { freeBytes } = spaceAround(this.#path);
    if (this.#wal === undefined || freeBytes > SHORT_FREE_BYTES) return;
    this.#paddingBytes = bytes;
    const { size } = fstatSync(this.#wal);
    const zeros = Math.floor(Math.min(2 * this.#walBytes + bytes - size, freeBytes * WAL_SHARE_OF_FREE_MAX));
    if (zeros > 0) writeSync(this.#wal, Buffer.alloc(zeros), 0, zeros, size);
  }

  /** If the WAL has been removed, puts its commits into the main file and begins another. Throws if that file is lost. */
  mendWal(): void {
    this.#checkNotLost();
    if (this.#isWalGone) this.reopen();
  }

  /** Makes SQLite take its locks anew, and, unless another process has the store open, read the WAL afresh. */
  reopen(): void {
    this.#checkNotLost();
    const isWalGone = this.#isWalGone;
    if (isWalGone) {
      // Closing would copy the commits out too, but says nothing if it cannot, and they would be gone for good.
      const { log, checkpointed } = checkpoint(this.#writable, "PASSIVE");
      this.#main.noteWritten();
      if (checkpointed < log) throw new Error("the WAL has been removed, and a reader is holding up its commits");
    }
    this.#close(!isWalGone);
    this.#walBytes = Infinity;
    void this.reader;
    // On a full disk that connection is exclusive, and would lock out the very tool that has asked for this.
    if (this.#isExclusive) this.#close(false);
  }

  /** The last connection to close folds the WAL into the file, unless that cannot be trusted or is another's. */
  close(): void {
    const { state } = this.#main;
    if (state === "gone") this.#foldWalIntoMovedFile();
    this.#close(state === "overwritten" || (state === "there" && this.#hasCheckpointFailed));
  }

  /** SQLite skips this for a file that is no longer at its path, though someone may have kept it elsewhere. */
  #foldWalIntoMovedFile(): void {
    try {
      if (this.#writer !== undefined) checkpoint(this.#writer, "PASSIVE");
    } catch {
      // The data is stored anew from memory, and not from that file.
    }
  }

  #connectReader(): Database {
    this.#checkNotLost();
    this.#isExclusive = this.#access === "exclusive";
    if (!this.#isExclusive) {
      // On closing, a read-write connection would fold a WAL into the file, and a read-only one would leave a new WAL.
      const readonly = this.#access === "beside the owner" || Boolean(sizeOf(`${this.#path}-wal`));
      try {
        return this.#connect(FOR_READING, readonly);
      } catch (error) {
        // Even to read, SQLite needs room for its shared memory.
        if (!isDiskFull(error)) throw error;
        this.#isExclusive = true;
      }
    }
    return this.#connect(`${WITHOUT_SHARED_MEMORY}; ${FOR_READING}`);
  }

  /** SQLite opens the WAL and its index at the first read. */
  #connect(pragmas: string, readonly = false): Database {
    const db = connect(this.#path, { readonly });
    try {
      db.exec(`${pragmas}; PRAGMA user_version`);
    } catch (error) {
      db.close();
      throw lacksRoom(error) ? new DiskFull() : error;
    }
    this.#main.noteOpened();
    return db;
  }

  get #writable(): Database {
    if (this.#writer !== undefined) return this.#writer;
    this.#checkNotLost();
    const isRemote = this.#access === "exclusive";
    if (this.#isExclusive && !isRemote) this.#close(false);
    // Folding a WAL in can give room back, so that is tried even on a full disk.
    if (isFull(this.#path) && !sizeOf(`${this.#path}-wal`)) throw new DiskFull();
    const writer = isRemote ? this.reader.exec(FOR_WRITING) : this.#connect(FOR_WRITING);
    try {
      this.#wal = openSync(`${this.#path}-wal`, "r+");
    } catch (error) {
      if (!isRemote) writer.close();
      throw error;
    }
    this.#writer = writer;
    return writer;
  }

  #checkpointIfDue(comingBytes: number): void {
    const { freeBytes } = spaceAround(this.#path);
    const walBytesMax = freeBytes * WAL_SHARE_OF_FREE_MAX;
    const wouldOvergrow = () => this.#isHeldUp && freeBytes < this.#growthBytes + 2 * (COMMIT_BYTES + comingBytes);
    const isShort = this.#walBytes > 0 && this.#walBytes + comingBytes >= walBytesMax;
    if (!isShort && this.#walBytes < CHECKPOINT_BYTES && !wouldOvergrow()) return;
    this.checkpoint("PASSIVE");
    if (wouldOvergrow()) throw new DiskFull("the disk is full until a reader, such as a backup, has finished");
    // The next commit begins the WAL anew, and cuts its file down to this size.
    const keptBytes = Math.min(4 * CHECKPOINT_BYTES, Math.max(walBytesMax, 2 * comingBytes + this.#paddingBytes));
    this.#writable.pragma(`journal_size_limit = ${Math.floor(keptBytes)}`, { simple: true });
  }

  /** How much the main file will grow by taking the WAL. */
  get #growthBytes(): number {
    const db = this.#writable;
    return readPragma(db, "page_size") * readPragma(db, "page_count") - (sizeOf(this.#path) ?? 0);
  }

  #checkNotLost(): void {
    if (this.isLost) throw lost(this.#path);
  }

  /** While this process's locks are lost, another user of SQLite takes itself for the last: it folds the WAL in and removes it. */
  get #isWalGone(): boolean {
    return this.#wal !== undefined && !isFileAt(this.#wal, `${this.#path}-wal`);
  }

  /** While a read-only connection is open, no other is the last. */
  #close(keepsWal: boolean): void {
    const isShared = !this.#isExclusive && (this.#reader ?? this.#writer) !== undefined;
    const last = keepsWal && isShared ? this.#connect(FOR_READING, true) : undefined;
    try {
      if (this.#wal !== undefined) closeSync(this.#wal);
      this.#reader?.close();
      this.#writer?.close();
    } finally {
      this.#reader = this.#writer = this.#wal = undefined;
      this.#isExclusive = false;
      this.#statements.clear();
      last?.close();
    }
  }
}
