import { err } from "../../../base/protocol/errors.js";
import { fromByteString } from "../../../base/text/bytes.js";
import { parseRegex } from "./parser.js";
import { compileRe2, type Program } from "./re2.js";
import { type Regex, translate } from "./translation.js";
import { expandedLength, rangeCount, type Tree } from "./tree.js";

/** RE2 cannot be interrupted while it compiles, so the size of patterns is limited. */
const PATTERN_BYTES_MAX = 2048;
const EXPANDED_BYTES_MAX = 20_000;
const RANGES_MAX = 100_000;

/** Compiling and matching may take this long, and longer for large documents. */
const MS_MIN = 1000;
const MS_PER_TEXT_BYTE = 0.0005;
/** RE2's speed at its slowest. A match cannot be interrupted, so its worst case is estimated before it starts. */
const INSTRUCTIONS_PER_MS = 64_000;

const TOO_LONG = err(
  `One command's regular expressions may have ${PATTERN_BYTES_MAX} bytes, and ${EXPANDED_BYTES_MAX} with their repeats written out`,
);
const TOO_MANY_RANGES = err(`The classes in one command's regular expressions may have ${RANGES_MAX} ranges`);
const TOO_SLOW = err("The regular expression takes too long for a document of this size");

export interface Search {
  /** RedisJSON uses Rust's syntax. Only logs written by release 0.2.0 use RE2's. */
  readonly syntax: "rust" | "re2";
  /** Whether the pattern must match all of the text. */
  readonly isWhole: boolean;
}

const NO_MATCH: Program = { programSize: () => 0, test: () => false };

const anchored = (tree: Tree): Tree => ({
  kind: "sequence",
  items: [{ kind: "anchor", anchor: "textStart" }, tree, { kind: "anchor", anchor: "textEnd" }],
});

/** One command's regular expressions, within its limits. */
export class Matcher {
  private readonly compiled = new Map<Search, Map<string, Regex>>();
  private patternBytes = 0;
  private expandedBytes = 0;
  private ranges = 0;
  private spentMs = 0;

  constructor(private readonly clock: { monotonicMs(): number }) {}

  /** `textBytes` is the size of the command's documents. */
  matches(pattern: string, bytes: string, search: Search, textBytes: number): boolean {
    const startMs = this.clock.monotonicMs();
    const checkTime = (comingMs = 0) => {
      const totalMs = this.spentMs + this.clock.monotonicMs() - startMs + comingMs;
      if (totalMs > MS_MIN + MS_PER_TEXT_BYTE * textBytes) throw TOO_SLOW;
    };
    const text = fromByteString(bytes);
    const program = this.regexFor(pattern, search, checkTime)(text);
    checkTime(((bytes.length + 1) * program.programSize()) / INSTRUCTIONS_PER_MS);
    const isMatch = program.test(text);
    this.spentMs += this.clock.monotonicMs() - startMs;
    return isMatch;
  }

  private regexFor(pattern: string, search: Search, checkTime: () => void): Regex {
    const known = this.compiled.get(search) ?? new Map<string, Regex>();
    let regex = known.get(pattern);
    if (regex === undefined) {
      regex = this.compile(pattern, search, checkTime);
      this.compiled.set(search, known.set(pattern, regex));
    }
    return regex;
  }

  private compile(pattern: string, { syntax, isWhole }: Search, checkTime: () => void): Regex {
    if (syntax === "re2") {
      // The pattern passed the limits when it was logged. In release 0.2.0, an invalid one matched nothing.
      const program = compileRe2(fromByteString(pattern), { isWhole }) ?? NO_MATCH;
      return () => program;
    }
    this.patternBytes += pattern.length;
    if (this.patternBytes > PATTERN_BYTES_MAX) throw TOO_LONG;
    const tree = parseRegex(fromByteString(pattern), checkTime);
    this.expandedBytes += expandedLength(tree);
    if (this.expandedBytes > EXPANDED_BYTES_MAX) throw TOO_LONG;
    this.ranges += rangeCount(tree);
    if (this.ranges > RANGES_MAX) throw TOO_MANY_RANGES;
    return translate(isWhole ? anchored(tree) : tree);
  }
}
