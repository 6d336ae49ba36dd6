// The float formats in which RedisJSON 8.8 can keep an array of numbers. We keep the double that it would print.

export interface FloatFormat {
  /** The format's name in RedisJSON's error message. */
  readonly name: string;
  readonly fractionBits: number;
  readonly exponentMax: number;
  /** Set by `asStored`. */
  readonly isStored?: boolean;
}

export const FLOAT_FORMATS = {
  fp16: { name: "F16", fractionBits: 10, exponentMax: 15 },
  bf16: { name: "BF16", fractionBits: 7, exponentMax: 127 },
  fp32: { name: "F32", fractionBits: 23, exponentMax: 127 },
  fp64: { name: "F64", fractionBits: 52, exponentMax: 1023 },
} as const satisfies Record<string, FloatFormat>;

/** Rounds to the nearest value of the format, with ties going to the even one. Infinite if it is too large. */
export function round(value: number, { fractionBits, exponentMax }: FloatFormat): number {
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(value))), 1 - exponentMax);
  const unit = 2 ** (exponent - fractionBits);
  const units = Math.round(value / unit);
  const rounded = (units - value / unit === 0.5 && units % 2 !== 0 ? units - 1 : units) * unit;
  return Math.abs(rounded) >= 2 ** (exponentMax + 1) ? Infinity : rounded;
}

/** Like `toPrecision`, but a value that is just halfway goes to the even digit. */
function toEvenPrecision(value: number, digits: number): string {
  const longer = value.toExponential(digits);
  const isHalfway = Number(longer) === value && /[02468]\.?5e/.test(longer);
  return isHalfway ? longer.replace("5e", "0e") : value.toPrecision(digits);
}

/** Returns the double with the fewest digits that rounds to `held` in this format. */
function shortest(held: number, format: FloatFormat): number {
  for (let digits = 1; ; digits++) {
    // RedisJSON prints an FP32 by another algorithm than the short formats, and that breaks ties in another way.
    const candidate = Number(format === FLOAT_FORMATS.fp32 ? toEvenPrecision(held, digits) : held.toPrecision(digits));
    if (candidate === held || round(candidate, format) === held) return candidate;
  }
}

/** What RedisJSON prints for a number in an array of this format. Infinite if it is too large. */
export function narrow(value: number, format: FloatFormat): number {
  if (format === FLOAT_FORMATS.fp64 || value === 0) return value;
  // RedisJSON 8.8 reaches the two short formats by way of FP32, so it rounds twice.
  const held = round(format.isStored ? value : Math.fround(value), format);
  if (!Number.isFinite(held)) return Infinity;
  // In the short formats, RedisJSON prints whole numbers in full: 8192.0, though 8190.0 is the same FP16.
  const isInFull = Number.isInteger(held) && format !== FLOAT_FORMATS.fp32 && !format.isStored;
  return isInFull ? held : shortest(held, format);
}

/**
 * The format as release 0.2.0 applied it, which rounded once and shortened whole numbers too. Only that release has
 * logged FPHA, and a store's log must give the numbers that it gave then.
 */
export const asStored = (format: FloatFormat): FloatFormat =>
  format === FLOAT_FORMATS.fp64 ? format : { ...format, isStored: true };

/** Reads the 16 bits of an FP16 or BF16. */
export function fromShortBits(bits: number, { fractionBits, exponentMax }: FloatFormat): number {
  const fraction = (bits & ((1 << fractionBits) - 1)) / (1 << fractionBits);
  const exponent = ((bits & 0x7fff) >> fractionBits) - exponentMax;
  if (exponent > exponentMax) return Number.NaN;
  const magnitude = exponent === -exponentMax ? fraction * 2 ** (1 - exponentMax) : (1 + fraction) * 2 ** exponent;
  return bits & 0x8000 ? -magnitude : magnitude;
}
