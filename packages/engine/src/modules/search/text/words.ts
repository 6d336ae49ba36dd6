// How text is cut into words, and a tag field into tags.
import { toLowerCase } from "./letter-case.js";

/** Redis's default list. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  (
    "a is the an and are as at be but by for if in into it no not of on or such that their then there these they " +
    "this to was will with"
  ).split(" "),
);

// What each byte is. A word needs more work than slicing only if it has a byte of one of the last two kinds.
const SEPARATOR = 0;
const PLAIN = 1;
const CASED = 2;
const ESCAPE = 4;

const KINDS = Uint8Array.from({ length: 256 }, (_, code) => {
  const char = String.fromCharCode(code);
  if (char === "\\") return ESCAPE;
  if (/[A-Z\x80-\xff]/.test(char)) return CASED;
  return /\w/.test(char) ? PLAIN : SEPARATOR;
});

export const isSeparatorAt = (text: string, at: number) => KINDS[text.charCodeAt(at)] === SEPARATOR;

export const withoutEscapes = (text: string) => text.replace(/\\(.?)/gs, "$1");

/** Visits each word in lower case, with its place in the text. A backslash keeps the next character in the word. */
export function forEachWord(text: string, visit: (word: string, start: number, end: number) => void): void {
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let kinds = 0;
    while (at < text.length) {
      const kind = KINDS[text.charCodeAt(at)];
      if (kind === SEPARATOR) break;
      kinds |= kind;
      at += kind === ESCAPE ? 2 : 1;
    }
    if (at === start) continue;
    const written = text.slice(start, at);
    const word = kinds === PLAIN ? written : toLowerCase(kinds & ESCAPE ? withoutEscapes(written) : written);
    if (word !== "") visit(word, start, start + written.length);
  }
}

const isBlank = (code: number) => code === 32 || (code >= 9 && code <= 13);

/** `String.trim` would also remove the byte 0xA0, which is part of many UTF-8 characters. */
export function trimmed(text: string, isPadding = isBlank): string {
  let [start, end] = [0, text.length];
  while (start < end && isPadding(text.charCodeAt(start))) start++;
  while (start < end && isPadding(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Visits each tag, empty ones too. Without a separator, the whole text is one tag and keeps its blanks. */
export function forEachTag(text: string, separator: string, visit: (tag: string) => void): void {
  if (separator === "") {
    visit(text);
    return;
  }
  for (let start = 0; start <= text.length; ) {
    const found = text.indexOf(separator, start);
    const end = found < 0 ? text.length : found;
    visit(trimmed(text.slice(start, end)));
    start = end + 1;
  }
}
