// Measures what a run keeps alive. Counting allocations cannot tell garbage from live data, so this watches the heap
// grow, and collects garbage before it concludes that a script is over its limit.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { heapLimitBytes, measureHeap } from "./heap.js";
import { machine, NATIVE, routines } from "./stack.js";

const HEAP_SHARE_USABLE = 0.8;

let collector: (() => void) | undefined;

export function collectGarbage(): void {
  if (!collector) {
    setFlagsFromString("--expose-gc");
    collector = runInNewContext("gc") as () => void;
  }
  // Frames that have returned still refer to their code.
  routines.fill(NATIVE, machine.depth + 1);
  collector();
}

export class MemoryGauge {
  /** The least memory seen in use, which stands for everything that is not the script's. */
  private baselineBytes = Number.POSITIVE_INFINITY;
  /** Garbage is allowed this much room after a collection, so that a script near its limit still makes progress. */
  private slackBytes = 0;
  private isHeapNearlyFull = false;

  constructor(
    private readonly bytesMax: number,
    private readonly hostBytes: () => number = () => 0,
  ) {}

  /** Memory taken since the first measurement, garbage included. */
  grownBytes(pendingBytes = 0): number {
    const { heapBytes, externalBytes } = measureHeap();
    const bytes = heapBytes + externalBytes - this.hostBytes();
    this.baselineBytes = Math.min(this.baselineBytes, bytes);
    this.isHeapNearlyFull = heapBytes + pendingBytes > heapLimitBytes() * HEAP_SHARE_USABLE;
    return bytes - this.baselineBytes + pendingBytes;
  }

  hasRoomFor(bytes: number): boolean {
    if (this.grownBytes(bytes) <= this.bytesMax + this.slackBytes && !this.isHeapNearlyFull) return true;
    if (bytes > this.bytesMax) return false;
    collectGarbage();
    const liveBytes = this.grownBytes(bytes);
    this.slackBytes = Math.max(0, liveBytes - this.bytesMax * 0.75);
    return liveBytes <= this.bytesMax && !this.isHeapNearlyFull;
  }
}
