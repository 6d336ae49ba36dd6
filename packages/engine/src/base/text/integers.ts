/** An exact 64-bit integer: a `number` whenever that is exact, and a `bigint` only beyond 2^53. */
export type Int64 = number | bigint;

export const INT64_MAX = 2n ** 63n - 1n;
export const INT64_MIN = -(2n ** 63n);
export const UINT64_MAX = 2n ** 64n - 1n;

const ZERO = 48;
const MINUS = 45;
const INT64_LENGTH_MAX = 20;

/** Narrows to a `number` where that is exact. */
export function toInteger(value: bigint): number | bigint {
  const narrowed = Number(value);
  return Number.isSafeInteger(narrowed) ? narrowed : value;
}

/** Like `toInteger`, but returns undefined if the value needs more than 64 bits. */
export function toInt64(value: bigint): Int64 | undefined {
  return value > INT64_MAX || value < INT64_MIN ? undefined : toInteger(value);
}

/** Reads an integer as Redis does: plainly written, with no blanks, plus sign, leading zero or "-0". */
export function parseInt64(text: string): Int64 | undefined {
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  if (text.length === start || text.length > INT64_LENGTH_MAX) return undefined;
  if (text.charCodeAt(start) === ZERO) return text.length === 1 ? 0 : undefined;
  let value = 0;
  for (let at = start; at < text.length; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  if (value > Number.MAX_SAFE_INTEGER) return toInt64(BigInt(text));
  return start === 0 ? value : -value;
}

const LOW_DIGITS = 8;
const LOW_UNIT = 10 ** LOW_DIGITS;
const digitsByCount = Array.from({ length: 17 }, (_, count) => new Array<number>(count).fill(0));
let lastLong: Int64 = 0;
let lastLongText = "0";

/** Like `String`, which takes a number as long as a Unix time in milliseconds for a double, and is several times as slow. */
export function formatInteger(value: Int64): string {
  if (typeof value === "bigint" || value < 2 ** 31) return String(value);
  if (value === lastLong) return lastLongText;
  const high = Math.floor(value / LOW_UNIT) | 0;
  let count = LOW_DIGITS + 1;
  for (let limit = 10; limit <= high; limit *= 10) count++;
  const digits = digitsByCount[count];
  for (let at = count - 1, rest = (value - high * LOW_UNIT) | 0; at >= 0; at--, rest = (rest / 10) | 0) {
    if (at === count - 1 - LOW_DIGITS) rest = high;
    digits[at] = ZERO + (rest % 10);
  }
  lastLong = value;
  lastLongText = String.fromCharCode.apply(undefined, digits);
  return lastLongText;
}

/** Undefined on overflow. */
export function addInt64(a: Int64, b: Int64): Int64 | undefined {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b)) return a + b;
  return toInt64(BigInt(a) + BigInt(b));
}

/** Undefined on overflow. */
export function multiplyInt64(a: Int64, factor: number): Int64 | undefined {
  if (typeof a === "number" && Number.isSafeInteger(a * factor)) return a * factor;
  return toInt64(BigInt(a) * BigInt(factor));
}
