import { failure } from "./errors.js";
import { DISTINCT_MAX } from "./limits.js";

/** A step takes some nanoseconds, so the clock is read about once a millisecond. */
const STEPS_PER_CHECK = 50_000;
const BYTES_PER_RESERVATION = 1024 * 1024;

const TIMED_OUT = failure("Timeout limit was reached");

interface Resources {
  readonly clock: { monotonicMs(): number };
  /** Throws unless there is room for so many more bytes. */
  reserve(bytes: number): void;
}

/** Limits the time and memory of one query. It throws when either runs out, so a query never gives part of its answer. */
export class Budget {
  private readonly deadlineMs: number;
  private uncheckedSteps = 0;
  private unreservedBytes = 0;

  constructor(
    readonly resources: Resources,
    limitMs: number,
  ) {
    this.deadlineMs = resources.clock.monotonicMs() + limitMs;
  }

  spend(steps: number): void {
    this.uncheckedSteps += steps;
    if (this.uncheckedSteps < STEPS_PER_CHECK) return;
    this.uncheckedSteps = 0;
    if (this.resources.clock.monotonicMs() > this.deadlineMs) throw TIMED_OUT;
  }

  /** Call this before adding to a Map that has so many entries. */
  checkCount(size: number): void {
    if (size === DISTINCT_MAX) throw failure(`A query may hold ${DISTINCT_MAX} groups or distinct values`);
  }

  /** Call this before building something that the query keeps. */
  allocate(bytes: number): void {
    this.spend(bytes >> 4);
    this.unreservedBytes += bytes;
    if (this.unreservedBytes < BYTES_PER_RESERVATION) return;
    this.resources.reserve(this.unreservedBytes + BYTES_PER_RESERVATION);
    this.unreservedBytes = 0;
  }
}
