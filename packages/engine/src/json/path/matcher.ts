import { err } from "../../protocol/errors.js";
import { fromByteString } from "../../text/bytes.js";
import { compileRegex, type Regex } from "./regex.js";

/** Compiling is not linear: folding the case of a wide range of characters takes milliseconds. */
const PATTERN_BYTES_MAX = 2048;
const EXPANDED_BYTES_MAX = 20_000;
/** RE2 refuses repeats that come to more. */
const REPEATS_MAX = 1000;

/** Matching may take this long, and longer for large documents. */
const MS_MIN = 1000;
const MS_PER_TEXT_BYTE = 0.0005;
/** RE2 at its slowest. It is mostly far quicker, so this only judges a match that is about to start and cannot be stopped. */
const INSTRUCTIONS_PER_MS = 64_000;

const TOO_LONG = err(
  `One command's regular expressions may have ${PATTERN_BYTES_MAX} bytes, and ${EXPANDED_BYTES_MAX} with their repeats written out`,
);
const TOO_SLOW = err("The regular expression takes too long for a document of this size");

/** Quoted text, an escape, a class, a repeat with its counts, or any other character. */
const TOKEN = /\\Q(.*?)(?:\\E|$)|\\[pPx]\{\w*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{(\d+)(?:,(\d*))?\}|./gs;

/** How many characters and classes a pattern has once its repeats are written out. */
function expandedLength(pattern: string): number {
  const groupStarts: number[] = [];
  let [length, lastItemLength] = [0, 0];
  for (const [token, quoted, least, most = ""] of pattern.matchAll(TOKEN)) {
    if (token === "(") {
      groupStarts.push(length);
    } else if (token === ")") {
      lastItemLength = length - (groupStarts.pop() ?? 0);
    } else if (least !== undefined) {
      const count = Math.min(Math.max(Number(least), Number(most), 1), REPEATS_MAX);
      length += lastItemLength * (count - 1);
      lastItemLength *= count;
    } else if (quoted !== "") {
      length += quoted?.length ?? 1;
      // These are no items of their own, so a repeat after one still applies to what came before.
      if (!"*+?".includes(token)) lastItemLength = 1;
    }
  }
  return length;
}

/** One command's regular expressions, within its limits. */
export class Matcher {
  private readonly compiled = new Map<string, Regex | undefined>();
  private patternBytes = 0;
  private expandedBytes = 0;
  private spentMs = 0;

  constructor(private readonly clock: { monotonicMs(): number }) {}

  /** `textBytes` is the size of the command's documents. As in RedisJSON, a pattern that is not valid matches nothing. */
  matches(pattern: string, text: string, isWhole: boolean, textBytes: number): boolean {
    const regex = this.compile(pattern);
    if (regex === undefined) return false;
    const worstMs = ((text.length + 1) * regex.programSize()) / INSTRUCTIONS_PER_MS;
    if (this.spentMs + worstMs > MS_MIN + MS_PER_TEXT_BYTE * textBytes) throw TOO_SLOW;
    const startMs = this.clock.monotonicMs();
    const isMatch = isWhole ? regex.testExact(fromByteString(text)) : regex.test(fromByteString(text));
    this.spentMs += this.clock.monotonicMs() - startMs;
    return isMatch;
  }

  private compile(pattern: string): Regex | undefined {
    if (this.compiled.has(pattern)) return this.compiled.get(pattern);
    this.patternBytes += pattern.length;
    if (this.patternBytes > PATTERN_BYTES_MAX) throw TOO_LONG;
    this.expandedBytes += expandedLength(pattern);
    if (this.expandedBytes > EXPANDED_BYTES_MAX) throw TOO_LONG;
    const regex = compileRegex(fromByteString(pattern));
    this.compiled.set(pattern, regex);
    return regex;
  }
}
