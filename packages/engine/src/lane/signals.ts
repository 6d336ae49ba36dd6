import type { KeyTable } from "../keyspace/key-table.js";
import type { EventClass, KeyspaceObserver } from "../keyspace/shared-state.js";
import { ABSENT } from "../structures/dict.js";
import type { Lane } from "./lane.js";

/** Passes the keyspace's changes on to the clients that care, once those changes are certain to stay. */
export class Signals implements KeyspaceObserver {
  constructor(private readonly lane: Lane) {}

  keyChanged(dbIndex: number, key: string): void {
    const { watches, blocking } = this.lane;
    if (!watches.isEmpty || blocking.size > 0) this.alertWaiting(dbIndex, key);
  }

  tableReplaced(dbIndex: number, previous: KeyTable, current: KeyTable): void {
    const { watches, blocking, nowMs } = this.lane;
    const isLive = (table: KeyTable, row: number) => row !== ABSENT && !table.isExpiredAt(row, nowMs);
    for (const key of [...watches.keysIn(dbIndex), ...blocking.keysIn(dbIndex)]) {
      if (previous.find(key) !== ABSENT || isLive(current, current.find(key))) this.alertWaiting(dbIndex, key);
    }
  }

  flushed(): void {}

  event(_eventClass: EventClass, _name: string, _dbIndex: number, _key: string): void {}

  private alertWaiting(dbIndex: number, key: string): void {
    const { watches, blocking, shared } = this.lane;
    shared.undo.whenCommitted(() => {
      watches.keyChanged(dbIndex, key);
      blocking.keyChanged(dbIndex, key);
    });
  }
}
