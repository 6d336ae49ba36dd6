// Turns a pattern into a row of items. A Lua pattern has no alternatives or groups that repeat, so a row is all it takes.
import { reserve, spend } from "../../runtime/budget.js";
import { ANY_BYTE, type ByteSet, bracketedSet, escapedClass, onlyByte } from "./classes.js";

export enum Kind {
  One,
  Optional,
  Longest,
  Shortest,
  /** Records the position in a capture's bound. */
  Mark,
  Backreference,
  Balanced,
  Frontier,
  End,
  /** Lua reports a malformed pattern only if matching gets that far. */
  Fault,
}

export const isRepeat = (kind: Kind): boolean =>
  kind === Kind.Longest || kind === Kind.Shortest || kind === Kind.Optional;

export interface Item {
  readonly kind: Kind;
  readonly set: ByteSet;
  /** For a Mark, which bound; for a Backreference, which capture. */
  readonly index: number;
  /** For Balanced, the two delimiters; for a Fault, the message. */
  readonly text: string;
  /** The bytes that can come next in a match, if that is known. The subject may always end instead. */
  following: ByteSet | undefined;
}

export type Capture = "text" | "position" | "unfinished";

const CAPTURES_MAX = 32;
const BYTES_PER_ITEM = 80;
const BYTES_PER_SET = 512;
const STEPS_PER_SET_BYTE = 64;
const REPEATS = new Map([
  ["?", Kind.Optional],
  ["*", Kind.Longest],
  ["+", Kind.Longest],
  ["-", Kind.Shortest],
]);

const NO_BYTES: ByteSet = new Uint8Array(256);

/** The bytes that the pattern from this item on can start with. */
function openingOf({ kind, set, following }: Item): ByteSet | undefined {
  if (kind === Kind.One) return set;
  if (kind === Kind.Mark) return following;
  if (kind === Kind.End) return NO_BYTES;
  if (!isRepeat(kind) || following === undefined) return undefined;
  reserve(BYTES_PER_SET);
  return set.map((member, code) => member | following[code]);
}

export class PatternParser {
  readonly items: Item[] = [];
  readonly captures: Capture[] = [];
  /** The bytes that a match can start with, if that is known. */
  readonly opening: ByteSet | undefined;
  private at = 0;

  constructor(private readonly source: string) {
    while (this.at < source.length) this.parseItem();
    for (let at = this.items.length - 1; at >= 0; at--) {
      this.items[at].following = this.opening;
      this.opening = openingOf(this.items[at]);
    }
  }

  private add(kind: Kind, { set = ANY_BYTE, index = 0, text = "" }: Partial<Item> = {}): void {
    reserve(BYTES_PER_ITEM);
    this.items.push({ kind, set, index, text, following: undefined });
  }

  private fail(text: string): undefined {
    this.add(Kind.Fault, { text });
    this.at = this.source.length;
  }

  private parseItem(): void {
    const { source } = this;
    const first = source[this.at++];
    if (first === "(") this.openCapture();
    else if (first === ")") this.closeCapture();
    else if (first === "$" && this.at === source.length) this.add(Kind.End);
    else if (first === "%" && /[bf\d]/.test(source.charAt(this.at))) this.parseSpecial(source[this.at++]);
    else this.parseRepeat(this.parseSet(first));
  }

  private openCapture(): void {
    if (this.captures.length === CAPTURES_MAX) {
      this.fail("too many captures");
      return;
    }
    const isPosition = this.source[this.at] === ")";
    if (isPosition) this.at++;
    this.add(Kind.Mark, { index: 2 * this.captures.length });
    this.captures.push(isPosition ? "position" : "unfinished");
  }

  private closeCapture(): void {
    const capture = this.captures.lastIndexOf("unfinished");
    if (capture < 0) {
      this.fail("invalid pattern capture");
      return;
    }
    this.captures[capture] = "text";
    this.add(Kind.Mark, { index: 2 * capture + 1 });
  }

  private parseSpecial(letter: string): void {
    if (letter === "b") {
      const text = this.source.slice(this.at, this.at + 2);
      this.at += 2;
      if (text.length < 2) this.fail("unbalanced pattern");
      else this.add(Kind.Balanced, { text });
    } else if (letter === "f") {
      const set =
        this.source[this.at++] === "[" ? this.parseBrackets() : this.fail("missing '[' after '%f' in pattern");
      if (set) this.add(Kind.Frontier, { set });
    } else {
      const index = Number(letter) - 1;
      if ((this.captures[index] ?? "unfinished") === "unfinished") this.fail("invalid capture index");
      else this.add(Kind.Backreference, { index });
    }
  }

  private parseSet(first: string): ByteSet | undefined {
    if (first === ".") return ANY_BYTE;
    if (first === "[") return this.parseBrackets();
    if (first !== "%") return onlyByte(first);
    if (this.at === this.source.length) return this.fail("malformed pattern (ends with '%')");
    return escapedClass(this.source[this.at++]);
  }

  private parseBrackets(): ByteSet | undefined {
    const { source, at: start } = this;
    let end = source[start] === "^" ? start + 1 : start;
    // The first member may be a "]".
    do end += source[end] === "%" ? 2 : 1;
    while (end < source.length && source[end] !== "]");
    if (end >= source.length) return this.fail("malformed pattern (missing ']')");
    this.at = end + 1;
    spend((end - start) * STEPS_PER_SET_BYTE);
    return bracketedSet(source.slice(start, end));
  }

  private parseRepeat(set: ByteSet | undefined): void {
    if (!set) return;
    const mark = this.source.charAt(this.at);
    const repeat = REPEATS.get(mark);
    if (repeat === undefined || mark === "+") this.add(Kind.One, { set });
    if (repeat === undefined) return;
    this.add(repeat, { set });
    this.at++;
  }
}
