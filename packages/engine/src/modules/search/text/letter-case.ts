import { isUtf8 } from "node:buffer";
import { fromByteString, toByteString } from "../../../base/text/bytes.js";

const BEYOND_ASCII = /[\x80-\xff]/;

export const isAscii = (bytes: string) => !BEYOND_ASCII.test(bytes);

/** Bytes that are not UTF-8 change only in their ASCII letters, so that two such values never become the same. */
function convert(bytes: string, change: (text: string) => string): string {
  if (isAscii(bytes)) return change(bytes);
  if (isUtf8(Buffer.from(bytes, "latin1"))) return toByteString(change(fromByteString(bytes)));
  return bytes.replace(/[a-z]+/gi, change);
}

/** JavaScript gives a capital sigma another form at the end of a word, which would keep a prefix from matching. */
const lower = (text: string) => (text.includes("Σ") ? text.replaceAll("Σ", "σ") : text).toLowerCase();

export const toLowerCase = (bytes: string) => convert(bytes, lower);
export const toUpperCase = (bytes: string) => convert(bytes, (text) => text.toUpperCase());
