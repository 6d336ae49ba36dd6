/**
 * The memory that a message can hand over instead of copying. A view of only part of a buffer may share that with
 * others, as small Buffers share Node's pool, so it is copied.
 */
export function ownedMemory(views: readonly Uint8Array[]): ArrayBuffer[] {
  return views.flatMap(({ buffer, byteLength }) =>
    buffer instanceof ArrayBuffer && buffer.byteLength === byteLength ? [buffer] : [],
  );
}
