// The floats that RedisJSON 8.8 can keep an array of numbers in. Here they are doubles, rounded to the same values.

export interface FloatFormat {
  /** As RedisJSON's error names it. */
  readonly name: string;
  readonly fractionBits: number;
  readonly exponentMax: number;
}

export const FLOAT_FORMATS = {
  fp16: { name: "F16", fractionBits: 10, exponentMax: 15 },
  bf16: { name: "BF16", fractionBits: 7, exponentMax: 127 },
  fp32: { name: "F32", fractionBits: 23, exponentMax: 127 },
  fp64: { name: "F64", fractionBits: 52, exponentMax: 1023 },
} as const satisfies Record<string, FloatFormat>;

/** To the nearest value of the format, and to the even one of two. Infinite if it is too large. */
function round(value: number, { fractionBits, exponentMax }: FloatFormat): number {
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(value))), 1 - exponentMax);
  const unit = 2 ** (exponent - fractionBits);
  const units = Math.round(value / unit);
  const rounded = (units - value / unit === 0.5 && units % 2 !== 0 ? units - 1 : units) * unit;
  return Math.abs(rounded) >= 2 ** (exponentMax + 1) ? Infinity : rounded;
}

/** The double with the fewest digits that the format rounds as it does this one, which is what RedisJSON would print. */
export function narrow(value: number, format: FloatFormat): number {
  if (format === FLOAT_FORMATS.fp64 || value === 0) return value;
  const rounded = round(value, format);
  if (!Number.isFinite(rounded)) return rounded;
  for (let digits = 1; ; digits++) {
    const candidate = Number(rounded.toPrecision(digits));
    if (candidate === rounded || round(candidate, format) === rounded) return candidate;
  }
}

/** Reads the 16 bits of an FP16 or BF16. */
export function fromShortBits(bits: number, { fractionBits, exponentMax }: FloatFormat): number {
  const fraction = (bits & ((1 << fractionBits) - 1)) / (1 << fractionBits);
  const exponent = ((bits & 0x7fff) >> fractionBits) - exponentMax;
  if (exponent > exponentMax) return Number.NaN;
  const magnitude = exponent === -exponentMax ? fraction * 2 ** (1 - exponentMax) : (1 + fraction) * 2 ** exponent;
  return bits & 0x8000 ? -magnitude : magnitude;
}
