import { ABSENT } from "../structures/dict.js";
import { Database } from "./database.js";
import { KeyTable } from "./key-table.js";
import type { SharedState } from "./shared-state.js";
import type { Container } from "./value.js";

/** A container that has a `nextExpiryMs`. */
export interface ExpiringContainer extends Container {
  /** Removes at most `limit` subkeys whose time has passed, and returns how many. */
  expireSubkeys(db: Database, key: string, limit: number): number;
}

/** All the databases, and what is done to them as wholes. */
export class Keyspace {
  readonly databases: readonly Database[];

  constructor(
    readonly shared: SharedState,
    databaseCount: number,
  ) {
    this.databases = Array.from({ length: databaseCount }, (_, index) => new Database(index, shared));
  }

  /** An estimate of the memory that keys and values hold. */
  get bytes(): number {
    let total = 0;
    for (const db of this.databases) total += db.table.bytes;
    return total;
  }

  /** The oldest RDB version that can hold all the data, or -1 if any can. */
  get rdbVersion(): number {
    return Math.max(...this.databases.map(({ table }) => table.rdbVersion));
  }

  /** When `expireDue` next has work. */
  get nextExpiryMs(): number {
    return this.shared.earliestExpiryMs + 1;
  }

  flush(databases = this.databases): void {
    for (const db of databases) {
      this.shared.recordChange(db.table.size);
      if (db.table.size > 0) db.replaceTable(new KeyTable());
    }
    // Flushing nothing is journalled too: a replica may hold keys of its own.
    this.shared.recordChange();
    this.shared.observer.flushed();
  }

  swap(first: Database, second: Database): void {
    if (first === second) return;
    first.swapTables(second);
    this.shared.observer.flushed();
  }

  /** Removes keys and subkeys whose time has passed, at most `limit` of either from each database. */
  expireDue(limit: number): void {
    if (this.shared.expiryMode !== "delete") return;
    this.shared.earliestExpiryMs = Infinity;
    for (const db of this.databases) {
      for (let left = limit; left > 0 && db.table.earliestExpiryMs < this.shared.nowMs; left--) {
        db.discardAt(db.table.expiringRow(0), "expired");
        this.shared.counters.activelyExpired++;
        this.shared.journal.endUnit();
      }
      this.expireSubkeys(db, limit);
      this.shared.expectExpiry(db.table.nextDueMs);
    }
  }

  private expireSubkeys(db: Database, limit: number): void {
    const { table } = db;
    const { subexpiries } = table;
    if (subexpiries === undefined) return;
    for (let left = limit; left > 0 && subexpiries.earliestMs < this.shared.nowMs; left--) {
      const key = subexpiries.earliestName;
      const row = db.locate(key);
      if (row !== ABSENT) {
        const count = (table.valueAt(row) as ExpiringContainer).expireSubkeys(db, key, left);
        this.shared.counters.activelyExpiredSubkeys += count;
        left -= count - 1;
      }
      this.shared.journal.endUnit();
    }
  }
}
