import { getHeapStatistics } from "node:v8";

const OLD_BYTES_MAX = 10 * 2 ** 20;

let droppedBytes = 0;
let leastHeldBytes = Infinity;

/**
 * Call it when this thread is done with buffers of about this size. V8 frees them only when it collects, and a thread
 * that makes few objects lets up to 100 MB pile up first. `gc` is there if the binary has asked V8 for it.
 * What lives through two collections is left for the slow kind, so `youngBytesMax` must exceed what is in use at a time.
 */
export function noteDropped(bytes: number, youngBytesMax: number): void {
  const { gc } = globalThis;
  droppedBytes += bytes;
  if (droppedBytes < youngBytesMax || gc === undefined) return;
  droppedBytes = 0;
  gc({ type: "minor" });
  const heldBytes = getHeapStatistics().external_memory;
  leastHeldBytes = Math.min(leastHeldBytes, heldBytes);
  if (heldBytes - leastHeldBytes < OLD_BYTES_MAX) return;
  // A full collection takes far longer, so it waits until the quick ones have left this much behind.
  gc();
  leastHeldBytes = getHeapStatistics().external_memory;
}
