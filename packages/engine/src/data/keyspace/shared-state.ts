import type { Int64 } from "../../base/text/integers.js";
import { AccessClock } from "./access-clock.js";
import { Journal } from "./journal.js";
import type { ReadonlyKeyTable } from "./key-table.js";
import { UndoLog } from "./undo-log.js";
import type { TypeName } from "./value.js";

/** The classes that `notify-keyspace-events` selects from. */
export type EventClass = TypeName | "generic" | "expired" | "evicted" | "miss" | "new" | "overwritten" | "type-changed";

/**
 * Tells clients of changes: those that watch, wait for, cache or subscribe to keys. It hears of each change as it is
 * made, and must pass what a client would notice through `UndoLog.whenCommitted`. To follow the data, use `Feeds`.
 */
export interface KeyspaceObserver {
  /** `isDiscarded` marks an expiry or eviction, which is no client's doing. */
  keyChanged(dbIndex: number, key: string, isDiscarded?: boolean): void;
  /** Called when a flush, a swap or a load has replaced the database's whole table. */
  tableReplaced(dbIndex: number, previous: ReadonlyKeyTable, current: ReadonlyKeyTable): void;
  /** Called once for each flush, SWAPDB or load. Redis does not do this for SWAPDB, and so leaves caches stale. */
  flushed(): void;
  event(eventClass: EventClass, name: string, dbIndex: number, key: string, subkeys?: readonly string[]): void;
  /** Whether events should name their subkeys, and report overwritten keys. Both cost extra work, so we ask first. */
  readonly hearsSubkeys: boolean;
  readonly hearsOverwrites: boolean;
}

/**
 * What to do with an expired key. Where we may not write, as on a replica or in a pause, the key is only hidden.
 * Replayed commands ignore expiry, since the journal has a DEL for each key that expired.
 */
export type ExpiryMode = "delete" | "hide" | "ignore";

/** A command reserves room before it changes anything, if it may allocate far more than it was sent. Throws OOM. */
interface Room {
  reserveData(bytes: number): void;
  reserveBuilt(bytes: number): void;
  reserveScratch(bytes: number): void;
  /** False for a store's or a primary's command, which was accepted already and so has to fit. */
  mayRefuse(): boolean;
}

/** A key is "actively" expired if a tick removed it, and not a command that came upon it. */
export const newCounters = () => ({
  hits: 0,
  misses: 0,
  expired: 0,
  activelyExpired: 0,
  expiredSubkeys: 0,
  activelyExpiredSubkeys: 0,
  evicted: 0,
});

/** What all databases have in common. */
export class SharedState {
  /** Unix time in whole milliseconds. It stands still within a request. */
  nowMs = 0;
  expiryMode: ExpiryMode = "delete";
  /** Whether look-ups count as hits and misses. */
  countsLookups = false;
  /** Whether look-ups count as use of the key. */
  touchesKeys = true;
  /** Whether the running command has changed the data, and so must be journalled. It is cleared before each call. */
  hasChanged = false;
  /** Redis's `dirty`: a count of commands' changes, for save points and INFO. Expiry and eviction do not count. */
  changeCount = 0;
  /** A count of the commands that have changed the data. A rollback takes its commands off again. */
  writeCount = 0;

  /** No key or subkey expires before this. It can be too early, until `Keyspace.expireDue` has looked. */
  earliestExpiryMs = Infinity;

  /** Whether a table's `BusyKeys` may have work. */
  hasBusyKeys = false;

  /** Whether a feed may have keys to deliver. */
  hasKeysToFeed = false;
  /** What has been marked since `Keyspace.deliverMarked`. It is Infinity if a whole table has been replaced. */
  markedBytes = 0;

  counters = newCounters();
  readonly journal = new Journal();
  readonly undo = new UndoLog(this.journal, this);
  readonly access: AccessClock;

  constructor(
    readonly observer: KeyspaceObserver,
    readonly random: () => number,
    readonly room: Room,
  ) {
    this.access = new AccessClock(this, random);
  }

  /** Marks the command to be journalled, even if `count` is 0. `count` is added to the changes for save points. */
  recordChange(count = 1): void {
    this.hasChanged = true;
    this.changeCount += count;
  }

  /** Like `recordChange`, with the way to take the change back. */
  recordUndoable(inverse: () => void): void {
    this.recordChange();
    if (this.undo.isActive) this.undo.push(inverse);
  }

  /** Counts all changes since `changeCount` was `before` as one, which is how Redis counts a command like LMOVE. */
  countAsOneChange(before: number): void {
    this.changeCount = Math.min(this.changeCount, before + 1);
  }

  /** Runs an expiry without counting it as the running command's change, which would get that command journalled. */
  apartFromCommand<T>(work: () => T): T {
    const { hasChanged, changeCount } = this;
    const result = work();
    this.hasChanged = hasChanged;
    this.changeCount = changeCount;
    return result;
  }

  expectExpiry(atMs: Int64 | undefined): void {
    if (atMs !== undefined && atMs < this.earliestExpiryMs) this.earliestExpiryMs = Number(atMs);
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  randomBelow(limit: number): number {
    return Math.floor(this.random() * limit);
  }
}
