import { ReplyError } from "../../base/protocol/reply.js";
import { type Int64, toInt64 } from "../../base/text/integers.js";
import type { StringView } from "../types/string.js";
import { REGISTER_COUNT } from "./registers.js";

// A HyperLogLog is a string in Redis's format: "HYLL", a byte for the form, three unused ones, and the last count in
// 64 little-endian bits, whose highest marks it as stale. The registers follow, in the dense or the sparse form.

export const HEADER_BYTES = 16;
export const REGISTER_BITS = 6;
export const DENSE_BYTES = HEADER_BYTES + (REGISTER_COUNT * REGISTER_BITS) / 8;
export const FORM_AT = 4;
export const COUNT_AT = 8;
export const STALE_AT = 15;
export const DENSE = 0;
export const SPARSE_HEADER = "HYLL\x01".padEnd(HEADER_BYTES, "\0");
export const CORRUPTED = new ReplyError("INVALIDOBJ Corrupted HLL object detected");

const SPARSE = 1;
const STALE_BIT = 0x80;
const NOT_A_SKETCH = new ReplyError("WRONGTYPE Key is not a valid HyperLogLog string value.");

export const isDense = (sketch: StringView) => sketch.charCodeAt(FORM_AT) === DENSE;

export function checkHeader(sketch: StringView): void {
  if (sketch.length < HEADER_BYTES || sketch.slice(0, FORM_AT) !== "HYLL") throw NOT_A_SKETCH;
  if (isDense(sketch) ? sketch.length !== DENSE_BYTES : sketch.charCodeAt(FORM_AT) !== SPARSE) throw NOT_A_SKETCH;
}

export function cachedCount(sketch: StringView): Int64 | undefined {
  if (sketch.charCodeAt(STALE_AT) & STALE_BIT) return undefined;
  return toInt64(Buffer.from(sketch.slice(COUNT_AT, HEADER_BYTES), "latin1").readBigInt64LE());
}

/** Returns the bytes to write at COUNT_AT. */
export function encodeCount(count: Int64): string {
  const bytes = Buffer.alloc(HEADER_BYTES - COUNT_AT);
  bytes.writeBigInt64LE(BigInt(count));
  return bytes.toString("latin1");
}

/** The byte for STALE_AT that marks the count as stale. */
export const staleByte = (sketch: StringView) => String.fromCharCode(sketch.charCodeAt(STALE_AT) | STALE_BIT);
