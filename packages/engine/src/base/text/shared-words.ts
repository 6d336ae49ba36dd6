import { SHARED_STRING_LENGTH_MIN } from "./bytes.js";

const SLOTS = 4096;

const recent: string[] = new Array(SLOTS).fill("");
/** A reusable array of character codes for each length. Making a short string from one beats a call into Node. */
const codesByLength = Array.from({ length: SHARED_STRING_LENGTH_MIN }, (_, length) => new Array(length).fill(0));

const nextSlot = (slot: number, byte: number) => (31 * slot + byte) & (SLOTS - 1);

function isSame(word: string, bytes: Buffer, start: number, length: number): boolean {
  if (word.length !== length) return false;
  for (let i = 0; i < length; i++) if (word.charCodeAt(i) !== bytes[start + i]) return false;
  return true;
}

function shortWord(bytes: Buffer, start: number, length: number): string {
  const codes = codesByLength[length];
  for (let i = 0; i < length; i++) codes[i] = bytes[start + i];
  return String.fromCharCode.apply(undefined, codes);
}

/**
 * Returns bytes as a latin1 string. Short words such as the names of commands and fields come again and again, so
 * recent ones are cached, which saves making, hashing and storing a new string each time.
 */
export function sharedWord(bytes: Buffer, start = 0, end = bytes.length): string {
  const length = end - start;
  if (length >= SHARED_STRING_LENGTH_MIN) return bytes.toString("latin1", start, end);
  let slot = 0;
  for (let at = start; at < end; at++) slot = nextSlot(slot, bytes[at]);
  if (!isSame(recent[slot], bytes, start, length)) recent[slot] = shortWord(bytes, start, length);
  return recent[slot];
}

/** Like `sharedWord`, for a string. */
export function sharedText(text: string): string {
  if (text.length >= SHARED_STRING_LENGTH_MIN) return text;
  let slot = 0;
  for (let at = 0; at < text.length; at++) slot = nextSlot(slot, text.charCodeAt(at));
  if (recent[slot] !== text) recent[slot] = text;
  return recent[slot];
}
