import { randomInt } from "node:crypto";

// A secret seed keeps clients from choosing keys that collide. No order or reply depends on it.
const SEED = randomInt(2 ** 32) | 0;

/** A 32-bit hash of a byte string. */
export function hashString(text: string): number {
  const { length } = text;
  let hash = SEED ^ length;
  for (let at = 1; at < length; at += 2) {
    hash = Math.imul(hash ^ text.charCodeAt(at - 1) ^ (text.charCodeAt(at) << 8), 0x2c1b3c6d);
    hash ^= hash >>> 15;
  }
  if (length > 0) {
    hash = Math.imul(hash ^ text.charCodeAt(length - 1), 0x297a2d39);
    hash ^= hash >>> 15;
  }
  return hash;
}
