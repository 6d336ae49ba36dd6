import { collectGarbage, heapLimitBytes, measureHeap } from "@onelane/lua";
import { engineShareBytes, HEAP_BYTES_MIN } from "./machine.js";

/** Real measurements, as against the keyspace's estimates. */
export interface MemoryProbe {
  /** The use at which the engine might be killed. */
  readonly limitBytes: number;
  /** About what an engine with no data holds, mostly in code. */
  readonly emptyBytes: number;
  /** The heap, and the buffers and large strings beside it. Garbage counts until it is collected. */
  usedBytes(): number;
  collectGarbage(): void;
}

/** Measures the thread that calls it. */
export const threadProbe = (): MemoryProbe => ({
  limitBytes: Math.min(Math.max(heapLimitBytes(), HEAP_BYTES_MIN), engineShareBytes()),
  emptyBytes: 8 * 2 ** 20,
  usedBytes() {
    const { heapBytes, externalBytes } = measureHeap();
    return heapBytes + externalBytes;
  },
  collectGarbage,
});
