import { ABSENT } from "../../base/structures/dict.js";
import { Database } from "./database.js";
import { KeyTable } from "./key-table.js";
import type { SharedState } from "./shared-state.js";
import type { Value } from "./value.js";

/** Removes at most `limit` of a value's subkeys whose time has passed, and at least one. Returns how many. */
export type SubkeyExpirer<T = Value> = (db: Database, key: string, value: T, limit: number) => number;

/** All the databases, with the operations that act on whole databases. */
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

  flush(databases: readonly Database[]): void {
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
  expireDue(limit: number, expire: SubkeyExpirer): void {
    if (this.shared.expiryMode !== "delete") return;
    this.shared.earliestExpiryMs = Infinity;
    for (const db of this.databases) {
      for (let left = limit; left > 0 && db.table.earliestExpiryMs < this.shared.nowMs; left--) {
        db.discardAt(db.table.expiringRow(0), "expired");
        this.shared.counters.activelyExpired++;
        this.shared.journal.endUnit();
      }
      this.expireSubkeys(db, limit, expire);
      this.shared.expectExpiry(db.table.nextDueMs);
    }
  }

  /** Gives the changed keys to their followers. Never call it in the middle of a change. */
  deliverMarked(): void {
    this.shared.markedBytes = 0;
    for (const { feeds } of this.databases) feeds.deliverMarked();
  }

  private expireSubkeys(db: Database, limit: number, expire: SubkeyExpirer): void {
    const { table } = db;
    const { subexpiries } = table;
    if (subexpiries === undefined) return;
    const { counters, journal, nowMs } = this.shared;
    const expiredBefore = counters.expiredSubkeys;
    for (let left = limit; left > 0 && subexpiries.earliestMs < nowMs; journal.endUnit()) {
      const key = subexpiries.earliestName;
      const row = db.locate(key);
      left -= row === ABSENT ? 1 : expire(db, key, table.valueAt(row), left);
    }
    counters.activelyExpiredSubkeys += counters.expiredSubkeys - expiredBefore;
  }
}
