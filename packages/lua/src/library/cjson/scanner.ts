// Reads JSON's strings, numbers and words, as leniently as lua-cjson does.
import { isDigit, parsePlainDecimal, scanNumber } from "../../numbers/parse.js";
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

/** Each method that reads takes what the grammar `expected` there, for its error message. */
export class Scanner {
  protected at = 0;

  constructor(
    private readonly text: string,
    private readonly allowsInvalidNumbers: boolean,
  ) {}

  /** Skips white space and returns the next byte. */
  protected peek(): number {
    for (; this.at < this.text.length; this.at++) {
      const code = this.text.charCodeAt(this.at);
      if (code > 32 || (code !== 32 && code !== 10 && code !== 13 && code !== 9)) return code;
    }
    return Byte.End;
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
    const { text } = this;
    const start = this.at + 1;
    for (let end = start; end < text.length; end++) {
      const code = text.charCodeAt(end);
      if (code === Byte.Backslash || code === Byte.End) break;
      if (code !== Byte.Quote) continue;
      this.at = end + 1;
      return text.slice(start, end);
    }
    return this.escapedString(expected);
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
    const { text } = this;
    let end = this.at;
    while (end < text.length && text.charCodeAt(end) > Byte.Comma && text.charCodeAt(end) < Byte.Colon) end++;
    // A letter may start an exponent or a hexadecimal number.
    const next = end < text.length ? text.charCodeAt(end) : Byte.End;
    const isEnded = next <= Byte.Comma || next === Byte.CloseBrace || next === Byte.CloseBracket;
    const value = isEnded && this.allowsInvalidNumbers ? parsePlainDecimal(text, this.at, end) : undefined;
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
