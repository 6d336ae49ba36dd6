import type { Statement } from "better-sqlite3";
import { checkpoint, connect, type Database } from "./driver.js";
import { inodeOf, PAGE_BYTES, sizeOf } from "./files.js";

/** SQLite's own measure for when a checkpoint is due. */
const CHECKPOINT_BYTES = 1000 * PAGE_BYTES;
/** A commit also rewrites a leaf, and often its parent and the file's header. */
const COMMIT_BYTES = 3 * PAGE_BYTES;

// Checkpoints are asked for here, at SQLite's usual pace, because its automatic ones keep quiet about a failed sync.
const FOR_WRITING = `
  PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 0;
  PRAGMA journal_size_limit = ${4 * CHECKPOINT_BYTES}; PRAGMA cache_size = -2048`;

/** The connections to one store. The one that writes is opened by the first change. */
export class Connections {
  readonly #path: string;
  readonly #isShared: boolean;
  #reader: Database | undefined;
  #writer: Database | undefined;
  readonly #statements = new Map<string, Statement>();
  /** A WAL that was there before may hold pages whose sync failed, so it is copied out before anything rests on it. */
  #walBytes = Infinity;
  /** Set before each checkpoint and cleared after it, so that it stays set whatever breaks one off. */
  #hasCheckpointFailed = false;
  /** The WAL that the writer has open. */
  #walInode: bigint | undefined;

  /** `isShared` is for a reader beside a live owner. */
  constructor(path: string, isShared: boolean) {
    this.#path = path;
    this.#isShared = isShared;
  }

  get reader(): Database {
    // On closing, a read-write connection would fold a WAL into the file, and a read-only one would leave a new WAL.
    this.#reader ??= connect(this.#path, { readonly: this.#isShared || Boolean(sizeOf(`${this.#path}-wal`)) }).exec(
      "PRAGMA query_only = ON; PRAGMA cache_size = 64",
    );
    return this.#reader;
  }

  /** For use inside `write`. */
  statement(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#writable.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /** Runs a transaction of about this size, which is on the disk when this returns. */
  write<T>(bytes: number, change: (db: Database) => T): T {
    if (this.#isWalGone) this.reopen();
    if (this.#walBytes >= CHECKPOINT_BYTES) this.checkpoint("PASSIVE");
    this.#walBytes += COMMIT_BYTES + bytes;
    const db = this.#writable;
    this.statement("BEGIN IMMEDIATE").run();
    try {
      const result = change(db);
      this.statement("COMMIT").run();
      if (this.#isWalGone) throw new Error("another program has removed the WAL");
      return result;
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
    this.#walBytes = Infinity;
    if (this.#hasCheckpointFailed) {
      this.reopen();
      if (checkpoint(this.#writable, "NOOP").checkpointed > 0) throw new Error("a reader is holding up a checkpoint");
    }
    const db = this.#writable;
    this.#hasCheckpointFailed = true;
    db.exec("PRAGMA busy_timeout = 0"); // A reader's WAL can wait for the next one.
    try {
      checkpoint(db, mode);
    } finally {
      db.exec("PRAGMA busy_timeout = 5000");
    }
    this.#hasCheckpointFailed = false;
    this.#walBytes = 0;
  }

  /** Makes SQLite take its locks anew, and, unless another process has the store open, read the WAL afresh. */
  reopen(): void {
    if (this.#isWalGone) this.#closeBoth();
    else this.#closeKeepingWal();
    this.#walBytes = Infinity;
    this.reader.pragma("user_version", { simple: true });
  }

  /** The last connection to close folds the WAL into the file, unless that cannot be trusted. */
  close(): void {
    if (this.#hasCheckpointFailed) this.#closeKeepingWal();
    else this.#closeBoth();
  }

  get #writable(): Database {
    if (this.#writer === undefined) {
      this.#writer = connect(this.#path).exec(FOR_WRITING);
      this.#walInode = inodeOf(`${this.#path}-wal`);
    }
    return this.#writer;
  }

  /** While this process's locks are lost, another user of SQLite takes itself for the last: it folds the WAL in and removes it. */
  get #isWalGone(): boolean {
    return this.#writer !== undefined && inodeOf(`${this.#path}-wal`) !== this.#walInode;
  }

  #closeKeepingWal(): void {
    const last = connect(this.#path, { readonly: true });
    try {
      last.pragma("user_version", { simple: true });
      this.#closeBoth();
    } finally {
      last.close();
    }
  }

  #closeBoth(): void {
    this.#reader?.close();
    this.#writer?.close();
    this.#reader = this.#writer = undefined;
    this.#statements.clear();
  }
}
