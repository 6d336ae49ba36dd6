// Reads JSON's strings, numbers and words, as leniently as lua-cjson does.
import { EXACT_DIGITS_MAX, isDigit, parsePlainDecimal, scanNumber } from "../../numbers/parse.js";
import { reserve } from "../../runtime/budget.js";
import { type LuaError, runtimeError } from "../../runtime/error.js";
import { type LuaValue, typeName } from "../../runtime/values.js";
import { ByteWriter } from "../bytes.js";
import { JSON_NULL } from "./settings.js";
import { Byte } from "./syntax.js";

const UNESCAPED = new Map(
  Object.entries({ '"': '"', "\\": "\\", "/": "/", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }),
);
const UNICODE_ESCAPE =
  /\\u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})|\\u(?![dD][89a-fA-F])([\da-fA-F]{4})/y;
/** What C reads as a number, and JSON does not allow. */
const INVALID_NUMBER = /\+|-?(?:0[x\d]|inf|nan)/iy;
const WORDS: readonly [string, LuaValue][] = [
  ["true", true],
  ["false", false],
  ["null", JSON_NULL],
];

const TOKEN_NAMES = new Map([
  [Byte.OpenBrace, "T_OBJ_BEGIN"],
  [Byte.CloseBrace, "T_OBJ_END"],
  [Byte.OpenBracket, "T_ARR_BEGIN"],
  [Byte.CloseBracket, "T_ARR_END"],
  [Byte.Colon, "T_COLON"],
  [Byte.Comma, "T_COMMA"],
  [Byte.End, "T_END"],
]);

const scratch = Buffer.allocUnsafeSlow(16 * 1024);

/** V8 reads a buffer several times faster than a string. A zero follows the text, which ends every scan. */
function terminatedBytes(text: string): Uint8Array {
  reserve(text.length);
  const bytes = text.length < scratch.length ? scratch : Buffer.allocUnsafeSlow(text.length + 1);
  bytes[bytes.write(text, "latin1")] = Byte.End;
  return bytes;
}

/** Keys repeat, within a document and from one to the next. A longer one would keep its whole document alive. */
const RECENT_KEY_LENGTH_MAX = 12;
const RECENT_KEYS_MAX = 256;
const recentKeys = new Array<string>(RECENT_KEYS_MAX).fill("");

/** Each method that reads takes what the grammar `expected` there, for its error message. */
export class Scanner {
  protected at = 0;
  private readonly bytes: Uint8Array;

  constructor(
    private readonly text: string,
    private readonly allowsInvalidNumbers: boolean,
  ) {
    this.bytes = terminatedBytes(text);
  }

  /** Skips white space and returns the next byte. */
  protected peek(): number {
    let code = this.bytes[this.at];
    while (code <= 32 && (code === 32 || code === 10 || code === 13 || code === 9)) code = this.bytes[++this.at];
    return code;
  }

  /** The error for whatever token comes next. */
  protected unexpected(expected: string): LuaError {
    const punctuation = TOKEN_NAMES.get(this.peek());
    const start = this.at;
    if (punctuation) return this.fault(expected, punctuation, start);
    const value = this.scalar(expected);
    return this.fault(expected, value === JSON_NULL ? "T_NULL" : `T_${typeName(value).toUpperCase()}`, start);
  }

  protected scalar(expected: string): LuaValue {
    const code = this.peek();
    if (code === Byte.Quote) return this.string(expected);
    if (code === Byte.Minus || isDigit(code)) return this.plainNumber() ?? this.number(expected);
    for (const [word, value] of WORDS) {
      if (!this.text.startsWith(word, this.at)) continue;
      this.at += word.length;
      return value;
    }
    if (TOKEN_NAMES.has(code)) throw this.unexpected(expected);
    if (this.allowsInvalidNumbers && this.isInvalidNumber()) return this.number(expected);
    throw this.fault(expected, "invalid token", this.at);
  }

