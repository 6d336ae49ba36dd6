// Bytes cross threads as a DataView. Deno walks a typed array in a message element by element, at 10 MB a second.

export const toMessage = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
export const fromMessage = (view: DataView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/**
 * The memory that a message can hand over instead of copying. A view of only part of a buffer may share that with
 * others, as small Buffers share Node's pool, so it is copied.
 */
export function ownedMemory({ buffer, byteLength }: ArrayBufferView): ArrayBuffer[] {
  return buffer instanceof ArrayBuffer && buffer.byteLength === byteLength ? [buffer] : [];
}
