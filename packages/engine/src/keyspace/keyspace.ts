import { Database } from "./database.js";
import { KeyTable } from "./key-table.js";
import type { SharedState } from "./shared-state.js";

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

  /** Removes keys whose time has passed, at most `limit` from each database. */
  expireDue(limit: number): void {
    if (this.shared.expiryMode !== "delete") return;
    this.shared.earliestExpiryMs = Infinity;
    for (const db of this.databases) {
      for (let left = limit; left > 0 && db.table.earliestExpiryMs < this.shared.nowMs; left--) {
        db.discardAt(db.table.expiringRow(0), "expired");
        this.shared.journal.endUnit();
      }
      this.shared.expectExpiry(db.table.earliestExpiryMs);
    }
  }
}
