import {
  backLengthBytes,
  elementBytes,
  integerBytes,
  LISTPACK_FRAME_BYTES,
  textTagBytes,
} from "../../base/structures/listpack-size.js";
import { type Int64, parseInt64 } from "../../base/text/integers.js";
import { check } from "./format.js";
import type { Input } from "./input.js";
import type { Output } from "./output.js";

// These tags start an element. A first byte below TEXT_6 is itself the element, a small integer.
const TEXT_6 = 0x80;
const INT_13 = 0xc0;
const TEXT_12 = 0xe0;
const TEXT_32 = 0xf0;
const END = 0xff;
/** The widths of the integers whose tags are TEXT_32 + 1, TEXT_32 + 2 and so on. */
const INTEGER_WIDTHS = [2, 3, 4, 8];

/** A header with this count does not say how many elements there are. */
const COUNT_UNKNOWN = 0xffff;
const FAULT = "a listpack is damaged";

function readElement(blob: Input, tag: number): string {
  if (tag < TEXT_6) return String(tag);
  if (tag < INT_13) return blob.text(tag - TEXT_6);
  if (tag < TEXT_12) return String((((tag << 8) | blob.byte()) << 19) >> 19);
  if (tag < TEXT_32) return blob.text(((tag - TEXT_12) << 8) | blob.byte());
  if (tag === TEXT_32) return blob.text(blob.unsigned(4));
  check(tag <= TEXT_32 + INTEGER_WIDTHS.length, FAULT);
  return String(blob.signed(INTEGER_WIDTHS[tag - TEXT_32 - 1]));
}

/** Each element ends with its size, 7 bits to a byte. This is the nth byte from the end of that size. */
const backLengthByte = (bytes: number, nth: number) =>
  ((bytes >>> (7 * nth)) & 127) | (nth === backLengthBytes(bytes) - 1 ? 0 : 128);

export function* readListpack(blob: Input): Generator<string, undefined> {
  check(blob.unsigned(4) === blob.buffer.length, FAULT);
  const statedCount = blob.unsigned(2);
  let count = 0;
  for (let tag = blob.byte(); tag !== END; tag = blob.byte(), count++) {
    const start = blob.at - 1;
    const element = readElement(blob, tag);
    const bytes = blob.at - start;
    for (let nth = backLengthBytes(bytes) - 1; nth >= 0; nth--)
      check(blob.byte() === backLengthByte(bytes, nth), FAULT);
    yield element;
  }
  check(blob.remaining === 0 && (statedCount === count || statedCount === COUNT_UNKNOWN), FAULT);
}

/** This and `writeText` return the number of bytes written. */
function writeInteger(output: Output, value: Int64): number {
  const bytes = integerBytes(value);
  if (bytes > 2) {
    output.byte(TEXT_32 + 1 + INTEGER_WIDTHS.indexOf(bytes - 1));
    output.signed(value, bytes - 1);
  } else {
    if (bytes === 2) output.byte(INT_13 | ((Number(value) >> 8) & 31));
    output.byte(Number(value) & 255);
  }
  return bytes;
}

function writeText(output: Output, text: string): number {
  const tagBytes = textTagBytes(text.length);
  if (tagBytes === 1) {
    output.byte(TEXT_6 | text.length);
  } else if (tagBytes === 2) {
    output.byte(TEXT_12 | (text.length >> 8));
    output.byte(text.length & 255);
  } else {
    output.byte(TEXT_32);
    output.signed(text.length, 4);
  }
  output.text(text);
  return tagBytes + text.length;
}

/** Writes an RDB string that holds a listpack of all the elements of `runs`. */
export function writeListpack(output: Output, runs: readonly (readonly (string | Int64)[])[]): void {
  let totalBytes = LISTPACK_FRAME_BYTES;
  let count = 0;
  for (const run of runs) {
    count += run.length;
    for (const element of run) totalBytes += elementBytes(element);
  }
  output.length(totalBytes);
  output.signed(totalBytes, 4);
  output.signed((Math.min(count, COUNT_UNKNOWN) << 16) >> 16, 2);
  for (const run of runs) {
    for (const element of run) {
      const value = typeof element === "string" ? (parseInt64(element) ?? element) : element;
      const bytes = typeof value === "string" ? writeText(output, value) : writeInteger(output, value);
      for (let nth = backLengthBytes(bytes) - 1; nth >= 0; nth--) output.byte(backLengthByte(bytes, nth));
    }
  }
  output.byte(END);
}
