import { err } from "../../../base/protocol/errors.js";
import { INT64_MAX, INT64_MIN, toInteger, UINT64_MAX } from "../../../base/text/integers.js";
import { isInteger, type JsonNumber, magnitudeOf, toFloat } from "./value.js";

const OVERFLOW = err("numeric overflow");
/** With a base other than -1, 0 or 1, a higher power needs more than 64 bits. */
const EXPONENT_MAX = 64n;

export const toDouble = (value: JsonNumber): number => Number(magnitudeOf(value));

/** Like RedisJSON, gives a float the fewest digits that read back the same, and always a point or an exponent. */
export function formatNumber(value: JsonNumber): string {
  if (isInteger(value)) return String(value);
  const double = toDouble(value);
  const magnitude = Math.abs(double);
  if (magnitude === 0) return Object.is(double, -0) ? "-0.0" : "0.0";
  if (magnitude < 1e-5 || magnitude >= 1e16) return double.toExponential().replace("+", "");
  return Number.isInteger(double) ? `${double}.0` : String(double);
}

export interface Arithmetic {
  /** Undefined if the result is no integer. */
  exact(a: bigint, b: bigint): bigint | undefined;
  rounded(a: number, b: number): number;
}

export const ADD: Arithmetic = { exact: (a, b) => a + b, rounded: (a, b) => a + b };
export const MULTIPLY: Arithmetic = { exact: (a, b) => a * b, rounded: (a, b) => a * b };
export const RAISE: Arithmetic = {
  // A huge exponent is slow, so it is lowered to one of the same parity that still overflows.
  exact: (a, b) => (b < 0n ? undefined : a ** (b > EXPONENT_MAX ? EXPONENT_MAX + 2n + (b % 2n) : b)),
  rounded: (a, b) => a ** b,
};

/**
 * Two integers give an integer, or an error if the result overflows 64 signed bits. An operand that is already out of
 * that range gives a float. Inside an array the range includes unsigned integers, as in RedisJSON 8.8.
 */
export function calculate(arithmetic: Arithmetic, a: JsonNumber, b: JsonNumber, isInArray: boolean): JsonNumber {
  const max = isInArray ? UINT64_MAX : INT64_MAX;
  const exact =
    isInteger(a) && isInteger(b) && a <= max && b <= max ? arithmetic.exact(BigInt(a), BigInt(b)) : undefined;
  if (exact !== undefined && (exact < INT64_MIN || exact > max)) throw OVERFLOW;
  if (exact !== undefined) return toInteger(exact);
  const rounded = arithmetic.rounded(toDouble(a), toDouble(b));
  if (!Number.isFinite(rounded)) throw OVERFLOW;
  return toFloat(rounded);
}
