// Redis prints doubles with Loitsch's Grisu2, whose digits are not the shortest for about one value in a thousand. In a
// reply either form reads back the same, but DEBUG DIGEST hashes the text, so it needs Redis's exact digits.
import { formatDouble, inRedisNotation } from "./doubles.js";

/** `significand` times two to the power of `exponent`. */
interface Binary {
  readonly significand: bigint;
  readonly exponent: number;
}

const HIDDEN_BIT = 1n << 52n;
/** Redis has a table of every eighth power of ten, and picks one that brings the exponent into SCALED_EXPONENT. */
const FIRST_POWER = -348;
const POWER_STEP = 8;
const POWER_COUNT = 87;
const SCALED_EXPONENT = { min: -60, max: -32 };

const bitLength = (value: bigint) => value.toString(2).length;
const rounded = (value: bigint, droppedBits: bigint) => (value + (1n << (droppedBits - 1n))) >> droppedBits;

/** Rounds a power of ten to a significand of 64 bits. */
function powerOfTen(power: number): Binary {
  const guardBits = 1300;
  const exact =
    power < 0 ? (1n << BigInt(guardBits)) / 10n ** BigInt(-power) : (10n ** BigInt(power)) << BigInt(guardBits);
  const excess = bitLength(exact) - 64;
  return { significand: rounded(exact, BigInt(excess)), exponent: excess - guardBits };
}

/** Two powers of ten can both fit, so the search starts where Redis's does in order to pick the same one. */
function scaleFor(exponent: number): Binary & { readonly power: number } {
  const estimate = Math.trunc(-(exponent + POWER_COUNT) * Math.log10(2));
  let power = FIRST_POWER + POWER_STEP * Math.trunc((estimate - FIRST_POWER) / POWER_STEP);
  for (;;) {
    const factor = powerOfTen(power);
    const scaled = exponent + factor.exponent + 64;
    if (scaled >= SCALED_EXPONENT.min && scaled <= SCALED_EXPONENT.max) return { ...factor, power };
    power += scaled < SCALED_EXPONENT.min ? POWER_STEP : -POWER_STEP;
  }
}

/** Returns a positive value and the points halfway to the adjacent doubles, as 64-bit numbers with one exponent. */
function withBoundaries(value: number) {
  const [bits] = new BigUint64Array(Float64Array.of(value).buffer);
  const biased = Number(bits >> 52n);
  const significand = (bits % HIDDEN_BIT) + (biased === 0 ? 0n : HIDDEN_BIT);
  const shift = 64 - bitLength(significand);
  const middle = significand << BigInt(shift);
  const halfStep = 1n << BigInt(shift - 1);
  const low = middle - (significand === HIDDEN_BIT ? halfStep / 2n : halfStep);
  return { low, middle, high: middle + halfStep, exponent: Math.max(biased, 1) - 1075 - shift };
}

/** Writes a double just as Redis does before it digests a score. */
export function formatByGrisu(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return formatDouble(value);
  const exact = withBoundaries(Math.abs(value));
  const factor = scaleFor(exact.exponent);
  const scaled = (point: bigint) => rounded(point * factor.significand, 64n);
  // Scaling has rounded the bounds, so they move inwards to ensure that any number between them reads back the same.
  let [low, middle, high] = [scaled(exact.low) + 1n, scaled(exact.middle), scaled(exact.high) - 1n];

  // Finds the coarsest decimal place that has a multiple in the range.
  let place = 9;
  let unit = (10n ** 9n) << BigInt(-(exact.exponent + factor.exponent + 64));
  for (; high % unit > high - low; place--) {
    if (place > 0) unit /= 10n;
    else [low, middle, high] = [10n * low, 10n * middle, 10n * high];
  }
  let digits = high / unit;
  const isNextNearer = () => (2n * digits - 1n) * unit > 2n * middle;
  while ((digits - 1n) * unit >= low && isNextNearer()) digits--;
  return (value < 0 ? "-" : "") + inRedisNotation(String(digits), place - factor.power);
}
