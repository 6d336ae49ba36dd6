import { getHeapStatistics } from "node:v8";
import { gcFunction, isV8Tunable } from "../../v8-tuning.js";

const OLD_BYTES_MAX = 10 * 2 ** 20;

let droppedBytes = 0;
let leastHeldBytes = Infinity;

/**
 * Call it when this thread is done with buffers of about this size. V8 frees them only when it collects, and a thread
 * that makes few objects lets up to 100 MB pile up first. Only a server with a process of its own can ask for a collection.
 * What lives through two collections is left for the slow kind, so `youngBytesMax` must exceed what is in use at a time.
 */
export function noteDropped(bytes: number, youngBytesMax: number): void {
  droppedBytes += bytes;
  if (droppedBytes < youngBytesMax || !isV8Tunable()) return;
  const gc = gcFunction();
  droppedBytes = 0;
  gc({ type: "minor" });
  const heldBytes = getHeapStatistics().external_memory;
  leastHeldBytes = Math.min(leastHeldBytes, heldBytes);
  if (heldBytes - leastHeldBytes < OLD_BYTES_MAX) return;
  // A full collection takes far longer, so it waits until the quick ones have left this much behind.
  gc();
  leastHeldBytes = getHeapStatistics().external_memory;
}
