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

/** Steps through the words of a text. A backslash keeps the next character in the word. */
export class Words {
  /** The place of the word that `next` has just reached. */
  start = 0;
  end = 0;
  /** A quick hash of the word as it is written. It is no secret, so it suits only a cache. */
  hash = 0;
  private kinds = 0;

  constructor(private readonly text: string) {}

  /** The word in lower case. */
  get word(): string {
    const written = this.text.slice(this.start, this.end);
    if (this.kinds === PLAIN) return written;
    return toLowerCase(this.kinds & ESCAPE ? withoutEscapes(written) : written);
  }

  next(): boolean {
    const { text } = this;
    let at = this.end;
    while (at < text.length && KINDS[text.charCodeAt(at)] === SEPARATOR) at++;
    this.start = at;
    let [kinds, hash] = [0, 0];
    while (at < text.length) {
      const code = text.charCodeAt(at);
      const kind = KINDS[code];
      if (kind === SEPARATOR) break;
      kinds |= kind;
      hash = (Math.imul(hash, 31) + code) | 0;
      at += kind === ESCAPE ? 2 : 1;
    }
    this.end = Math.min(at, text.length);
    this.kinds = kinds;
    this.hash = hash;
    // A backslash that stands alone at the very end is no word.
    return this.end - this.start > (kinds === ESCAPE ? 1 : 0);
  }

  /** True only if `word` would give this text. It is far quicker, but knows only a word that is written plainly. */
  isPlainly(word: string): boolean {
    const { text, start } = this;
    if (this.kinds !== PLAIN || word.length !== this.end - start) return false;
    for (let at = 0; at < word.length; at++) if (word.charCodeAt(at) !== text.charCodeAt(start + at)) return false;
    return true;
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
