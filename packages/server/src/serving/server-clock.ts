import { performance } from "node:perf_hooks";
import type { Clock } from "@onelane/engine/border";
import { REAL_CLOCK } from "../channel/messages.js";

/** `Date.now` is in whole milliseconds, so a smaller difference between the two clocks may be only rounding. */
const DRIFT_MS_MAX = 2;

/** The system's time, derived from the monotonic clock so that a request needs one reading and not two. */
export class ServerClock implements Clock {
  private originMs = performance.timeOrigin;

  constructor(public shift = REAL_CLOCK) {
    this.synchronize();
  }

  monotonicMs(): number {
    return performance.now();
  }

  unixMs(monotonicMs: number): number {
    const { isHeld, ms } = this.shift;
    return isHeld ? ms : this.originMs + ms + monotonicMs;
  }

  /** How long to wait for a Unix time to come. */
  msUntil(unixMs: number): number {
    const leftMs = Math.max(unixMs - this.unixMs(this.monotonicMs()), 0);
    return leftMs > 0 && this.shift.isHeld ? Infinity : leftMs;
  }

  /** Follows the system's clock when that has been set, or the machine has slept. */
  synchronize(): void {
    const originMs = Date.now() - performance.now();
    if (Math.abs(originMs - this.originMs) > DRIFT_MS_MAX) this.originMs = originMs;
  }
}
