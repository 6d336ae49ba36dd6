import { heapLimitBytes, measureHeap } from "@onelane/lua";
import { codedError } from "../coded-error.js";
import type { MemoryProbe } from "./probe.js";

// Shares of the heap. Both are above the one at which clients' writes are refused, so what a heap once held loads again.
const COLLECTING_SHARE = 0.86;
const LIVE_SHARE_MAX = 0.8;

/** How much may be loaded between two measurements. */
const CREDIT_BYTES = 256 * 1024;
/** A short command can store much more than its own length. */
const COMMAND_BYTES = 4096;

function outOfRoom(heapBytes: number): Error {
  const heap = `a heap of ${Math.round(heapBytes / 2 ** 20)} MiB`;
  const wayOut = "Raise it with NODE_OPTIONS=--max-old-space-size=<MiB>, or add memory";
  return codedError("too-large", `The data does not fit in ${heap}. Nothing stored was lost. ${wayOut}`);
}

/**
 * Stops loading before V8 would abort. Stored writes and a primary's writes cannot be refused one by one, as clients'
 * are. Unlike the guard for those, it ignores buffers, since a large value passes through several on its way in.
 */
export class LoadRoom {
  private creditBytes = CREDIT_BYTES;

  constructor(private readonly probe: MemoryProbe) {}

  readonly check = (): void => {
    const { probe } = this;
    // The probe's limit stops at the machine's share. A flag that asks for more must still let the data in.
    const limitBytes = Number.isFinite(heapLimitBytes())
      ? Math.max(probe.limitBytes, heapLimitBytes())
      : probe.limitBytes;
    this.creditBytes = CREDIT_BYTES;
    if (measureHeap().heapBytes <= limitBytes * COLLECTING_SHARE) return;
    probe.collectGarbage();
    if (measureHeap().heapBytes > limitBytes * LIVE_SHARE_MAX) throw outOfRoom(limitBytes);
  };

  checkFor(command: readonly string[]): void {
    this.creditBytes -= COMMAND_BYTES;
    for (const word of command) this.creditBytes -= word.length;
    if (this.creditBytes < 0) this.check();
  }
}
