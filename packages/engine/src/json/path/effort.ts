import { err } from "../../protocol/errors.js";
import { fromByteString } from "../../text/bytes.js";
import type { Likeness } from "../value.js";
import { compileRegex, type Regex } from "./regex.js";

/** A step is about one value looked at. These leave room for several passes over every value of a document. */
const STEPS_MIN = 1_000_000;
const STEPS_PER_TEXT_BYTE = 4;

/** A step may keep a match. */
const STEP_BYTES = 64;
const STEPS_PER_RESERVATION = 16_384;

/** Compiling is not linear: folding the case of a wide range of characters takes milliseconds. */
const PATTERN_BYTES_MAX = 2048;
/** RE2 at its slowest does about this many instructions in the time of a step. */
const INSTRUCTIONS_PER_STEP = 8;

const TOO_MUCH = err("The path takes too many steps for a document of this size");
const PATTERN_TOO_LONG = err(`One command's regular expressions may have ${PATTERN_BYTES_MAX} bytes in all`);

/** The work that one command's paths may do. A short path, such as `$..*..*..*`, could otherwise hold the lane for hours. */
export class Effort implements Likeness {
  readonly mixesNumbers = true;
  private stepsLeft = STEPS_MIN;
  private unreservedSteps = 0;
  private patternBytes = 0;
  private patterns: Map<string, Regex | undefined> | undefined;

  /** `reserve` throws unless there is room for so many more bytes. */
  constructor(private readonly reserve: (bytes: number) => void) {}

  /** Adds the share of a document whose text has this length. */
  allowFor(textBytes: number): void {
    this.stepsLeft += STEPS_PER_TEXT_BYTE * textBytes;
  }

  /** Throws once the steps are used up. */
  spend(steps: number): true {
    this.stepsLeft -= steps;
    if (this.stepsLeft < 0) throw TOO_MUCH;
    if (++this.unreservedSteps === STEPS_PER_RESERVATION) {
      this.unreservedSteps = 0;
      this.reserve(STEPS_PER_RESERVATION * STEP_BYTES);
    }
    return true;
  }

  /** As in RedisJSON, a pattern that is not valid matches nothing. */
  matches(pattern: string, text: string, isWhole: boolean): boolean {
    const regex = this.compile(pattern);
    if (regex === undefined) return false;
    this.spend(((text.length + 1) * regex.programSize()) / INSTRUCTIONS_PER_STEP);
    return isWhole ? regex.testExact(fromByteString(text)) : regex.test(fromByteString(text));
  }

  private compile(pattern: string): Regex | undefined {
    this.patterns ??= new Map();
    if (this.patterns.has(pattern)) return this.patterns.get(pattern);
    this.patternBytes += pattern.length;
    if (this.patternBytes > PATTERN_BYTES_MAX) throw PATTERN_TOO_LONG;
    const regex = compileRegex(fromByteString(pattern));
    this.spend(regex?.programSize() ?? 0);
    this.patterns.set(pattern, regex);
    return regex;
  }
}
