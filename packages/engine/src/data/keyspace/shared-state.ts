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
  /** A flush or swap has given the database another table. */
  tableReplaced(dbIndex: number, previous: ReadonlyKeyTable, current: ReadonlyKeyTable): void;
  /** Once for each FLUSHDB, FLUSHALL or SWAPDB. Redis leaves out the last, and so leaves clients' caches stale. */
  flushed(): void;
  event(eventClass: EventClass, name: string, dbIndex: number, key: string, subkeys?: readonly string[]): void;
  /** Whether events should name their subkeys, and tell of keys that are replaced whole. Either takes work to find out. */
  readonly hearsSubkeys: boolean;
  readonly hearsOverwrites: boolean;
}

/**
 * What to do with a key whose time has passed. It is hidden where we may not write: on a replica, or in a pause.
 * Replayed commands ignore expiry, since the journal says when each key went.
 */
export type ExpiryMode = "delete" | "hide" | "ignore";

/** Asked before a command allocates far more than it was sent, and before it changes anything. It throws OOM. */
interface Room {
  reserveData(bytes: number): void;
  reserveBuilt(bytes: number): void;
  reserveScratch(bytes: number): void;
  /** False for a store's or a primary's command, which was accepted already and so has to fit. */
  mayRefuse(): boolean;
}

/** What is "actively" expired went when it was due, and not when a command came upon it. */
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
  /** Whether the running command has changed the data, and so must be journalled. The lane clears it before each call. */
  hasChanged = false;
  /** Redis's `dirty`: how much commands have changed, for save points and INFO. An expiry or eviction does not count. */
  changeCount = 0;

  /** No key or subkey expires before this. It can be too early, until `Keyspace.expireDue` has looked. */
  earliestExpiryMs = Infinity;

  /** Whether a feed may have keys to deliver. */
  hasMarkedKeys = false;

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

  /** `count` is what it adds towards a save point. Even with none, the command is journalled. */
  recordChange(count = 1): void {
    this.hasChanged = true;
    this.changeCount += count;
  }

  /** Like `recordChange`, with the way to take the change back. */
  recordUndoable(inverse: () => void): void {
    this.recordChange();
    if (this.undo.isActive) this.undo.push(inverse);
  }

  /** For a command such as LMOVE, which Redis counts once however many steps it takes. `before` is an earlier `changeCount`. */
  countAsOneChange(before: number): void {
    this.changeCount = Math.min(this.changeCount, before + 1);
  }

  /** For an expiry. A command that comes upon one has not changed anything by that, and must not be journalled for it. */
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
