const BYTES_MAX = 8 * 2 ** 20;

let droppedBytes = 0;

/**
 * Call it when this thread is done with buffers of about this size. V8 frees them only when it collects, and a thread
 * that makes few objects lets up to 100 MB pile up first. Its heap is small, so a collection takes a few milliseconds.
 * `gc` is there if the binary has asked V8 for it.
 */
export function noteDropped(bytes: number): void {
  droppedBytes += bytes;
  if (droppedBytes < BYTES_MAX) return;
  droppedBytes = 0;
  globalThis.gc?.();
}
