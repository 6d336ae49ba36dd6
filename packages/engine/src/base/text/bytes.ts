import { constants } from "node:buffer";

// Keys and values are "byte strings": latin1 text with one character a byte.

/** V8's longest string, 24 bytes short of Redis's 512 MiB. Bun gets the same limit, so that Node can load its data. */
export const STRING_BYTES_MAX = Math.min(constants.MAX_STRING_LENGTH, 2 ** 29 - 24);

/** From this length on, V8 makes a slice or concatenation point at its sources instead of copying them. */
export const SHARED_STRING_LENGTH_MIN = 13;

const STRING_HEADER_BYTES = 16;
const UPPER_A = 65;
const UPPER_Z = 90;
const TO_LOWER_CASE = 32;

/** The UTF-8 bytes of JavaScript text. */
export function toByteString(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** Reads bytes as UTF-8. */
export function fromByteString(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

/** A copy that keeps no larger string alive. Use it on a slice or concatenation before storing it. */
export function detach(text: string): string {
  // Unlike `+`, `join` always copies. It takes half as long as a trip through a Buffer.
  return text.length < SHARED_STRING_LENGTH_MIN ? text : [text[0], text.slice(1)].join("");
}

/** The bytes that a flat string takes on V8's heap. */
export function stringBytes(text: string): number {
  return STRING_HEADER_BYTES + ((text.length + 7) & ~7);
}

/** Lower-cases a command name or option. Upper-casing would be unsafe, since it turns the byte "ß" into "SS". */
export function keyword(text: string): string {
  return text.toLowerCase();
}

/** Whether `keyword(text)` equals `word`, which must be in lower case. It allocates no new string. */
export function isKeyword(text: string, word: string): boolean {
  if (text.length !== word.length) return false;
  for (let at = 0; at < word.length; at++) {
    const code = text.charCodeAt(at);
    if ((code >= UPPER_A && code <= UPPER_Z ? code + TO_LOWER_CASE : code) !== word.charCodeAt(at)) return false;
  }
  return true;
}
