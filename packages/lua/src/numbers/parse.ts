// Text to number, as C's strtod reads it.

const DECIMAL = /[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?/iy;
const HEXADECIMAL = /([-+]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([-+]?\d+))?/iy;
const NOT_FINITE = /([-+]?)(?:(inf(?:inity)?)|nan(?:\(\w*\))?)/iy;
const EXACT_DIGITS_MAX = 15;

export const isSpace = (code: number): boolean => code === 32 || (code >= 9 && code <= 13);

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

/** The number that the whole text spells, with optional spaces around it. */
export function parseNumber(text: string): number | undefined {
  const { length } = text;
  if (length === 0 || length > EXACT_DIGITS_MAX) return parseAnyNumber(text);
  let value = 0;
  for (let at = 0; at < length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit < 0 || digit > 9) return parseAnyNumber(text);
    value = value * 10 + digit;
  }
  return value;
}
