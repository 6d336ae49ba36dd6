import type { SnapshotInfo } from "../store.js";

export interface DurabilityStatus {
  /** Log positions: handed over by the engine, safe from a process crash, and safe from a power failure. */
  readonly accepted: number;
  readonly written: number;
  readonly synced: number;
  /** What a power failure would lose now. */
  readonly atRisk: { readonly commands: number; readonly bytes: number; readonly ms: number };
  readonly snapshot: SnapshotInfo;
  /** From here on the store can be restored to any moment. Undefined while nothing has been written. */
  readonly earliest: { readonly position: number; readonly timeMs: number } | undefined;
  /** The disk space that its history takes. */
  readonly historyBytes: number;
  /** Why the store cannot be written, or undefined if it can. */
  readonly failure: string | undefined;
}

export enum Gauge {
  /** The log is safe from a crash of the process up to the first of these positions, and synced up to the second. */
  Written,
  Synced,
  SyncedCommands,
  /** When the oldest write that is not synced was accepted, or 0. */
  AtRiskSinceMs,
  /** The size of the largest snapshot that the store had room for a moment ago. */
  RoomBytes,
  /** 1 while the engine wants to be woken at each change. */
  IsWatched,
  /** What writers are waiting for, as a `Hold`, so that history can give way to them. */
  Hold,
  /** The size of the store's history, and where it starts. The time is 0 if there is none. */
  HistoryBytes,
  HistoryStartPosition,
  HistoryStartMs,
  /** Add this to a position in the store to get its position in the journal feed. It is set when a session begins. */
  FeedOffset,
}

const GAUGE_COUNT = Gauge.FeedOffset + 1;

/** The store's progress, in shared memory, so that the engine can read it without waiting for the store's thread. */
export class Gauges {
  private readonly cells: BigInt64Array;

  constructor(readonly memory = new SharedArrayBuffer(GAUGE_COUNT * BigInt64Array.BYTES_PER_ELEMENT)) {
    this.cells = new BigInt64Array(memory);
  }

  get(gauge: Gauge): number {
    return Number(Atomics.load(this.cells, gauge));
  }

  set(gauge: Gauge, value: number): void {
    Atomics.store(this.cells, gauge, BigInt(value));
  }

  /**
   * Every position in this package counts the bytes ever logged to one store. Replies and WAITAOF cannot wait for such
   * a position, since they outlive a session, and the next session's store may end anywhere. So they use the journal
   * feed's, which never goes back. This is the only conversion between the two.
   */
  toFeedPosition(position: number): number {
    return position + this.get(Gauge.FeedOffset);
  }
}

/** How far back a store can be restored. Without history, that is to its snapshot, or else to its first write. */
export function reachOf(
  gauges: Gauges,
  snapshot: SnapshotInfo,
  firstWriteMs: number,
): Pick<DurabilityStatus, "earliest" | "historyBytes"> {
  const historyMs = gauges.get(Gauge.HistoryStartMs);
  const timeMs = historyMs || snapshot.timeMs || firstWriteMs;
  const position = historyMs > 0 ? gauges.get(Gauge.HistoryStartPosition) : snapshot.position;
  return { earliest: timeMs > 0 ? { position, timeMs } : undefined, historyBytes: gauges.get(Gauge.HistoryBytes) };
}
