import { err } from "../../../base/protocol/errors.js";
import { Matcher, type Search } from "../regex/matcher.js";
import type { Likeness } from "../values/value.js";

/** A step is roughly one value visited. These limits allow several passes over every value of a document. */
const STEPS_MIN = 1_000_000;
const STEPS_PER_TEXT_BYTE = 4;

/** The memory that a step may keep: a match, and its part of the reply. */
const STEP_BYTES = 96;
const STEPS_PER_RESERVATION = 16_384;

const TOO_MUCH = err("The path takes too many steps for a document of this size");

/** Limits the work of one command's paths. Even a short path, like `$..*..*..*`, could otherwise run for hours. */
export class Effort implements Likeness {
  readonly mixesNumbers = true;
  private textBytes = 0;
  private steps = 0;
  private unreservedSteps = 0;
  private matcher: Matcher | undefined;

  /** `reserve` throws unless there is room for so many more bytes. */
  constructor(
    private readonly reserve: (bytes: number) => void,
    private readonly clock: { monotonicMs(): number },
  ) {}

  /** Raises the limit for a document whose text has this length. */
  allowFor(textBytes: number): void {
    this.textBytes += textBytes;
  }

  /** Throws once the steps are used up. */
  spend(steps: number): true {
    this.steps += steps;
    if (this.steps > STEPS_MIN + STEPS_PER_TEXT_BYTE * this.textBytes) throw TOO_MUCH;
    if (++this.unreservedSteps === STEPS_PER_RESERVATION) {
      this.unreservedSteps = 0;
      this.reserve(STEPS_PER_RESERVATION * STEP_BYTES);
    }
    return true;
  }

  matches(pattern: string, text: string, search: Search): boolean {
    this.matcher ??= new Matcher(this.clock);
    return this.matcher.matches(pattern, text, search, this.textBytes);
  }
}
