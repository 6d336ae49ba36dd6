import type { Doorbell } from "./doorbell.js";

export const FEW_CLIENTS = 8;
/** Spinning starts after this many waits in a row that each followed only a few clients. */
const STREAK_MIN = 32;
/** Early spins fail until the system has moved the two threads to different cores, so it takes many to give up. */
const FAILED_SPINS_MAX = 64;
const WAITS_BEFORE_RETRY = 1024;
const WAITS_AFTER_HEAVY_WORK = 4;

/**
 * Blocks on a doorbell, and spins first while a few clients keep the server busy. Those wait out every wake-up, and
 * leave a core free. With many clients, spinning takes time that the other threads need. If either the engine or the
 * I/O thread did not spin, GET with one client ran at about 0.6 of its speed.
 */
export class AdaptiveWait {
  /** The owner counts the clients that it serves between waits here. */
  served = 0;

  private waitsUntilFew = STREAK_MIN;
  private waitsUntilSpinning = 0;
  private failedSpins = 0;

  constructor(
    private readonly doorbell: Doorbell,
    private readonly spinMs: number,
  ) {}

  /** Whether the thread has been serving only a few clients at a time. */
  get servesFew(): boolean {
    return this.waitsUntilFew === 0 && this.served <= FEW_CLIENTS;
  }

  /** Stops the spinning for a while. A long value keeps the client or the persister busy, and they need the core. */
  noteHeavyWork(): void {
    this.waitsUntilSpinning = Math.max(this.waitsUntilSpinning, WAITS_AFTER_HEAVY_WORK);
  }

  /** False if the time ran out. */
  wait(timeoutMs: number): boolean {
    this.waitsUntilFew = this.served > FEW_CLIENTS ? STREAK_MIN : Math.max(this.waitsUntilFew - 1, 0);
    this.served = 0;
    if (this.waitsUntilSpinning > 0) this.waitsUntilSpinning--;
    else if (this.servesFew && this.spin(timeoutMs)) return true;
    return this.doorbell.waitSync(timeoutMs);
  }

  private spin(timeoutMs: number): boolean {
    const hasRung = this.doorbell.spin(Math.min(this.spinMs, timeoutMs));
    this.failedSpins = hasRung ? 0 : (this.failedSpins + 1) % FAILED_SPINS_MAX;
    if (!hasRung && this.failedSpins === 0) this.waitsUntilSpinning = WAITS_BEFORE_RETRY;
    return hasRung;
  }
}
