// Text to number, as C's strtod reads it.
import { POWERS_OF_TEN } from "./format.js";

const DECIMAL = /[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?/iy;
const HEXADECIMAL = /([-+]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([-+]?\d+))?/iy;
const NOT_FINITE = /([-+]?)(?:(inf(?:inity)?)|nan(?:\(\w*\))?)/iy;
export const EXACT_DIGITS_MAX = 15;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

export const isDigit = (code: number): boolean => code >= ZERO && code <= ZERO + 9;
const isSpace = (code: number): boolean => code === 32 || (code >= 9 && code <= 13);

function matchAt(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

/** Reads the longest number that starts at `start`. */
export function scanNumber(text: string, start: number): { value: number; end: number } | undefined {
  const found = (match: RegExpExecArray, value: number) => ({ value, end: start + match[0].length });
  const hexadecimal = matchAt(HEXADECIMAL, text, start);
  if (hexadecimal) {
    const [, sign, whole, fraction = "", exponent = "0"] = hexadecimal;
    const size = Number.parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
    return found(hexadecimal, sign === "-" ? -size : size);
  }
  const decimal = matchAt(DECIMAL, text, start);
  if (decimal) return found(decimal, Number(decimal[0]));
  const word = matchAt(NOT_FINITE, text, start);
  return word ? found(word, word[2] ? Number(`${word[1]}Infinity`) : Number.NaN) : undefined;
}

function parseAnyNumber(text: string): number | undefined {
  let at = 0;
  while (isSpace(text.charCodeAt(at))) at++;
  const number = scanNumber(text, at);
  if (!number) return undefined;
  for (at = number.end; isSpace(text.charCodeAt(at)); ) at++;
  return at === text.length || text[at] === "\0" ? number.value : undefined;
}

/** Reads a number that fills the range and has only a minus sign, digits and a point. */
export function parsePlainDecimal(text: string, start: number, end: number): number | undefined {
  const first = text.charCodeAt(start) === MINUS ? start + 1 : start;
  let digits = 0;
  let point = -1;
  for (let at = first; at < end; at++) {
    const code = text.charCodeAt(at);
    if (isDigit(code)) digits = digits * 10 + (code - ZERO);
    else if (code === POINT && point < 0 && at > first) point = at;
    else return undefined;
  }
  if (first === end) return undefined;
  if (end - first > EXACT_DIGITS_MAX) return Number(text.slice(start, end));
  const size = point < 0 ? digits : digits / POWERS_OF_TEN[end - point - 1];
  return first > start ? -size : size;
}

/** The number that the whole text spells, with optional spaces around it. */
export function parseNumber(text: string): number | undefined {
  return text === "" ? undefined : (parsePlainDecimal(text, 0, text.length) ?? parseAnyNumber(text));
}
