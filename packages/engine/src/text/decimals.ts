import { parseDouble } from "./doubles.js";

// INCRBYFLOAT adds in C's `long double` and prints 17 decimal places, so short decimals add up without visible
// error. That type's width depends on the processor. Exact decimal arithmetic gives what its widest form gives.

/** `units` × 10^`exponent`. */
export interface Decimal {
  readonly units: bigint;
  readonly exponent: number;
}

const PLACES = 17;
const TEXT_LENGTH_MAX = 5 * 1024;
const MAGNITUDE_MAX = 4932;
const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

export function parseDecimal(text: string): Decimal | "infinite" | undefined {
  if (text.length >= TEXT_LENGTH_MAX) return undefined;
  const match = DECIMAL.exec(text);
  if (match === null) {
    const value = parseDouble(text);
    if (value === undefined) return undefined;
    return Number.isFinite(value) ? parseDecimal(value.toExponential(100)) : "infinite";
  }
  const [, sign, whole, fraction = "", power = "0"] = match;
  const digits = (whole + fraction).replace(/^0+/, "");
  if (digits === "") return { units: 0n, exponent: 0 };
  const exponent = Number(power) - fraction.length;
  if (Math.abs(exponent + digits.length - 1) > MAGNITUDE_MAX) return undefined;
  return { units: BigInt(sign + digits), exponent };
}

/** The sum without an exponent or trailing zeros. Undefined when it is too large for a `long double`. */
export function addDecimals(a: Decimal, b: Decimal): string | undefined {
  const exponent = Math.min(a.exponent, b.exponent, -PLACES);
  const sum = a.units * 10n ** BigInt(a.exponent - exponent) + b.units * 10n ** BigInt(b.exponent - exponent);
  const lastPlace = 10n ** BigInt(-PLACES - exponent);
  const rounded = divideToNearestEven(sum < 0n ? -sum : sum, lastPlace);
  const digits = rounded.toString().padStart(PLACES + 1, "0");
  if (digits.length - PLACES - 1 > MAGNITUDE_MAX) return undefined;
  const sign = sum < 0n && rounded > 0n ? "-" : "";
  const fraction = digits.slice(-PLACES).replace(/0+$/, "");
  return `${sign}${digits.slice(0, -PLACES)}${fraction && "."}${fraction}`;
}

/** Ties go to the even neighbour, as in C's printf, so that adding an amount and taking it away again leaves nothing. */
function divideToNearestEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const excess = 2n * (dividend % divisor) - divisor;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}
