const TICK_MS = 100;
const MINUTE_MS = 60_000;
const COUNTER_NEW = 5;
const COUNTER_MAX = 255;
const MINUTES_MASK = 0xffff;

/**
 * Reads and renews the 32-bit stamp that each key carries for eviction and OBJECT. A stamp is the time of last use.
 * Under an LFU policy its low byte is Redis's logarithmic count of uses, and the bits above are the minute of last use.
 */
export class AccessClock {
  countsFrequency = false;
  logFactor = 10;
  decayMinutes = 1;

  constructor(
    private readonly time: { readonly nowMs: number },
    private readonly random: () => number,
  ) {}

  fresh(): number {
    return this.countsFrequency ? this.withFrequency(COUNTER_NEW) : this.withIdleMs(0);
  }

  touched(stamp: number): number {
    return this.countsFrequency ? this.counted(stamp) : this.withIdleMs(0);
  }

  withIdleMs(idleMs: number): number {
    return ((this.time.nowMs - idleMs) / TICK_MS) | 0;
  }

  idleMs(stamp: number): number {
    return Math.max((this.withIdleMs(0) - stamp) | 0, 0) * TICK_MS;
  }

  withFrequency(count: number): number {
    return (((this.time.nowMs / MINUTE_MS) & MINUTES_MASK) << 8) | count;
  }

  frequency(stamp: number): number {
    const idleMinutes = (Math.floor(this.time.nowMs / MINUTE_MS) - (stamp >> 8)) & MINUTES_MASK;
    const decay = this.decayMinutes === 0 ? 0 : Math.floor(idleMinutes / this.decayMinutes);
    return Math.max((stamp & COUNTER_MAX) - decay, 0);
  }

  private counted(stamp: number): number {
    const count = this.frequency(stamp);
    const odds = Math.max(count - COUNTER_NEW, 0) * this.logFactor + 1;
    return this.withFrequency(count < COUNTER_MAX && this.random() * odds < 1 ? count + 1 : count);
  }
}
