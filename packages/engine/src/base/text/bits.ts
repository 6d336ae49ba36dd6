// Bit 0 of a string is the highest bit of its first byte. Offsets reach 2^32, so they are divided and not shifted.

interface Bytes {
  readonly length: number;
  charCodeAt(at: number): number;
}

export type BitOperator = "and" | "or" | "xor" | "and-not";

export const byteOf = (offset: number) => Math.floor(offset / 8);
export const maskOf = (offset: number) => 0x80 >> (offset % 8);

/** This, `bitAt` and `wordAt` all read zeros beyond the end of the string. */
export const byteAt = (bytes: Bytes, at: number) => (at < bytes.length ? bytes.charCodeAt(at) : 0);
export const bitAt = (bytes: Bytes, offset: number) => (byteAt(bytes, byteOf(offset)) & maskOf(offset) ? 1 : 0);

/** The bytes from `start` up to `end` as one big-endian number. */
export function wordAt(bytes: Bytes, start: number, end: number): bigint {
  let word = 0n;
  for (let at = start; at < end; at++) word = (word << 8n) | BigInt(byteAt(bytes, at));
  return word;
}

/** The inverse of `wordAt`. */
export function wordToText(word: bigint, length: number): string {
  let text = "";
  for (let at = length - 1; at >= 0; at--) text += String.fromCharCode(Number((word >> BigInt(8 * at)) & 0xffn));
  return text;
}

/** The first offset from `start` up to `end` that holds `bit`. */
export function findBit(bytes: Bytes, bit: number, start: number, end: number): number | undefined {
  const barren = bit === 1 ? 0 : 0xff;
  const endByte = Math.ceil(end / 8);
  for (let at = byteOf(start); at < endByte; at++) {
    if (bytes.charCodeAt(at) === barren) continue;
    for (let offset = Math.max(8 * at, start); offset < Math.min(8 * at + 8, end); offset++) {
      if (bitAt(bytes, offset) === bit) return offset;
    }
  }
  return undefined;
}

export function onesInWord(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

const wordsOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function countOnes(bytes: Uint8Array): number {
  const words = wordsOf(bytes);
  const { length } = bytes;
  let ones = 0;
  let at = 0;
  for (; at + 4 <= length; at += 4) ones += onesInWord(words.getInt32(at, true));
  for (; at < length; at++) ones += onesInWord(bytes[at]);
  return ones;
}

/** Combines `source`, taken as padded with zeros, into `target`, which is at least as long. */
export function combineBits(operator: BitOperator, target: Uint8Array, source: Uint8Array): void {
  const targetWords = wordsOf(target);
  const sourceWords = wordsOf(source);
  const { length } = source;
  let at = 0;
  for (; at + 4 <= length; at += 4) {
    targetWords.setInt32(at, apply(operator, targetWords.getInt32(at, true), sourceWords.getInt32(at, true)), true);
  }
  for (; at < length; at++) target[at] = apply(operator, target[at], source[at]);
  if (operator === "and") target.fill(0, length);
}

function apply(operator: BitOperator, a: number, b: number): number {
  if (operator === "and") return a & b;
  if (operator === "or") return a | b;
  return operator === "xor" ? a ^ b : a & ~b;
}

/** Adds a source to a tally: `seen` has the bits set in any source, and `lone` those set in exactly one. */
export function tallyBits(lone: Uint8Array, seen: Uint8Array, source: Uint8Array): void {
  const [loneWords, seenWords, sourceWords] = [lone, seen, source].map(wordsOf);
  const { length } = source;
  let at = 0;
  for (; at + 4 <= length; at += 4) {
    const word = sourceWords.getInt32(at, true);
    loneWords.setInt32(at, (loneWords.getInt32(at, true) & ~word) | (word & ~seenWords.getInt32(at, true)), true);
  }
  for (; at < length; at++) lone[at] = (lone[at] & ~source[at]) | (source[at] & ~seen[at]);
  combineBits("or", seen, source);
}
