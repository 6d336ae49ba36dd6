import { createRequire } from "node:module";
import type BetterSqlite from "better-sqlite3";
import { messageOf, StoreError } from "../../errors.js";

export type Database = BetterSqlite.Database;

let Driver: typeof BetterSqlite | undefined;

/** better-sqlite3 is optional and native, so it can be missing, unbuilt, or built for another Node. */
export function loadDriver(): typeof BetterSqlite {
  if (Driver) return Driver;
  try {
    const loaded: typeof BetterSqlite = createRequire(import.meta.url)("better-sqlite3");
    new loaded(":memory:").close(); // The addon itself is loaded on first use.
    Driver = loaded;
    return loaded;
  } catch (error) {
    throw new StoreError(
      "unavailable",
      `The SQLite store needs the package better-sqlite3, which did not load (${messageOf(error).split("\n")[0]}). ` +
        'Run "npm install better-sqlite3" or "npm rebuild better-sqlite3", or turn persistence off with --appendonly no',
    );
  }
}

export function connect(path: string, { readonly = false, timeout = 5000 } = {}): Database {
  return new (loadDriver())(path, { readonly, timeout, fileMustExist: true });
}

/** A connection that may write or checkpoint. NORMAL syncs around a checkpoint, and never for a commit. */
export function connectToWrite(path: string): Database {
  const db = connect(path);
  db.exec("PRAGMA synchronous = NORMAL; PRAGMA checkpoint_fullfsync = ON; PRAGMA wal_autocheckpoint = 0");
  return db;
}

/** Without `instanceof`, which under Jest does not know Node's own errors. */
export function hasCode(error: unknown, prefix: string): boolean {
  return String((error as NodeJS.ErrnoException | undefined)?.code).startsWith(prefix);
}

export interface CheckpointResult {
  readonly busy: number;
  /** Pages in the WAL, and how many of them are in the main file too. */
  readonly log: number;
  readonly checkpointed: number;
}

/** NOOP only reports. */
export function checkpoint(db: Database, mode: "NOOP" | "PASSIVE" | "TRUNCATE"): CheckpointResult {
  return db.prepare<[], CheckpointResult>(`PRAGMA wal_checkpoint(${mode})`).all()[0];
}
