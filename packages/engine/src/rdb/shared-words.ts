import { SHARED_STRING_LENGTH_MIN } from "../text/bytes.js";

const SLOTS = 4096;

const recent: string[] = new Array(SLOTS).fill("");
/** One array for each length. Making a short string from these is quicker than a call into Node. */
const codesByLength = Array.from({ length: SHARED_STRING_LENGTH_MIN }, (_, length) => new Array(length).fill(0));

/**
 * Bytes as a latin1 string, which for a short word is the one that was made last time. The server keeps one copy of
 * the words that clients repeat, such as names of fields. So must loading, or data outgrows the heap that held it.
 */
export function sharedWord(bytes: Buffer, start = 0, end = bytes.length): string {
  if (end - start >= SHARED_STRING_LENGTH_MIN) return bytes.toString("latin1", start, end);
  const codes = codesByLength[end - start];
  let slot = 0;
  for (let i = 0; i < codes.length; i++) {
    codes[i] = bytes[start + i];
    slot = (31 * slot + codes[i]) & (SLOTS - 1);
  }
  const word = String.fromCharCode.apply(undefined, codes);
  if (recent[slot] !== word) recent[slot] = word;
  return recent[slot];
}
