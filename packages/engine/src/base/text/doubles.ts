import { formatInteger, parseInt64 } from "./integers.js";

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITY = /^[+-]?inf(?:inity)?$/i;
const NONZERO_MANTISSA = /^[^e]*[1-9]/i;

/** Parses the whole text as C's `strtod` would. A value that overflows is infinite, and one that underflows is 0. */
export function parseLenientDouble(text: string): number | undefined {
  const integer = parseInt64(text);
  if (typeof integer === "number") return integer;
  if (DECIMAL.test(text)) return Number(text);
  if (INFINITY.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  const hex = HEXADECIMAL.exec(text);
  if (hex === null) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = hex;
  const mantissa = Number.parseInt(whole + fraction, 16);
  const value = mantissa === 0 ? 0 : mantissa * 2 ** (Number(exponent) - 4 * fraction.length);
  if (Number.isNaN(value)) return undefined;
  return sign === "-" ? -value : value;
}

/** Reads a score as Redis does: NaN, and values that overflow or underflow, are refused. */
export function parseDouble(text: string): number | undefined {
  const value = parseLenientDouble(text);
  // A plain "0" is common, as in the scores of a queue, so it is spared the two patterns.
  if (value === 0) return text !== "0" && DECIMAL.test(text) && NONZERO_MANTISSA.test(text) ? undefined : value;
  return Number.isFinite(value) || INFINITY.test(text) ? value : undefined;
}

/** Writes a double with the shortest digits that read back the same, in Redis's choice of notation. */
export function formatDouble(value: number): string {
  if (Number.isSafeInteger(value)) return Object.is(value, -0) ? "-0" : formatInteger(value);
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value > 0 ? "inf" : "-inf";
  const magnitude = Math.abs(value);
  if (magnitude >= 0.001 && magnitude < 10_000) return String(value);
  if (Number.isInteger(value) && magnitude <= 2 ** 62) return BigInt(value).toString();

  const [mantissa, power] = magnitude.toExponential().split("e");
  const digits = mantissa.replace(".", "");
  return (value < 0 ? "-" : "") + inRedisNotation(digits, Number(power) - digits.length + 1);
}

/** Writes `digits` times ten to the power of `scale`, with an exponent where Redis would use one. */
export function inRedisNotation(digits: string, scale: number): string {
  const power = scale + digits.length - 1;
  if (scale >= 0 && scale < 8) return digits + "0".repeat(scale);
  if (scale < 0 && (scale > -7 || Math.abs(power) < 4)) {
    const padded = digits.padStart(1 - scale, "0");
    return `${padded.slice(0, scale)}.${padded.slice(scale)}`;
  }
  return `${digits[0]}${digits.length > 1 ? "." : ""}${digits.slice(1)}e${power < 0 ? "" : "+"}${power}`;
}
