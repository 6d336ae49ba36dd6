import { ABSENT } from "../../base/structures/dict.js";
import type { ReadonlyKeyTable } from "../../data/keyspace/key-table.js";
import type { EventClass, KeyspaceObserver } from "../../data/keyspace/shared-state.js";
import type { Lane } from "./lane.js";

/** Passes the keyspace's changes on to the clients that care, once those changes are certain to stay. */
export class Signals implements KeyspaceObserver {
  constructor(private readonly lane: Lane) {}

  get hearsSubkeys(): boolean {
    return this.lane.notifications.namesSubkeys;
  }

  get hearsOverwrites(): boolean {
    return this.lane.notifications.tellsOverwrites;
  }

  keyChanged(dbIndex: number, key: string, isDiscarded = false): void {
    const { watches, blocking, tracking, interceptor } = this.lane;
    interceptor?.keyChanged(key);
    if (!watches.isEmpty || blocking.size > 0) this.alertWaiting(dbIndex, key);
    if (tracking.isActive) this.invalidate(key, isDiscarded);
  }

  tableReplaced(dbIndex: number, previous: ReadonlyKeyTable, current: ReadonlyKeyTable): void {
    const { watches, blocking, nowMs } = this.lane;
    const isLive = (table: ReadonlyKeyTable, row: number) => row !== ABSENT && !table.isExpiredAt(row, nowMs);
    for (const key of [...watches.keysIn(dbIndex), ...blocking.keysIn(dbIndex)]) {
      if (previous.find(key) !== ABSENT || isLive(current, current.find(key))) this.alertWaiting(dbIndex, key);
    }
  }

  flushed(): void {
    const { tracking, shared } = this.lane;
    if (tracking.isActive) shared.undo.whenCommitted(() => tracking.allKeysChanged());
  }

  event(eventClass: EventClass, name: string, dbIndex: number, key: string, subkeys?: readonly string[]): void {
    const { notifications } = this.lane;
    if (notifications.isActive) notifications.publish(eventClass, name, dbIndex, key, subkeys);
  }

  private alertWaiting(dbIndex: number, key: string): void {
    const { watches, blocking, shared } = this.lane;
    shared.undo.whenCommitted(() => {
      watches.keyChanged(dbIndex, key);
      blocking.keyChanged(dbIndex, key);
    });
  }

  private invalidate(key: string, isDiscarded: boolean): void {
    const { tracking, shared, current } = this.lane;
    shared.undo.whenCommitted(() => tracking.keyChanged(key, isDiscarded ? undefined : current));
  }
}
