import { murmurHash64 } from "./murmur.js";

const INDEX_BITS = 14;
const RANK_BITS = 64 - INDEX_BITS;
export const REGISTER_COUNT = 1 << INDEX_BITS;

/** The effect of adding one element: the register at `index` must be at least `rank`. */
export interface Observation {
  readonly index: number;
  readonly rank: number;
}

const trailingZeros = (word: number) => 31 - Math.clz32(word & -word);

/** The hash's lowest bits choose the register, and the rank is the place of the first 1 above them. */
export function observe(element: string): Observation {
  const { high, low } = murmurHash64(element);
  const index = low & (REGISTER_COUNT - 1);
  if (low !== index) return { index, rank: trailingZeros(low >>> INDEX_BITS) + 1 };
  return { index, rank: (high === 0 ? RANK_BITS : 32 - INDEX_BITS + trailingZeros(high)) + 1 };
}

/** The improved estimator of Otmar Ertl's "New cardinality estimation algorithms for HyperLogLog sketches". */
export function estimate(registers: Uint8Array): number {
  const histogram = new Int32Array(64);
  for (let index = 0; index < REGISTER_COUNT; index++) histogram[registers[index]]++;
  let sum = REGISTER_COUNT * tau(1 - histogram[RANK_BITS + 1] / REGISTER_COUNT);
  for (let rank = RANK_BITS; rank > 0; rank--) sum = (sum + histogram[rank]) / 2;
  sum += REGISTER_COUNT * sigma(histogram[0] / REGISTER_COUNT);
  return Math.round(REGISTER_COUNT ** 2 / (2 * Math.LN2) / sum);
}

/** The correction for empty registers: x + Σ x^(2^k) · 2^(k-1). */
function sigma(x: number): number {
  if (x === 1) return Infinity;
  let sum = x;
  for (let power = x * x, weight = 1; sum + power * weight !== sum; power *= power, weight *= 2) sum += power * weight;
  return sum;
}

/** The correction for full registers: (1 - x - Σ (1 - x^(2^-k))² · 2^-k) / 3. */
function tau(x: number): number {
  if (x === 0) return 0;
  let sum = 1 - x;
  for (let root = Math.sqrt(x), weight = 0.5; ; root = Math.sqrt(root), weight /= 2) {
    const next = sum - (1 - root) ** 2 * weight;
    if (next === sum) return sum / 3;
    sum = next;
  }
}