  protected string(expected: string): string {
    const start = this.at + 1;
    const end = this.plainEnd(start);
    if (this.bytes[end] !== Byte.Quote) return this.escapedString(expected);
    this.at = end + 1;
    return this.text.slice(start, end);
  }

  /** A string that is likely to have been seen before, and then need not be made again. */
  protected key(expected: string): string {
    const { bytes } = this;
    const start = this.at + 1;
    const end = this.plainEnd(start);
    if (bytes[end] !== Byte.Quote || end - start > RECENT_KEY_LENGTH_MAX) return this.string(expected);
    this.at = end + 1;
    const slot = (bytes[start] * 31 + bytes[end - 1] * 7 + end - start) & (RECENT_KEYS_MAX - 1);
    const recent = recentKeys[slot];
    let isSame = recent.length === end - start;
    for (let at = start; isSame && at < end; at++) isSame = recent.charCodeAt(at - start) === bytes[at];
    if (!isSame) recentKeys[slot] = this.text.slice(start, end);
    return recentKeys[slot];
  }

  /** Where the bytes that stand for themselves in a string end. */
  private plainEnd(start: number): number {
    const { bytes } = this;
    let end = start;
    for (let code = bytes[end]; code !== Byte.Quote && code !== Byte.Backslash && code !== Byte.End; )
      code = bytes[++end];
    return end;
  }

  private escapedString(expected: string): string {
    const { text } = this;
    const output = new ByteWriter();
    for (this.at++; text.charCodeAt(this.at) !== Byte.Quote; ) {
      const code = text.charCodeAt(this.at);
      if (!code) throw this.fault(expected, "unexpected end of string", this.at);
      if (code === Byte.Backslash) {
        output.text(this.escape(expected));
      } else {
        output.byte(code);
        this.at++;
      }
    }
    this.at++;
    return output.finish();
  }

  private escape(expected: string): string {
    const letter = this.text.charAt(this.at + 1);
    const simple = UNESCAPED.get(letter);
    if (simple !== undefined) {
      this.at += 2;
      return simple;
    }
    UNICODE_ESCAPE.lastIndex = this.at;
    const match = UNICODE_ESCAPE.exec(this.text);
    if (!match)
      throw this.fault(expected, letter === "u" ? "invalid unicode escape code" : "invalid escape code", this.at);
    this.at += match[0].length;
    const units = match[3] ? [match[3]] : [match[1], match[2]];
    return Buffer.from(String.fromCharCode(...units.map((unit) => Number.parseInt(unit, 16)))).toString("latin1");
  }

  private plainNumber(): number | undefined {
    const { bytes, at: start } = this;
    let end = start;
    let whole = 0;
    while (isDigit(bytes[end])) whole = whole * 10 + (bytes[end++] - Byte.Zero);
    const digitsEnd = end;
    while (bytes[end] > Byte.Comma && bytes[end] < Byte.Colon) end++;
    // A letter may start an exponent or a hexadecimal number.
    const isEnded = bytes[end] <= Byte.Comma || bytes[end] === Byte.CloseBrace || bytes[end] === Byte.CloseBracket;
    if (!isEnded || !this.allowsInvalidNumbers) return undefined;
    const value =
      end === digitsEnd && end - start <= EXACT_DIGITS_MAX ? whole : parsePlainDecimal(this.text, start, end);
    if (value !== undefined) this.at = end;
    return value;
  }

  private number(expected: string): number {
    const number = this.allowsInvalidNumbers || !this.isInvalidNumber() ? scanNumber(this.text, this.at) : undefined;
    if (!number) throw this.fault(expected, "invalid number", this.at);
    this.at = number.end;
    return number.value;
  }

  private isInvalidNumber(): boolean {
    INVALID_NUMBER.lastIndex = this.at;
    return INVALID_NUMBER.test(this.text);
  }

  private fault(expected: string, found: string, at: number): LuaError {
    return runtimeError(`Expected ${expected} but found ${found} at character ${at + 1}`);
  }
}
