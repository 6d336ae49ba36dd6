// The operators whose results in JavaScript are not those of Lua.

export function modulo(a: number, b: number): number {
  return (a | 0) === a && (b | 0) === b && a >= 0 && b > 0 ? (a | 0) % (b | 0) : a - Math.floor(a / b) * b;
}

/** A number held as the sum of two doubles, for about twice the precision. */
type Wide = readonly [high: number, low: number];

const SPLITTER = 2 ** 27 + 1;
/** Beyond this size, or its inverse, the parts of a wide number may overflow or lose bits. */
const WIDE_SIZE_MAX = 1e280;
const WIDE_EXPONENT_MAX = 2 ** 20;

function upperBits(value: number): number {
  const scaled = value * SPLITTER;
  return scaled - (scaled - value);
}

/** Dekker's product: each half of `a` times each half of `b` is exact. */
function multiply([a, aRest]: Wide, [b, bRest]: Wide): Wide {
  const [aHigh, bHigh] = [upperBits(a), upperBits(b)];
  const [aLow, bLow] = [a - aHigh, b - bHigh];
  const product = a * b;
  const error = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow + (a * bRest + aRest * b);
  const high = product + error;
  return [high, error - (high - product)];
}

function wholePower(base: number, exponent: number): number {
  let result: Wide = [1, 0];
  let square: Wide = [base, 0];
  for (let bits = Math.abs(exponent); bits > 0; bits >>= 1) {
    if (bits & 1) result = multiply(result, square);
    square = multiply(square, square);
  }
  if (exponent > 0) return result[0];
  const inverse = 1 / result[0];
  const [high, low] = multiply(result, [inverse, 0]);
  return inverse + inverse * (1 - high - low);
}

/** C's `pow`. V8's is often a bit off, so that 10 ** -4 is not 0.0001, and gives NaN in some cases where C gives 1. */
export function power(base: number, exponent: number): number {
  if (exponent === 2) return base * base;
  if (base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY)) return 1;
  const rough = base ** exponent;
  if (base === 2 || !Number.isInteger(exponent) || Math.abs(exponent) > WIDE_EXPONENT_MAX) return rough;
  return Math.abs(rough) < WIDE_SIZE_MAX && Math.abs(rough) > 1 / WIDE_SIZE_MAX && exponent !== 0
    ? wholePower(base, exponent)
    : rough;
}
