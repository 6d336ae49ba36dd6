import { randomInt } from "node:crypto";

// A secret seed keeps clients from choosing keys that collide. No order or reply depends on it.
const SEED = randomInt(2 ** 32) | 0;

/** A 31-bit hash of a byte string. The sign bit is set if any byte is beyond ASCII, for `Dict.storedAscii`. */
export function hashString(text: string): number {
  const { length } = text;
  let hash = SEED ^ length;
  let bits = 0;
  for (let at = 1; at < length; at += 2) {
    const pair = text.charCodeAt(at - 1) ^ (text.charCodeAt(at) << 8);
    bits |= pair;
    hash = Math.imul(hash ^ pair, 0x2c1b3c6d);
    hash ^= hash >>> 15;
  }
  if (length & 1) {
    const last = text.charCodeAt(length - 1);
    bits |= last;
    hash ^= last;
  }
  hash = Math.imul(hash, 0x297a2d39);
  hash ^= hash >>> 15;
  return (bits & 0x8080) === 0 ? hash & 0x7fffffff : hash | 0x80000000;
}
