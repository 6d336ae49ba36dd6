import { performance } from "node:perf_hooks";
import type { Clock } from "@onelane/engine/host";

/** Larger than the millisecond by which the two clocks can seem to differ when they do not. */
const DRIFT_MS_MAX = 2;

/** The system's time, derived from the monotonic clock so that a request needs one reading and not two. */
export class ServerClock implements Clock {
  private originMs = performance.timeOrigin;

  /** `offsetMs` is how far a test has moved the clock ahead. */
  constructor(public offsetMs: number) {
    this.synchronize();
  }

  monotonicMs(): number {
    return performance.now();
  }

  unixMs(monotonicMs: number): number {
    return this.originMs + this.offsetMs + monotonicMs;
  }

  /** Follows the system's clock when that has been set, or the machine has slept. */
  synchronize(): void {
    const originMs = Date.now() - performance.now();
    if (Math.abs(originMs - this.originMs) > DRIFT_MS_MAX) this.originMs = originMs;
  }
}
