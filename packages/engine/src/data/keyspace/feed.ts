import { ABSENT } from "../../base/structures/dict.js";
import type { ReadonlyKeyTable } from "./key-table.js";
import type { Value } from "./value.js";

/**
 * Keeps something that is derived from the keys, such as an index. Its methods must neither change a key nor throw.
 * What it holds belongs in `ModuleState.bytes`, so that later writes are refused or make room for it.
 */
export interface Follower {
  /** Forget every key. Each one that exists will be passed to `update` again. */
  clear(): void;
  /**
   * The key may have changed, and now holds this value, or none. Keep the key's name but not the value, which changes
   * in place. No update comes for an expired key or hash field until it is deleted, which on a replica or in a pause
   * can be much later. So check the expiry times of your results.
   *
   * `stamp` orders the keys by their latest change. It is negative for a key that has not changed since the feed began.
   */
  update(key: string, value: Value | undefined, stamp: number): void;
  /** The stamp of a key that the follower holds. With this method, a rollback restores the order of the keys too. */
  stampOf?(key: string): number | undefined;
}

/** The stamp of the table's first row, if that key has not changed since the feed began. */
const OLDEST_STAMP = -(2 ** 30);

/**
 * Tells a follower which keys under some prefixes have changed, whatever the cause. A change only marks its key, and a
 * rollback marks it again. The follower gets the key's value later, so it never has anything to undo.
 */
export class KeyFeed {
  /** The stamp of each key that has changed since the follower last heard of it. */
  private readonly marked = new Map<string, number>();
  private changeCount = 0;
  /** Whether the follower holds keys of a table that has been replaced. */
  private isStale = false;
  /** The keys in the rows below this one have yet to be read. It is Infinity until reading has begun. */
  private unreadRows = Infinity;

  constructor(
    private readonly db: { readonly table: ReadonlyKeyTable },
    private readonly prefixes: readonly string[],
    private readonly follower: Follower,
  ) {}

  /** How many rows of the table have yet to be read. */
  get unreadCount(): number {
    return Math.min(this.unreadRows, this.db.table.size);
  }

  /** Starts to mark changes now, and not only once the first row has been read. */
  begin(): void {
    this.unreadRows = this.unreadCount;
  }

  /** Brings the follower up to date. Call it before reading what the follower keeps. */
  catchUp(): void {
    this.deliverMarked();
    while (this.readNextRow());
  }

  deliverMarked(): void {
    const { table } = this.db;
    if (this.isStale) this.follower.clear();
    this.isStale = false;
    for (const [key, stamp] of this.marked) {
      const row = table.find(key);
      // A follower that keeps the table's own copy of the name pays nothing for it.
      if (row === ABSENT) this.follower.update(key, undefined, stamp);
      else this.follower.update(table.keyAt(row), table.valueAt(row), stamp);
    }
    this.marked.clear();
  }

  /**
   * Reads one of the keys that were in the table already, and returns false if none is left. A deletion only moves a row
   * down, so counting down misses no key. But a rollback moves rows back up, so within a request go on to the end.
   */
  readNextRow(): boolean {
    const { table } = this.db;
    this.begin();
    if (this.unreadRows === 0) return false;
    const row = --this.unreadRows;
    const key = table.keyAt(row);
    if (this.covers(key) && this.follower.stampOf?.(key) === undefined) {
      this.follower.update(key, table.valueAt(row), OLDEST_STAMP + row);
    }
    return true;
  }

  covers(key: string): boolean {
    return this.prefixes.some((prefix) => key.startsWith(prefix));
  }

  stampOf(key: string): number {
    return this.marked.get(key) ?? this.follower.stampOf?.(key) ?? OLDEST_STAMP;
  }

  mark(key: string, stamp = ++this.changeCount): void {
    if (this.unreadRows !== Infinity) this.marked.set(key, stamp);
  }

  markAll(): void {
    this.marked.clear();
    this.isStale = true;
    this.unreadRows = Infinity;
  }
}
