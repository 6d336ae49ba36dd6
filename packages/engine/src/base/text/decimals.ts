import { parseDouble } from "./doubles.js";

// Redis's INCRBYFLOAT adds in C's `long double` and prints 17 decimal places, so short decimals show no error. The
// width of that type depends on the processor. We use exact decimals, which give the results of the widest form.

/** `units` × 10^`exponent`. */
export interface Decimal {
  readonly units: bigint;
  readonly exponent: number;
}

/** The largest `long double`. */
export const DECIMAL_MAX: Decimal = { units: 118_973_149_535_723_176_502n, exponent: 4912 };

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

export const negated = ({ units, exponent }: Decimal): Decimal => ({ units: -units, exponent });

const unitsAt = (value: Decimal, exponent: number) => value.units * 10n ** BigInt(value.exponent - exponent);

export function exactSum(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent);
  return { units: unitsAt(a, exponent) + unitsAt(b, exponent), exponent };
}

const signOf = ({ units }: Decimal) => Math.sign(Number(units));
const magnitudeOf = ({ units, exponent }: Decimal) => String(units).length + exponent;

export function isLessDecimal(a: Decimal, b: Decimal): boolean {
  const sign = signOf(a);
  if (sign !== signOf(b)) return sign < signOf(b);
  // Comparing magnitudes first avoids subtracting from a bound such as DECIMAL_MAX, which has thousands of digits.
  return (sign * (magnitudeOf(a) - magnitudeOf(b)) || signOf(exactSum(a, negated(b)))) < 0;
}

/** Writes a decimal without an exponent or trailing zeros. Returns undefined if a `long double` cannot hold it. */
export function formatDecimal(value: Decimal): string | undefined {
  const exponent = Math.min(value.exponent, -PLACES);
  const units = unitsAt(value, exponent);
  const lastPlace = 10n ** BigInt(-PLACES - exponent);
  const rounded = divideToNearestEven(units < 0n ? -units : units, lastPlace);
  const digits = rounded.toString().padStart(PLACES + 1, "0");
  if (digits.length - PLACES - 1 > MAGNITUDE_MAX) return undefined;
  const sign = units < 0n && rounded > 0n ? "-" : "";
  const fraction = digits.slice(-PLACES).replace(/0+$/, "");
  return `${sign}${digits.slice(0, -PLACES)}${fraction && "."}${fraction}`;
}

/** Ties go to the even neighbour, as in C's printf, so that adding an amount and subtracting it again cancel out. */
function divideToNearestEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const excess = 2n * (dividend % divisor) - divisor;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}
