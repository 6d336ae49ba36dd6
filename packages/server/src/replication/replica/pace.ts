import { setImmediate } from "node:timers/promises";

/** Yielding to the event loop can take 2 ms even when it is idle, so we work for longer than that in between. */
const WORK_MS = 5;
/** Loading this much takes a few milliseconds. */
export const SLICE_BYTES = 32 * 1024;

/** Shares the engine's thread between the primary's data and the replica's own clients. */
export class Pace {
  private workedMs = 0;

  /** Does the work at once, and then gives clients their turn if it is due. */
  async run<T>(work: () => T): Promise<T> {
    const startMs = performance.now();
    const result = work();
    this.workedMs += performance.now() - startMs;
    if (this.workedMs >= WORK_MS) {
      this.workedMs = 0;
      await setImmediate();
    }
    return result;
  }
}
