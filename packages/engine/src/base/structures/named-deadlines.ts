import { DeadlineHeap } from "./deadline-heap.js";
import { ABSENT, Dict } from "./dict.js";

const SLOT = 0;

/** Gives each name a time, and finds the name with the earliest time in one step. */
export class NamedDeadlines {
  private readonly names = new Dict<undefined>(1);
  private readonly heap = new DeadlineHeap((row, slot) => this.names.setExtraAt(row, SLOT, slot));

  get size(): number {
    return this.heap.size;
  }

  get earliestMs(): number {
    return this.heap.earliestMs;
  }

  /** There must be at least one name. */
  get earliestName(): string {
    return this.names.keyAt(this.heap.idAt(0));
  }

  /** Sets the name's time or, given undefined, removes the name. */
  set(name: string, timeMs: number | undefined): void {
    const { names, heap } = this;
    const row = names.find(name);
    if (row === ABSENT) {
      if (timeMs !== undefined) heap.add(timeMs, names.append(name, undefined));
    } else if (timeMs !== undefined) {
      heap.reschedule(names.extraAt(row, SLOT), timeMs);
    } else {
      heap.removeAt(names.extraAt(row, SLOT));
      names.removeAt(row);
      // The last row has moved into the gap.
      if (row < names.size) heap.setIdAt(names.extraAt(row, SLOT), row);
    }
  }
}
