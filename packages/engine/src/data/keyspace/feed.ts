import { ABSENT } from "../../base/structures/dict.js";
import type { ReadonlyKeyTable } from "./key-table.js";
import type { Value } from "./value.js";

/** Keeps something that is derived from the keys, such as an index. Its methods must not change any key. */
export interface Follower {
  /** Forget every key. Each one that exists will be passed to `update` again. */
  clear(): void;
  /**
   * The key may have changed, and now holds this value, or none. Keep the key's name but not the value, which changes
   * in place. No update comes for an expired key until it is deleted, so check your results with `Database.locate`.
   */
  update(key: string, value: Value | undefined): void;
}

/** Past this many marked keys a feed rereads the whole table, so that a long script cannot pile up names. */
const MARKS_MAX = 2 ** 20;

/**
 * Tells a follower which keys under some prefixes have changed, whatever the cause. A change only marks its key, and a
 * rollback marks it again. The follower gets the key's value later, so it never has anything to undo.
 */
export class KeyFeed {
  private readonly marked = new Set<string>();
  /** The iterator is kept between steps, since a new one would have to pass all the deleted entries again. */
  private unmarking: Iterator<string> | undefined;
  /** The keys in the rows below this one have yet to be delivered. Infinity means that the follower must be cleared. */
  private unreadRows = Infinity;

  constructor(
    private readonly db: { readonly table: ReadonlyKeyTable },
    private readonly prefixes: readonly string[],
    private readonly follower: Follower,
  ) {}

  /** Brings the follower up to date. Call it before reading what the follower keeps. */
  catchUp(): void {
    while (this.step());
  }

  /**
   * Delivers at most one key, and returns false if none was left. Inside a request, keep calling until then: we count
   * rows down, which is safe against deletions, but a later rollback could move an unread row up past the count.
   */
  step(): boolean {
    const { table } = this.db;
    if (this.unreadRows === Infinity) this.follower.clear();
    this.unreadRows = Math.min(this.unreadRows, table.size);
    if (this.unreadRows > 0) {
      const key = table.keyAt(--this.unreadRows);
      if (this.covers(key)) this.follower.update(key, table.valueAt(this.unreadRows));
      return true;
    }
    this.unmarking ??= this.marked.values();
    const { done, value: key } = this.unmarking.next();
    if (done) this.unmarking = undefined;
    else this.deliver(key);
    return !done;
  }

  covers(key: string): boolean {
    return this.prefixes.some((prefix) => key.startsWith(prefix));
  }

  mark(key: string): void {
    if (this.marked.size === MARKS_MAX) this.markAll();
    if (this.unreadRows !== Infinity) this.marked.add(key);
  }

  markAll(): void {
    this.marked.clear();
    this.unreadRows = Infinity;
  }

  private deliver(key: string): void {
    const { table } = this.db;
    const row = table.find(key);
    this.marked.delete(key);
    // A follower that keeps the table's own copy of the name pays nothing for it.
    if (row === ABSENT) this.follower.update(key, undefined);
    else this.follower.update(table.keyAt(row), table.valueAt(row));
  }
}
