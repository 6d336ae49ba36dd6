export enum Gauge {
  /** Positions of the journal feed. */
  Written,
  Synced,
  SyncedCommands,
  /** When the oldest write that is not synced was accepted, or 0. */
  AtRiskSinceMs,
  /** The size of the largest snapshot that the store had room for a moment ago. */
  RoomBytes,
  /** 1 while the engine wants to be woken at each change. */
  IsWatched,
}

const GAUGE_COUNT = 6;

/** The persister's progress, which the engine can read at any moment. */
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
}
