import { clip } from "../../../base/protocol/errors.js";
import type { ReplyError } from "../../../base/protocol/reply.js";
import { failure } from "../errors.js";
import { NESTING_MAX, QUERY_BYTES_MAX } from "../limits.js";

const CONTEXT_BYTES = 128;
const WORDS = /[\w\x80-\xff]+/g;
const NEXT_WORD = /^[@$]?([\w\x80-\xff]+)/;

/** A backslash escapes only punctuation and blanks. */
export const unescaped = (text: string) => text.replace(/\\([^\da-zA-Z\x80-\xff])/g, "$1");

/** Reads a query or an expression from left to right. Every regular expression that it is given must be sticky. */
export class Scanner {
  at = 0;
  /** The length of the text, with the parameters that have been read filled in. */
  filledBytes = 0;
  private depth = 0;

  /** `ignored` matches what may stand between two tokens. */
  constructor(
    readonly text: string,
    private readonly ignored: RegExp,
  ) {
    this.grow(text.length);
  }

  get isAtEnd(): boolean {
    return this.peek() === undefined;
  }

  /** The first character of the next token. */
  peek(): string | undefined {
    this.takeAdjacent(this.ignored);
    return this.text[this.at];
  }

  sees(token: RegExp): boolean {
    this.peek();
    token.lastIndex = this.at;
    return token.test(this.text);
  }

  /** Takes the next token if it matches. */
  take(token: RegExp): string | undefined {
    this.peek();
    return this.takeAdjacent(token);
  }

  /** Like `take`, but skips nothing first. */
  takeAdjacent(token: RegExp): string | undefined {
    token.lastIndex = this.at;
    if (!token.test(this.text)) return undefined;
    const start = this.at;
    this.at = token.lastIndex;
    return this.text.slice(start, this.at);
  }

  require(token: RegExp): string {
    const found = this.take(token);
    if (found === undefined) throw this.error();
    return found;
  }

  accept(symbol: string): boolean {
    this.peek();
    const isThere = this.text.startsWith(symbol, this.at);
    if (isThere) this.at += symbol.length;
    return isThere;
  }

  expect(symbol: string): void {
    if (!this.accept(symbol)) throw this.error();
  }

  /** Returns the value of a parameter that has just been read. */
  fillIn(name: string, parameters: ReadonlyMap<string, string> | undefined): string {
    const value = parameters?.get(name);
    if (value === undefined) throw failure(`No such parameter \`${clip(name)}\``);
    this.grow(value.length);
    return value;
  }

  /** Runs a part of the parser that can come to call itself. */
  nested<Result>(parse: () => Result): Result {
    if (++this.depth > NESTING_MAX) throw failure(`A query or expression may nest ${NESTING_MAX} levels deep`);
    const result = parse();
    this.depth--;
    return result;
  }

  /** Like Redis, it names the word at the fault or else the word before, and at the very end points at the last token. */
  error(problem = "Syntax error", at = this.at, near?: string): ReplyError {
    const before = this.text.slice(Math.max(at - CONTEXT_BYTES, 0), at).trimEnd();
    const lastWord = before.match(WORDS)?.at(-1) ?? "";
    const ownWord = NEXT_WORD.exec(this.text.slice(at, at + CONTEXT_BYTES))?.[1];
    const lastTokenAt = this.text.trimEnd().length - (before.endsWith(lastWord) ? lastWord.length : 1);
    const offset = at < this.text.length ? at : lastTokenAt;
    return failure(`${problem} at offset ${offset} near ${clip(near ?? ownWord ?? lastWord)}`);
  }

  private grow(bytes: number): void {
    this.filledBytes += bytes;
    if (this.filledBytes > QUERY_BYTES_MAX) throw failure(`A query or expression may have ${QUERY_BYTES_MAX} bytes`);
  }
}
