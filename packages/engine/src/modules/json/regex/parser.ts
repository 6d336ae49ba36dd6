// RedisJSON's patterns have the syntax of Rust's regex crate. It looks like RE2's, but its `\w`, `\d`, `\s` and `\b`
// know Unicode, and it has other escapes, more flags and operators in classes.
import { ClassParser } from "./class-parser.js";
import { Scanner } from "./scanner.js";
import type { Anchor, Boundary, Tree } from "./tree.js";

/** RE2 refuses a higher count in a repeat. */
export const REPEATS_MAX = 1000;

const FLAGS = /\?([imsxuUR]*)(?:-([imsxuUR]+))?([:)])/y;
const GROUP_NAME = /\?P?<[\p{Alphabetic}_][\p{Alphabetic}\p{N}_.[\]]*>/uy;
const COUNTS = /\{\s*(\d+)\s*(?:(,)\s*(\d*)\s*)?\}/y;
const BOUNDARY = /\\b\{(start|end|start-half|end-half)\}|\\[bB<>]/y;
const SHORT_BOUNDARIES: Readonly<Record<string, Boundary>> = {
  "\\b": "edge",
  "\\B": "noEdge",
  "\\<": "start",
  "\\>": "end",
};

class RegexParser {
  private readonly scanner: Scanner;
  private readonly classes: ClassParser;

  constructor(pattern: string, checkTime: () => void) {
    this.scanner = new Scanner(pattern);
    this.classes = new ClassParser(this.scanner, checkTime);
  }

  whole(): Tree {
    const tree = this.choice();
    if (!this.scanner.sees(/$/y)) throw this.scanner.fault("a parenthesis closes no group");
    return tree;
  }

  private choice(): Tree {
    const items = [this.sequence()];
    while (this.scanner.take(/\|/y)) items.push(this.sequence());
    return items.length === 1 ? items[0] : { kind: "choice", items };
  }

  private sequence(): Tree {
    const { scanner } = this;
    const items: Tree[] = [];
    for (scanner.skipBlanks(); !scanner.sees(/[|)]|$/y); scanner.skipBlanks()) {
      const item = scanner.take(/\(/y) ? this.group() : this.leaf();
      if (item !== undefined) items.push(this.repeated(item));
    }
    return { kind: "sequence", items };
  }

  /** Parses a group after its `(`. Undefined if it only sets flags, which last until the enclosing group ends. */
  private group(): Tree | undefined {
    const { scanner } = this;
    const [, on = "", off = "", ending] = scanner.accept(FLAGS) ?? [];
    const letters = on + off;
    if (new Set(letters).size < letters.length || (letters === "" && ending === ")"))
      throw scanner.fault("flags are missing or repeated");
    const flags = [...new Set(scanner.flags + on)].filter((flag) => !off.includes(flag)).join("");
    if (ending === ")") {
      scanner.flags = flags;
      return undefined;
    }
    if (ending === undefined && !scanner.take(GROUP_NAME) && scanner.sees(/\?/y))
      throw scanner.fault(scanner.sees(/\?<?[=!]/y) ? "there is no look-around" : "a group's kind is not known");
    return scanner.nested(() => {
      scanner.flags = flags;
      const tree = this.choice();
      if (!scanner.take(/\)/y)) throw scanner.fault("a group is not closed");
      return tree;
    });
  }

  private leaf(): Tree {
    const { scanner } = this;
    if (scanner.sees(/[*+?{]/y)) throw scanner.fault("there is nothing to repeat");
    const anchor = scanner.take(/[$^]|\\[Az]/y);
    if (anchor !== undefined) return { kind: "anchor", anchor: this.anchor(anchor[0]) };
    const [mark, name] = scanner.take(BOUNDARY) ?? [];
    if (mark === undefined) return { kind: "character", set: this.classes.parse() };
    return { kind: "boundary", boundary: SHORT_BOUNDARIES[mark] ?? name, isUnicode: scanner.has("u") };
  }

  private anchor(mark: string): Anchor {
    const { scanner } = this;
    const isStart = mark === "^" || mark === "\\A";
    if (mark.startsWith("\\") || !scanner.has("m")) return isStart ? "textStart" : "textEnd";
    // RE2's lines end only at a line feed.
    if (scanner.has("R")) throw scanner.fault("^ and $ are not supported under the flags m and R together");
    return isStart ? "lineStart" : "lineEnd";
  }

  /** Wraps an item in any repeats that follow it. */
  private repeated(item: Tree): Tree {
    const { scanner } = this;
    const [mark] = scanner.accept(/[*+?]|(?=\{)/y) ?? [];
    if (mark === undefined) return item;
    const [least, most] = mark === "" ? this.counts() : [mark === "+" ? 1 : 0, mark === "?" ? 1 : undefined];
    // A question mark only makes the repeat lazy.
    if (mark === "") scanner.skipBlanks();
    scanner.take(/\?/y);
    return scanner.nested(() => this.repeated({ kind: "repeat", item, least, most }));
  }

  private counts(): [least: number, most: number | undefined] {
    const [, leastText, comma, mostText] = this.scanner.take(COUNTS) ?? [];
    const least = Number(leastText);
    const most = comma === undefined ? least : mostText === "" ? undefined : Number(mostText);
    if (!(least <= (most ?? least))) throw this.scanner.fault("a repeat must be {n}, {n,} or {n,m}, with n at most m");
    if ((most ?? least) > REPEATS_MAX) throw this.scanner.fault(`a repeat may count to ${REPEATS_MAX}`);
    return [least, most];
  }
}

/** Throws a ReplyError if the pattern is not valid, or cannot be honoured. `checkTime` can stop it by throwing. */
export const parseRegex = (pattern: string, checkTime: () => void): Tree => new RegexParser(pattern, checkTime).whole();
