// Cuts Lua 5.1 into tokens for fengari's parser. Runs of characters are left to regular expressions and `indexOf`, which
// are quick from their first use, while a loop over the bytes is slow until V8 has optimised it.
import { isDigit, parseNumber } from "../numbers/parse.js";

/** A keyword or a longer symbol as it is written, "<name>", "<number>", "<string>", "<eof>", or one character's code. */
export type Token = string | number;

/** Its message reads like ":1: unexpected symbol near '+'", and follows the name of the chunk. */
export class SourceError extends Error {}

const KEYWORDS =
  "and break do else elseif end false for function if in local nil not or repeat return then true until while";
/** Each maps to itself, so that all its tokens are one string, which is quicker to compare. */
const RESERVED = new Map([...KEYWORDS.split(" "), "==", "~=", "<=", ">=", "..", "..."].map((word) => [word, word]));

const NAME = /\w*/y;
/** Lua takes whatever might belong to a numeral, and then sees whether it is one. */
const NUMERAL = /[\d.]*(?:e[-+]?)?\w*/iy;
const DOTS = /\.{1,3}/y;
const BLANKS = /[ \t\v\f]*/y;
const REST_OF_LINE = /[^\r\n]*/y;
const LEVEL = /=*/y;
const IN_DOUBLE_QUOTES = /[^"\\\r\n]*/y;
const IN_SINGLE_QUOTES = /[^'\\\r\n]*/y;
const DECIMAL_ESCAPE = /\d{1,3}/y;
const LINE_END = /\r\n?|\n\r?/y;
const LF = 10;
const CR = 13;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** What a token's first character says about it. A symbol is a whole token by itself. */
enum Kind {
  Letter,
  Blank,
  LineEnd,
  Symbol,
}
const KIND_PATTERNS = [/[a-z_]/i, /[ \t\v\f]/, /[\r\n]/, /[^-"'[.\d=~<>]/];
const KINDS = Array.from({ length: 128 }, (_, code) =>
  KIND_PATTERNS.findIndex((pattern) => pattern.test(String.fromCharCode(code))),
);

export class Lexer {
  line = 1;
  /** What the last name, number or string stands for. */
  value: string | number = "";

  private at = 0;
  /** The last name, number or string as messages show it. */
  private text = "";
  private scratch: Buffer | undefined;

  constructor(private readonly source: string) {}

  next(): Token {
    const { source } = this;
    for (;;) {
      const code = source.charCodeAt(this.at);
      const kind = KINDS[code];
      if (kind === Kind.Letter) return this.name();
      if (kind === Kind.Symbol) {
        this.at++;
        return code;
      }
      if (kind === Kind.Blank) this.skip(BLANKS);
      else if (kind === Kind.LineEnd) this.endLine();
      else if (source.startsWith("--", this.at)) this.comment();
      else return this.other(source.charAt(this.at));
    }
  }

  /** How messages show a token. */
  show(token: Token): string {
    if (typeof token === "string") return `'${token}'`;
    return token < 32 || token === 127 ? `'char(${token})'` : `'${String.fromCharCode(token)}'`;
  }

  /** `near` is the token to blame, or 0 for none. Like C, a message ends a token's text at a zero byte. */
  fail(message: string, near: Token): never {
    const hasText = near === "<name>" || near === "<number>" || near === "<string>";
    const shown = hasText ? `'${this.text.split("\0", 1)[0]}'` : this.show(near);
    throw new SourceError(`:${this.line}: ${message}${near === 0 ? "" : ` near ${shown}`}`);
  }

  /** The pattern must match here. */
  private skip(pattern: RegExp): void {
    pattern.lastIndex = this.at;
    pattern.test(this.source);
    this.at = pattern.lastIndex;
  }

  private take(pattern: RegExp): string {
    const start = this.at;
    this.skip(pattern);
    return this.source.slice(start, this.at);
  }

  private endLine(): void {
    this.skip(LINE_END);
    this.line++;
  }

  private name(): Token {
    this.value = this.text = this.take(NAME);
    return RESERVED.get(this.text) ?? "<name>";
  }

  private other(char: string): Token {
    const { source, at } = this;
    if (char === "") return "<eof>";
    if (char === '"' || char === "'") return this.quotedString(char);
    if (char === "[") return this.bracket();
    if (isDigit(source.charCodeAt(char === "." ? at + 1 : at))) return this.numeral();
    if (char === ".") return RESERVED.get(this.take(DOTS)) ?? char.charCodeAt(0);
    const comparison = source.charAt(at + 1) === "=" ? RESERVED.get(`${char}=`) : undefined;
    this.at += comparison === undefined ? 1 : 2;
    return comparison ?? char.charCodeAt(0);
  }

  private numeral(): Token {
    this.text = this.take(NUMERAL);
    this.value = parseNumber(this.text) ?? this.fail("malformed number", "<number>");
    return "<number>";
  }

  private quotedString(quote: string): Token {
    this.at++;
    const plain = this.take(quote === '"' ? IN_DOUBLE_QUOTES : IN_SINGLE_QUOTES);
    this.value = this.source.charAt(this.at) === quote ? plain : this.unescaped(quote, plain);
    this.text = quote + this.value + quote;
    this.at++;
    return "<string>";
  }

  /** Reads on from the `plain` start of a string to its closing quote. */
  private unescaped(quote: string, plain: string): string {
    const { source, bytes } = this;
    let length = bytes.write(plain, "latin1");
    const fail = (message: string, near: Token) => {
      this.text = quote + bytes.toString("latin1", 0, length);
      return this.fail(message, near);
    };
    for (let char = source.charAt(this.at); char !== quote; char = source.charAt(this.at)) {
      if (char === "" || char === "\n" || char === "\r") fail("unfinished string", char === "" ? "<eof>" : "<string>");
      this.at++;
      const code = char === "\\" ? this.escape() : char.charCodeAt(0);
      if (code > 255) fail("escape sequence too large", "<string>");
      bytes[length++] = code;
    }
    return bytes.toString("latin1", 0, length);
  }

  /** Lua 5.1 has no `\x`, `\u` or `\z`. An escape that it does not know is the character itself. */
  private escape(): number {
    const char = this.source.charAt(this.at);
    if (char === "\n" || char === "\r") {
      this.endLine();
      return LF;
    }
    if (isDigit(char.charCodeAt(0))) return Number(this.take(DECIMAL_ESCAPE));
    this.at += char.length;
    return (ESCAPES[char] ?? char).charCodeAt(0);
  }

  private comment(): void {
    this.at += 2;
    const level = this.source.charAt(this.at) === "[" ? this.openingLevel() : undefined;
    if (level !== undefined && this.source.charAt(this.at) === "[") this.longText(level, "comment");
    else this.skip(REST_OF_LINE);
  }

  private bracket(): Token {
    const level = this.openingLevel();
    this.text = `[${level}`;
    if (this.source.charAt(this.at) !== "[") {
      return level === "" ? this.text.charCodeAt(0) : this.fail("invalid long string delimiter", "<string>");
    }
    const value = this.longText(level, "string");
    this.value = value.startsWith("\n") ? value.slice(1) : value;
    this.text = `[${level}[${this.value}]${level}]`;
    return "<string>";
  }

  /** Passes a `[`, and returns the equals signs after it. */
  private openingLevel(): string {
    this.at++;
    return this.take(LEVEL);
  }

  /** Reads from the second bracket of `[==[` to the end of `]==]`. Each line end in it becomes one "\n". */
  private longText(level: string, kind: "string" | "comment"): string {
    const { source } = this;
    const closer = `]${level}]`;
    const end = source.indexOf(closer, this.at);
    const whole = source.slice(this.at + 1, end < 0 ? source.length : end);
    const nestedAt = level === "" ? whole.indexOf("[[") : -1;
    const text = this.withPlainLineEnds(nestedAt < 0 ? whole : whole.slice(0, nestedAt));
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.line++;
    if (nestedAt >= 0) this.fail("nesting of [[...]] is deprecated", "[");
    if (end < 0) this.fail(`unfinished long ${kind}`, "<eof>");
    this.at = end + closer.length;
    return text;
  }

  /** A line ends with CR, LF, or both in either order. */
  private withPlainLineEnds(text: string): string {
    if (!text.includes("\r")) return text;
    const { bytes } = this;
    let length = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const isLineEnd = code === LF || code === CR;
      if (isLineEnd && text.charCodeAt(at + 1) === (code === LF ? CR : LF)) at++;
      bytes[length++] = isLineEnd ? LF : code;
    }
    return bytes.toString("latin1", 0, length);
  }

  /** Text that differs from its source is put together here, since joining strings would take thirty times the memory. */
  private get bytes(): Buffer {
    this.scratch ??= Buffer.allocUnsafe(this.source.length);
    return this.scratch;
  }
}
