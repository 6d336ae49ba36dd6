import { isUtf8 } from "node:buffer";
import { ReplyError } from "../../../base/protocol/reply.js";
import { detach, toByteString } from "../../../base/text/bytes.js";
import { INT64_MIN, toInteger, UINT64_MAX } from "../../../base/text/integers.js";
import { type FloatFormat, narrow } from "./narrow-floats.js";
import { toDouble } from "./numbers.js";
import { CHILDREN_MAX, isNumber, type Json, type JsonNumber, JsonObject, NESTING_LIMIT, toFloat } from "./value.js";

const NOT_UTF8 = new ReplyError("Couldn't parse as UTF-8 string");

const BEYOND_ASCII = /[\x80-\xff]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids these in a string.
const PLAIN_TEXT = /[^"\\\x00-\x1f]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const CONTINUES_NUMBER = /^[\d.eE]/;
const ESCAPES = new Map(
  Object.entries({ '"': '"', "\\": "\\", "/": "/", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }),
);
const SAFE_DIGITS = 15;
const INTEGER_DIGITS_MAX = 20;

/** Room is reserved by the number of values and not by the text's length, since `[]` becomes a whole array. */
const VALUE_BYTES_MAX = 128;
const VALUES_PER_RESERVATION = 8192;

export interface ParseOptions {
  /** Throws unless there is room for this many more bytes. */
  readonly reserve?: (bytes: number) => void;
  /** Arrays of numbers are rounded to this. */
  readonly floats?: FloatFormat;
}

export function checkUtf8Bytes(bytes: Uint8Array): void {
  if (!isUtf8(bytes)) throw NOT_UTF8;
}

export function checkUtf8(text: string): void {
  if (BEYOND_ASCII.test(text)) checkUtf8Bytes(Buffer.from(text, "latin1"));
}

/** A JSON parser whose errors are worded as RedisJSON's are, without an error code. */
export class JsonParser {
  private valueCount = 0;

  constructor(
    protected text: string,
    public at = 0,
    private readonly options: ParseOptions = {},
  ) {}

  value(depth = 0): Json {
    this.countValue();
    const char = this.peek("a value");
    if (char === '"') return this.string();
    if (char === "-" || (char >= "0" && char <= "9")) return this.number();
    if (char === "t") return this.word("true", true);
    if (char === "f") return this.word("false", false);
    if (char === "n") return this.word("null", null);
    if (char !== "[" && char !== "{") throw this.fault("expected value");
    this.enter(depth);
    return char === "[" ? this.array(depth + 1) : this.object(depth + 1);
  }

  end(): void {
    if (this.skipBlanks() !== undefined) throw this.fault("trailing characters");
  }

  protected countValue(): void {
    if (++this.valueCount % VALUES_PER_RESERVATION === 0)
      this.options.reserve?.(VALUES_PER_RESERVATION * VALUE_BYTES_MAX);
  }

  /** Moves past the opening bracket of a value that is nested `depth` levels deep. */
  protected enter(depth: number): void {
    if (depth + 1 === NESTING_LIMIT) throw this.fault("recursion limit exceeded");
    this.at++;
  }

  private array(depth: number): Json[] {
    const items: Json[] = [];
    while (this.hasNext("]", "a list", items.length)) items.push(this.value(depth));
    const { floats } = this.options;
    // Copying drops the spare room that V8 has left for growth.
    if (floats === undefined || !items.every(isNumber)) return items.slice();
    return items.map((item) => {
      const narrowed = narrow(toDouble(item), floats);
      if (!Number.isFinite(narrowed)) throw this.fault(`value out of range for ${floats.name}`, this.at - 1);
      return toFloat(narrowed);
    });
  }

  private object(depth: number): JsonObject {
    const object = new JsonObject();
    while (this.hasNext("}", "an object", object.size)) {
      this.expectName();
      const name = this.string();
      this.passColon();
      object.set(name, this.value(depth));
    }
    return object.trim();
  }

  protected expectName(): void {
    if (this.peek("an object") !== '"') throw this.fault("key must be a string");
  }

  protected passColon(): void {
    if (this.peek("an object") !== ":") throw this.fault("expected `:`");
    this.at++;
  }

  /** Passes the comma before the next child, or the closing bracket, for which it returns false. */
  protected passSeparator(closer: string, what: string, count: number): boolean {
    const char = this.peek(what);
    if (char !== closer && count === 0) return true;
    if (char !== closer && char !== ",") throw this.fault(`expected \`,\` or \`${closer}\``);
    this.at++;
    if (char === closer) return false;
    if (count === CHILDREN_MAX) throw this.fault(`more than ${CHILDREN_MAX} values in ${what}`);
    return true;
  }

  private hasNext(closer: string, what: string, count: number): boolean {
    if (!this.passSeparator(closer, what, count)) return false;
    if (count > 0 && this.peek("a value") === closer) throw this.fault("trailing comma");
    return true;
  }

  private word(word: string, value: Json): Json {
    for (const char of word) {
      if (this.at === this.text.length) throw this.fault("EOF while parsing a value");
      if (this.text[this.at] !== char) throw this.fault("expected ident");
      this.at++;
    }
    return value;
  }

  private number(): JsonNumber {
    NUMBER.lastIndex = this.at;
    const match = NUMBER.exec(this.text);
    this.at += match?.[0].length ?? 1;
    if (match === null || CONTINUES_NUMBER.test(this.text.charAt(this.at))) throw this.fault("invalid number");
    const [digits, fraction, exponent] = match;
    if (fraction === undefined && exponent === undefined && digits !== "-0" && digits.length <= INTEGER_DIGITS_MAX) {
      if (digits.length <= SAFE_DIGITS) return Number(digits);
      const integer = BigInt(digits);
      if (integer >= INT64_MIN && integer <= UINT64_MAX) return toInteger(integer);
    }
    const double = Number(digits);
    if (!Number.isFinite(double)) throw this.fault("number out of range", this.at - 1);
    return toFloat(double);
  }

  private string(): string {
    const start = ++this.at;
    this.skipPlainText();
    if (this.text[this.at] === '"') return detach(this.text.slice(start, this.at++));
    // An escape is never shorter than what it stands for, so the rest of the string's text is room enough.
    const bytes = Buffer.allocUnsafe(this.stringEnd(this.at) - start);
    let length = bytes.write(this.text.slice(start, this.at), "latin1");
    while (this.text[this.at] !== '"') {
      length += bytes.write(this.escape(), length, "latin1");
      const from = this.at;
      this.skipPlainText();
      if (this.at > from) length += bytes.write(this.text.slice(from, this.at), length, "latin1");
    }
    this.at++;
    return bytes.toString("latin1", 0, length);
  }

  protected stringEnd(from: number): number {
    let at = from;
    while (at < this.text.length && this.text[at] !== '"') at += this.text[at] === "\\" ? 2 : 1;
    return at;
  }

  protected passPlainText(): void {
    PLAIN_TEXT.lastIndex = this.at;
    PLAIN_TEXT.test(this.text);
    this.at = PLAIN_TEXT.lastIndex;
  }

  /** Goes on to the next quote or backslash. */
  private skipPlainText(): void {
    this.passPlainText();
    const char = this.text[this.at];
    if (char === undefined || char < " ") throw this.stringFault();
  }

  /** The error for plain text that has ended at something other than a quote or a backslash. */
  protected stringFault(): ReplyError {
    return this.at < this.text.length
      ? this.fault("control character (\\u0000-\\u001F) found while parsing a string")
      : this.fault("EOF while parsing a string");
  }

  /** The bytes that the escape at the backslash stands for. */
  protected escape(): string {
    const letter = this.text[++this.at];
    if (letter === undefined) throw this.fault("EOF while parsing a string");
    const simple = ESCAPES.get(letter);
    if (simple === undefined && letter !== "u") throw this.fault("invalid escape");
    this.at++;
    if (simple !== undefined) return simple;
    let char = this.codeUnit();
    if (char >= "\ud800" && char < "\udc00" && this.text.startsWith("\\u", this.at)) {
      this.at += 2;
      char += this.codeUnit();
    }
    if (!char.isWellFormed()) throw this.fault("lone leading surrogate in hex escape", this.at - 1);
    return toByteString(char);
  }

  private codeUnit(): string {
    const digits = this.text.slice(this.at, this.at + 4);
    this.at += digits.length;
    if (!/^[\da-f]{4}$/i.test(digits)) throw this.fault("invalid escape", this.at - 1);
    return String.fromCharCode(Number.parseInt(digits, 16));
  }

  protected skipBlanks(): string | undefined {
    let char = this.text[this.at];
    while (char === " " || char === "\n" || char === "\r" || char === "\t") char = this.text[++this.at];
    return char;
  }

  private peek(what: string): string {
    const char = this.skipBlanks();
    if (char === undefined) throw this.fault(`EOF while parsing ${what}`);
    return char;
  }

  private fault(reason: string, at = this.at): ReplyError {
    const end = Math.min(at + 1, this.text.length);
    let [line, lineStart] = [1, 0];
    for (let next = this.text.indexOf("\n"); next >= 0 && next < end; next = this.text.indexOf("\n", lineStart)) {
      line++;
      lineStart = next + 1;
    }
    return new ReplyError(`${reason} at line ${line} column ${end - lineStart}`);
  }
}

/** Reads a byte string that holds one JSON value. Throws a ReplyError if it does not. */
export function parseJson(text: string, options?: ParseOptions): Json {
  checkUtf8(text);
  const parser = new JsonParser(text, 0, options);
  const value = parser.value();
  parser.end();
  return value;
}
