import { STRING_BYTES_MAX } from "../../base/text/bytes.js";
import { failure } from "./errors.js";
import { DISTINCT_MAX } from "./limits.js";

/** A step takes some nanoseconds, so the clock is read about once a millisecond. */
const STEPS_PER_CHECK = 50_000;
const STEPS_AT_ONCE_MAX = 200_000_000;
const QUICKLY_FOUND_BYTES_MAX = 250;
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

  /** For work during which the clock cannot be read. It is refused if it could take much more than a second. */
  spendAtOnce(steps: number): void {
    if (steps > STEPS_AT_ONCE_MAX) throw failure("A pattern is too long for a text of this length");
    this.spend(steps);
  }

  /** Call this before looking for one text in another. V8 does that in linear time only if the first is short. */
  spendOnFinding(part: string, text: string): void {
    if (part.length <= QUICKLY_FOUND_BYTES_MAX) this.spend(16 + text.length);
    else this.spendAtOnce((part.length * text.length) / 4);
  }

  /** Call this before building a string of at most this length. */
  checkLength(bytes: number): void {
    if (bytes > STRING_BYTES_MAX) throw failure(`A text that a query builds may have ${STRING_BYTES_MAX} bytes`);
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
