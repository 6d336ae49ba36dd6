/** Durations are counted in sixteenths of a microsecond, up to about two minutes. */
const UNITS_PER_MICRO = 16;
const UNITS_MAX = 2 ** 31 - 1;
/** Each power of two is split into 2^4 buckets, so a bucket's width is at most a sixteenth of its values. */
const SPLIT_BITS = 4;
const SPLITS = 1 << SPLIT_BITS;

function bucketOf(units: number): number {
  const shift = Math.max(0, 31 - SPLIT_BITS - Math.clz32(units));
  return (shift << SPLIT_BITS) + (units >> shift);
}

function upperMicrosOf(bucket: number): number {
  const shift = Math.max(0, (bucket >> SPLIT_BITS) - 1);
  return ((bucket - shift * SPLITS + 1) * 2 ** shift) / UNITS_PER_MICRO;
}

/** How long the calls of one command took. */
export class Histogram {
  private readonly counts = new Float64Array(bucketOf(UNITS_MAX) + 1);

  get total(): number {
    return this.counts.reduce((sum, count) => sum + count);
  }

  record(micros: number): void {
    this.counts[bucketOf(Math.min(micros * UNITS_PER_MICRO, UNITS_MAX) | 0)]++;
  }

  /** A duration that `percent` of the calls stayed under. */
  percentileMicros(percent: number): number {
    let left = Math.max(1, Math.ceil((this.total * percent) / 100));
    for (const [bucket, count] of this.counts.entries()) {
      left -= count;
      if (left <= 0) return upperMicrosOf(bucket);
    }
    return 0;
  }

  /** Maps powers of two of microseconds to how many calls were quicker. Powers that add no calls are left out. */
  cumulative(): Map<number, number> {
    const points = new Map<number, number>();
    let total = 0;
    for (const [bucket, count] of this.counts.entries()) {
      total += count;
      if (count > 0) points.set(2 ** Math.max(0, Math.ceil(Math.log2(upperMicrosOf(bucket)))), total);
    }
    return points;
  }
}
