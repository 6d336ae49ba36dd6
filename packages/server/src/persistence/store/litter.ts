import { getHeapStatistics } from "node:v8";
import { gcFunction, isV8Tunable } from "../../v8-tuning.js";

const OLD_BYTES_MAX = 4 * 2 ** 20;

let droppedBytes = 0;
let leastHeldBytes = Infinity;

/**
 * Call it when this thread is done with buffers of about this size. V8 frees them only when it collects, and a thread
 * that makes few objects lets up to 100 MB pile up first. Only a server with a process of its own can ask for a collection.
 * What lives through two collections is left for the slow kind, so `youngBytesMax` must exceed what is in use at a time.
 * Returns whether it has collected.
 */
export function collectYoungAfter(bytes: number, youngBytesMax: number): boolean {
  droppedBytes += bytes;
  if (droppedBytes < youngBytesMax || !isV8Tunable()) return false;
  droppedBytes = 0;
  gcFunction()({ type: "minor" });
  return true;
}

/** Like `collectYoungAfter`, for a thread with a small heap, which can afford a full collection too. */
export function noteDropped(bytes: number, youngBytesMax: number): void {
  if (!collectYoungAfter(bytes, youngBytesMax)) return;
  const heldBytes = getHeapStatistics().external_memory;
  leastHeldBytes = Math.min(leastHeldBytes, heldBytes);
  if (heldBytes - leastHeldBytes < OLD_BYTES_MAX) return;
  // A full collection takes far longer, so it waits until the quick ones have left this much behind.
  gcFunction()();
  leastHeldBytes = getHeapStatistics().external_memory;
}
