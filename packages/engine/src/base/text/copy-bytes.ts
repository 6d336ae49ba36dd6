/** Up to here, copying bytes in JavaScript beats the call into Node. */
const LOOPED_BYTES_MAX = 64;
/**
 * Node 20 copies to and from shared memory a byte at a time unless both ends are aligned, which takes 13 times as long as
 * `memcpy`. Its `fill` does use that, and is worth its overhead above this length.
 */
const COPIED_BYTES_MAX = 256;

/** Copies bytes in the quickest way for their length, which it returns. Either end may be shared memory. */
export function copyBytes(source: Buffer, start: number, end: number, target: Buffer, at: number): number {
  const length = end - start;
  if (length > COPIED_BYTES_MAX) target.fill(source.subarray(start, end), at, at + length);
  else if (length > LOOPED_BYTES_MAX) source.copy(target, at, start, end);
  else for (let i = 0; i < length; i++) target[at + i] = source[start + i];
  return length;
}
