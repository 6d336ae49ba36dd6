import { WRONG_TYPE } from "../../base/protocol/errors.js";
import { ABSENT } from "../../base/structures/dict.js";
import type { Int64 } from "../../base/text/integers.js";
import { Feeds } from "./feeds.js";
import { KeyTable, type ReadonlyKeyTable, type TableWalk } from "./key-table.js";
import type { EventClass, SharedState } from "./shared-state.js";
import { type Container, type ContainerClass, type TypeName, typeOf, type Value } from "./value.js";

/**
 * Undoes one change, or is false when no savepoint is open. Write it as `this.isUndoable && ((value) => ...)`. It must
 * change the container that it is given, since a packed container is a different object by then.
 */
export type Inverse<T> = ((value: T) => void) | false;

type EditStart = Pick<Container, "bytes" | "rdbVersion">;

/**
 * One numbered database. Every change to a key passes through here or through an `Editor`, which is where WATCH,
 * tracking, blocked clients, memory accounting, snapshots, feeds and undo hear of it.
 */
export class Database {
  readonly feeds = new Feeds(this);
  private keys = new KeyTable();

  constructor(
    readonly index: number,
    readonly shared: SharedState,
  ) {}

  /** A read-only view of the keys. It may include keys that have expired and not been removed yet. */
  get table(): ReadonlyKeyTable {
    return this.keys;
  }

  /** Returns a live key's row, or ABSENT, without counting a use or a hit. The row is valid until the next change. */
  locate(key: string): number {
    const row = this.keys.find(key);
    if (row === ABSENT || !this.hasExpiredAt(row)) return row;
    if (this.shared.expiryMode === "delete") this.discardAt(row, "expired");
    return ABSENT;
  }

  hasExpiredAt(row: number): boolean {
    return this.keys.isExpiredAt(row, this.shared.nowMs) && this.shared.expiryMode !== "ignore";
  }

  /** Whether an expiry time that is about to be set has already come. */
  isPast(atMs: Int64): boolean {
    return atMs <= this.shared.nowMs && this.shared.expiryMode === "delete";
  }

  get(key: string): Value | undefined {
    const row = this.lookUp(key);
    if (row === ABSENT) return undefined;
    if (this.shared.touchesKeys) this.touchAt(row);
    return this.keys.valueAt(row);
  }

  /** Like `get`, but does not count as use of the key. */
  peek(key: string): Value | undefined {
    const row = this.lookUp(key);
    return row === ABSENT ? undefined : this.keys.valueAt(row);
  }

  has(key: string): boolean {
    return this.lookUp(key) !== ABSENT;
  }

  /** Counts a hit or a miss for a command that reads the key which it writes, as GETEX does. */
  countRead(key: string): void {
    this.count(key, this.locate(key));
  }

  /** Throws WRONGTYPE if the key holds something else. */
  getContainer<T extends Container>(key: string, type: ContainerClass<T>): T | undefined {
    const value = this.get(key);
    if (value === undefined || value.constructor === type) return value as T | undefined;
    throw WRONG_TYPE;
  }

  expiryOf(key: string): Int64 | undefined {
    const row = this.locate(key);
    return row === ABSENT ? undefined : this.keys.expiryAt(row);
  }

  /** Stores a value in place of whatever the key held. Without `expiry`, the key lives for ever. */
  set(key: string, value: Value, expiry?: Int64 | "keep"): void {
    // `BusyKeys` knows an unpacked value by its old key, so one that is renamed or copied would never be packed again.
    this.put(key, typeof value === "string" ? value : (value.packedCopy?.() ?? value), expiry);
    this.changed(key);
  }

  /** Like `set`, for a value that is not derived from the old one. It also sends Redis's "overwritten" events. */
  overwrite(key: string, value: Value, expiry?: Int64 | "keep"): void {
    const previous = this.typeBeforeOverwrite(key);
    this.set(key, value, expiry);
    this.notifyOverwrite(key, previous, value);
  }

  /** Returns the old type for `notifyOverwrite`. The look-up is skipped unless those events are enabled. */
  typeBeforeOverwrite(key: string): TypeName | undefined {
    const row = this.shared.observer.hearsOverwrites ? this.locate(key) : ABSENT;
    return row === ABSENT ? undefined : typeOf(this.keys.valueAt(row));
  }

  notifyOverwrite(key: string, previous: TypeName | undefined, value: Value): void {
    if (previous === undefined) return;
    this.notify("overwritten", "overwritten", key);
    if (previous !== typeOf(value)) this.notify("type-changed", "type_changed", key);
  }

