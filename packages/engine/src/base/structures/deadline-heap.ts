const CAPACITY_MIN = 4;

/** A binary min-heap of (time, id) pairs. Its owner is told where each id sits, so that any pair can be removed. */
export class DeadlineHeap {
  private count = 0;
  private pairs = new Float64Array(2 * CAPACITY_MIN);

  constructor(private readonly onPlaced: (id: number, slot: number) => void) {}

  get size(): number {
    return this.count;
  }

  /** The time in slot 0, which is the earliest. Infinite when the heap is empty. */
  get earliestMs(): number {
    return this.count === 0 ? Infinity : this.pairs[0];
  }

  timeAt(slot: number): number {
    return this.pairs[2 * slot];
  }

  idAt(slot: number): number {
    return this.pairs[2 * slot + 1];
  }

  setIdAt(slot: number, id: number): void {
    this.pairs[2 * slot + 1] = id;
  }

  add(timeMs: number, id: number): void {
    if (2 * this.count === this.pairs.length) this.resize(2 * this.count);
    this.settle(this.count++, timeMs, id);
  }

  reschedule(slot: number, timeMs: number): void {
    this.settle(slot, timeMs, this.idAt(slot));
  }

  removeAt(slot: number): void {
    const last = --this.count;
    if (slot !== last) this.settle(slot, this.timeAt(last), this.idAt(last));
    if (last >= CAPACITY_MIN && 8 * last < this.pairs.length) this.resize(2 * last);
  }

  /** Places a pair, starting from a vacant slot and moving up or down as its time demands. */
  private settle(vacant: number, timeMs: number, id: number): void {
    let slot = vacant;
    while (slot > 0 && this.timeAt((slot - 1) >> 1) > timeMs) slot = this.pull((slot - 1) >> 1, slot);
    for (let child = 2 * slot + 1; child < this.count; child = 2 * slot + 1) {
      if (child + 1 < this.count && this.timeAt(child + 1) < this.timeAt(child)) child++;
      if (this.timeAt(child) >= timeMs) break;
      slot = this.pull(child, slot);
    }
    this.place(slot, timeMs, id);
  }

  /** Returns the slot left vacant. */
  private pull(from: number, to: number): number {
    this.place(to, this.timeAt(from), this.idAt(from));
    return from;
  }

  private place(slot: number, timeMs: number, id: number): void {
    this.pairs[2 * slot] = timeMs;
    this.pairs[2 * slot + 1] = id;
    this.onPlaced(id, slot);
  }

  private resize(capacity: number): void {
    const pairs = new Float64Array(2 * capacity);
    pairs.set(this.pairs.subarray(0, 2 * this.count));
    this.pairs = pairs;
  }
}
