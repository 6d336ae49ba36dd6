import { err } from "../../../base/protocol/errors.js";
import type { ReplyError } from "../../../base/protocol/reply.js";

/** Parsing recurses for each level of nesting. Rust has the same limit. */
const NESTING_MAX = 250;

const BLANKS_AND_COMMENTS = /(?:\p{White_Space}|#[^\n]*)*/uy;
const ANY_CHARACTER = /./suy;

export const unusable = (reason: string) => err(`The regular expression cannot be used: ${reason}`);

/** A place in a pattern, and the flags that apply there. */
export class Scanner {
  /** The letters of the flags that are on. */
  flags = "u";
  private at = 0;
  private depth = 0;

  constructor(private readonly pattern: string) {}

  has(flag: string): boolean {
    return this.flags.includes(flag);
  }

  /** Whether a sticky expression matches here. */
  sees(token: RegExp): boolean {
    token.lastIndex = this.at;
    return token.test(this.pattern);
  }

  /** Moves past what a sticky expression matches here, if it does. */
  take(token: RegExp): RegExpExecArray | undefined {
    token.lastIndex = this.at;
    const match = token.exec(this.pattern) ?? undefined;
    this.at += match?.[0].length ?? 0;
    return match;
  }

  /** Like `take`, after skipping the blanks and comments that the flag `x` allows. */
  accept(token: RegExp): RegExpExecArray | undefined {
    this.skipBlanks();
    return this.take(token);
  }

  skipBlanks(): void {
    if (this.has("x")) this.take(BLANKS_AND_COMMENTS);
  }

  character(): string {
    const match = this.take(ANY_CHARACTER);
    if (match === undefined) throw this.fault("it ends too early");
    return match[0];
  }

  /** Parses a group or a class. A change of flags inside it ends with it. */
  nested<Result>(parse: () => Result): Result {
    if (++this.depth > NESTING_MAX) throw this.fault(`it nests more than ${NESTING_MAX} deep`);
    const { flags } = this;
    const result = parse();
    this.flags = flags;
    this.depth--;
    return result;
  }

  fault(reason: string): ReplyError {
    return unusable(`${reason}, at position ${this.at}`);
  }
}