  /** Sets or, given undefined, clears the expiry time of a key that exists. */
  setExpiry(key: string, atMs: Int64 | undefined): void {
    const row = this.keys.find(key);
    this.prepareRow(row);
    this.setExpiryAt(row, atMs);
    this.changed(key);
  }

  /** Sets the access stamp of a key that exists. This does not count as a change to the data. */
  setAccess(key: string, stamp: number): void {
    this.keys.setAccessAt(this.keys.find(key), stamp);
  }

  delete(key: string): boolean {
    const row = this.locate(key);
    if (row === ABSENT) return false;
    this.removeAt(row);
    this.changed(key);
    return true;
  }

  /** Removes a key that no command asked to remove, and journals that. */
  discardAt(row: number, cause: "expired" | "evicted"): void {
    const key = this.keys.keyAt(row);
    this.removeAt(row);
    this.shared.counters[cause]++;
    this.shared.journal.record(this.index, "DEL", [key]);
    this.notify(cause, cause, key);
    this.shared.observer.keyChanged(this.index, key, true);
  }

  /** Swaps all the keys at once, in constant time. A snapshot under way keeps walking the old table. */
  replaceTable(table: KeyTable): void {
    const previous = this.keys;
    this.keys = table;
    this.shared.expectExpiry(table.nextDueMs);
    this.shared.hasBusyKeys ||= table.busyKeys.hasWork;
    this.shared.recordUndoable(() => {
      this.keys = previous;
    });
    this.feeds.markAll();
    this.shared.observer.tableReplaced(this.index, previous, table);
  }

  swapTables(other: Database): void {
    const { keys } = this;
    this.replaceTable(other.keys);
    other.replaceTable(keys);
  }

  /** Hands over the keys without telling any client, so use it only on a database that is not being served. */
  takeTable(): KeyTable {
    const { keys } = this;
    this.keys = new KeyTable();
    keys.index();
    this.feeds.markAll();
    return keys;
  }

  /**
   * Adds a key that is being loaded, and that must be absent. It is neither counted as a change nor undoable. With
   * `isInBulk`, the caller promises to look up no key until many have been added.
   */
  load(key: string, value: Value, expiry: Int64 | undefined, accessStamp: number, isInBulk = false): void {
    const row = this.keys.size;
    if (this.feeds.isFollowed) this.feeds.mark(key);
    if (isInBulk) this.keys.appendUnindexed(key, value, accessStamp);
    else this.keys.insertAt(row, key, value, accessStamp);
    if (expiry !== undefined) this.setExpiryAt(row, expiry);
    if (typeof value !== "string") this.shared.expectExpiry(value.nextExpiryMs);
    this.shared.observer.keyChanged(this.index, key);
  }

  /** Starts a point-in-time walk of the present `table`, which goes on even if a flush or swap replaces that. */
  beginWalk(visit: (row: number) => void): TableWalk {
    this.keys.beginWalk(visit);
    return this.keys;
  }

  /** Publishes a keyspace notification, if its class is enabled. */
  notify(eventClass: EventClass, name: string, key: string, subkeys?: readonly string[]): void {
    this.shared.observer.event(eventClass, name, this.index, key, subkeys);
  }

  // Only `Editor` may call the methods below. An edit counts as one change, which is recorded when it ends.

  /** Stores the container that the edit is about to change. */
  createForEdit(key: string, value: Container, expiry?: "keep"): void {
    this.put(key, value, expiry);
    this.shared.observer.keyChanged(this.index, key);
  }

  /** Call this before changing the key's value, so that a snapshot can save the old one. */
  beginEdit(key: string): void {
    if (this.feeds.isFollowed) this.feeds.mark(key);
    if (this.keys.isWalking) this.keys.visitIfDue(this.keys.find(key));
  }

  endEdit<T extends Container>(value: T, bytesBefore: number, inverse: Inverse<T>): void {
    const { bytes } = value;
    this.keys.bytes += bytes - bytesBefore;
    if (bytes !== bytesBefore) value.sizeWatcher?.resized(bytes);
    this.shared.recordChange();
    if (inverse) this.rememberEdit(value, inverse);
  }

  /** Like `endEdit`, for a container that had an `rdbVersion` or has one now, which the table keeps track of. */
  endTrackedEdit<T extends Container>(key: string, value: T, before: EditStart, inverse: Inverse<T>): void {
    const { keys } = this;
    const { rdbVersion } = value;
    keys.track(key, before.rdbVersion, value);
    this.shared.expectExpiry(value.nextExpiryMs);
    if (inverse) this.shared.undo.push(() => keys.track(key, rdbVersion, value));
    this.endEdit(value, before.bytes, inverse);
  }

