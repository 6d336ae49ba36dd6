/** The memory that a message can hand over instead of copying. Small buffers share Node's pool, which must stay. */
export function ownedMemory(views: readonly Uint8Array[]): ArrayBuffer[] {
  return views.flatMap(({ buffer }) =>
    buffer instanceof ArrayBuffer && buffer.byteLength > Buffer.poolSize ? [buffer] : [],
  );
}
