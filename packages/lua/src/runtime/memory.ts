// Measures what a run keeps alive. Counting allocations cannot tell garbage from live data, so this watches the heap
// grow, and collects garbage before it concludes that a script is over its limit.
import { machine, NATIVE, routines } from "./stack.js";

/** The heap that scripts run on, as their host sees it. Garbage counts until it is collected. */
export interface ScriptHeap {
  /** All that is in use, with buffers and long strings, and whether the heap can take `pendingBytes` more. */
  measureForScript(pendingBytes: number): { readonly usedBytes: number; readonly hasRoom: boolean };
  collectGarbage(): void;
}

/** Frames that have returned still refer to their code, which a collection could otherwise not free. */
export function forgetReturnedFrames(): void {
  routines.fill(NATIVE, machine.depth + 1);
}

export class MemoryGauge {
  /** The least memory seen in use, which stands for everything that is not the script's. */
  private baselineBytes = Number.POSITIVE_INFINITY;
  /** Garbage is allowed this much room after a collection, so that a script near its limit still makes progress. */
  private slackBytes = 0;
  private heapHasRoom = true;

  constructor(
    private readonly bytesMax: number,
    private readonly heap?: ScriptHeap,
    private readonly hostBytes: () => number = () => 0,
  ) {}

  /** Memory taken since the first measurement, garbage included. */
  grownBytes(pendingBytes = 0): number {
    if (this.heap === undefined) return pendingBytes;
    const { usedBytes, hasRoom } = this.heap.measureForScript(pendingBytes);
    const bytes = usedBytes - this.hostBytes();
    this.baselineBytes = Math.min(this.baselineBytes, bytes);
    this.heapHasRoom = hasRoom;
    return bytes - this.baselineBytes + pendingBytes;
  }

  hasRoomFor(bytes: number): boolean {
    if (this.grownBytes(bytes) <= this.bytesMax + this.slackBytes && this.heapHasRoom) return true;
    if (bytes > this.bytesMax) return false;
    this.heap?.collectGarbage();
    const liveBytes = this.grownBytes(bytes);
    this.slackBytes = Math.max(0, liveBytes - this.bytesMax * 0.75);
    return liveBytes <= this.bytesMax && this.heapHasRoom;
  }
}