  /** Like `endEdit`, for a container that was packed. The table still has the old string, and is given the new one. */
  endPackedEdit<T extends Container>(key: string, value: T, hasGrown: boolean, inverse: Inverse<T>): void {
    const row = this.keys.find(key);
    if (!hasGrown) this.keys.busyKeys.noteChanged(row);
    this.shared.hasBusyKeys ||= !hasGrown;
    this.shared.recordChange();
    if (inverse && value.packedText === undefined) this.rememberRow(row);
    else if (inverse) this.rememberPackedEdit(row, inverse);
    this.keys.setValueAt(row, value);
    this.shared.expectExpiry(value.nextExpiryMs);
  }

  /** Removes a key whose container the edit has left empty. */
  removeAfterEdit(key: string, isDiscarded: boolean): void {
    const row = this.locate(key);
    if (row === ABSENT) return;
    this.removeAt(row);
    // If the edit was an expiry, clients have been told of the change already.
    if (!isDiscarded) this.shared.observer.keyChanged(this.index, key);
  }

  private put(key: string, value: Value, expiry: Int64 | "keep" | undefined): void {
    const { keys, shared } = this;
    let row = keys.find(key);
    if (row !== ABSENT && this.hasExpiredAt(row)) {
      this.discardAt(row, "expired");
      row = ABSENT;
    }
    if (row === ABSENT) {
      row = keys.size;
      if (this.feeds.isFollowed) this.feeds.mark(key);
      keys.insertAt(row, key, value, shared.access.fresh());
      if (shared.undo.isActive) this.rememberAbsence(row);
      this.notify("new", "new", key);
    } else {
      this.prepareRow(row);
      keys.setValueAt(row, value);
      this.touchAt(row);
    }
    if (expiry !== "keep") this.setExpiryAt(row, expiry);
    if (typeof value !== "string") shared.expectExpiry(value.nextExpiryMs);
  }

  private lookUp(key: string): number {
    const row = this.locate(key);
    if (this.shared.countsLookups) this.count(key, row);
    return row;
  }

  private count(key: string, row: number): void {
    if (row === ABSENT) {
      this.shared.counters.misses++;
      this.notify("miss", "keymiss", key);
    } else {
      this.shared.counters.hits++;
    }
  }

  private setExpiryAt(row: number, atMs: Int64 | undefined): void {
    this.keys.setExpiryAt(row, atMs);
    this.shared.expectExpiry(atMs);
  }

  private touchAt(row: number): void {
    this.keys.setAccessAt(row, this.shared.access.touched(this.keys.accessAt(row)));
  }

  private changed(key: string): void {
    this.shared.recordChange();
    this.shared.observer.keyChanged(this.index, key);
  }

  /** Must come before a row's value or expiry is replaced, or a snapshot or a rollback would lose the old one. */
  private prepareRow(row: number): void {
    this.keys.visitIfDue(row);
    if (this.feeds.isFollowed) this.feeds.mark(this.keys.keyAt(row));
    if (this.shared.undo.isActive) this.rememberRow(row);
  }

  private removeAt(row: number): void {
    this.keys.visitIfDue(row);
    if (this.feeds.isFollowed) this.feeds.mark(this.keys.keyAt(row));
    if (this.shared.undo.isActive) this.rememberPresence(row);
    this.keys.removeAt(row);
  }

  // Inverses run in reverse order, and each restores the rows exactly, so a row number stays true for them.

  private rememberAbsence(row: number): void {
    const { keys } = this;
    this.shared.undo.push(() => keys.removeAt(row));
  }

  private rememberRow(row: number): void {
    const { keys } = this;
    const value = keys.valueAt(row);
    const expiry = keys.expiryAt(row);
    this.shared.undo.push(() => {
      keys.setValueAt(row, value);
      keys.setExpiryAt(row, expiry);
    });
  }

  /** We keep the inverse and not the old string, or each undo step would hold a copy of the whole container. */
  private rememberPackedEdit<T extends Container>(row: number, inverse: (value: T) => void): void {
    const { keys } = this;
    this.shared.undo.push(() => {
      const value = keys.valueAt(row) as T;
      inverse(value);
      keys.setValueAt(row, value);
    });
  }

  private rememberEdit<T extends Container>(value: T, inverse: (value: T) => void): void {
    const { keys } = this;
    this.shared.undo.push(() => {
      keys.bytes -= value.bytes;
      inverse(value);
      keys.bytes += value.bytes;
    });
  }

  private rememberPresence(row: number): void {
    const { keys } = this;
    const key = keys.keyAt(row);
    const value = keys.valueAt(row);
    const expiry = keys.expiryAt(row);
    const access = keys.accessAt(row);
    this.shared.undo.push(() => {
      keys.insertAt(row, key, value, access);
      keys.setExpiryAt(row, expiry);
    });
  }
}
