import { PICKED_ROWS_MAX } from "../../data/keyspace/busy-keys.js";
import type { Keyspace } from "../../data/keyspace/keyspace.js";

const CHANGES_PER_STEP = 24;
/** A step can pack more keys than it unpacks, so that a backlog shrinks. A tick can take a millisecond. */
const PACKS_PER_STEP = 2 * PICKED_ROWS_MAX;
const PACKS_PER_TICK = 500;
const SHARE_OF_ROOM = 1 / 16;
const BYTES_MAX = 32 * 2 ** 20;
/** Keys are packed early only well beyond the allowance, or each new one would push out another that is just as busy. */
const TOLERANCE = 1.5;

/** Decides when each table's `BusyKeys` unpacks and packs. All of them share one allowance, which shrinks as memory fills. */
export class Packing {
  private nextStepCount = CHANGES_PER_STEP;

  /** `roomBytes` tells how much more may be stored before keys are evicted or writes are refused. */
  constructor(
    private readonly keyspace: Keyspace,
    private readonly roomBytes: () => number,
  ) {}

  afterUnit(): void {
    const { changeCount } = this.keyspace.shared;
    if (changeCount < this.nextStepCount) return;
    this.nextStepCount = changeCount + CHANGES_PER_STEP;
    this.step(PACKS_PER_STEP);
  }

  tick(): void {
    this.step(PACKS_PER_TICK);
  }

  /** Call it only between requests, since a command and its inverses rely on a value keeping its form. */
  private step(packsMax: number): void {
    const { shared, databases } = this.keyspace;
    if (!shared.hasBusyKeys || shared.undo.isActive) return;
    const allowedBytes = Math.min(Math.max(this.roomBytes(), 0) * SHARE_OF_ROOM, BYTES_MAX);
    let heldBytes = 0;
    for (const { table } of databases) heldBytes += table.busyKeys.bytes;
    shared.hasBusyKeys = false;
    for (const { table } of databases) {
      const { busyKeys } = table;
      if (!busyKeys.hasWork) continue;
      heldBytes -= busyKeys.bytes;
      busyKeys.packOld(shared.nowMs, packsMax);
      busyKeys.packDownTo(TOLERANCE * allowedBytes - heldBytes);
      busyKeys.unpackChanged(shared.nowMs, allowedBytes - heldBytes);
      heldBytes += busyKeys.bytes;
      shared.hasBusyKeys ||= busyKeys.hasWork;
    }
  }
}
