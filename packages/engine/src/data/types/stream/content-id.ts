import { xxh3Hex128 } from "../../../base/text/xxh3.js";

const rotated = (half: bigint) => BigInt.asUintN(64, (half << 1n) | (half >> 63n));

/** Hashes a field, its length as 8 bytes, and its value. Returns the low and the high half of the hash. */
function hashPair(field: string, value: string): [bigint, bigint] {
  const bytes = Buffer.allocUnsafe(field.length + 8 + value.length);
  bytes.write(field, "latin1");
  bytes.writeBigUInt64LE(BigInt(field.length), field.length);
  bytes.write(value, field.length + 8, "latin1");
  const hex = xxh3Hex128(bytes);
  return [BigInt(`0x${hex.slice(16)}`), BigInt(`0x${hex.slice(0, 16)}`)];
}

/**
 * The idempotent ID that IDMPAUTO gives to fields and values, in whatever order the pairs come. These are the 16 bytes
 * that Redis 8.8 stores, so a message that is sent again after the data has moved is still recognized.
 */
export function contentId(pairs: readonly string[]): string {
  const sums = [0n, 0n];
  const parities = [0n, 0n];
  for (let at = 0; at < pairs.length; at += 2) {
    for (const [side, half] of hashPair(pairs[at], pairs[at + 1]).entries()) {
      sums[side] += half;
      parities[side] ^= half;
    }
  }
  const id = Buffer.allocUnsafe(16);
  for (const side of [0, 1])
    id.writeBigUInt64LE(BigInt.asUintN(64, sums[side]) ^ rotated(parities[1 - side]), 8 * side);
  return id.toString("latin1");
}
