import { type Int64, parseInt64 } from "../text/integers.js";

// The sizes of things in Redis's "listpack" format, which RDB files hold and by which streams are cut into nodes.

/** The header and the end mark. */
export const LISTPACK_FRAME_BYTES = 7;

/** The size of the field that follows an element and repeats its size. */
export function backLengthBytes(bytes: number): number {
  if (bytes < 128) return 1;
  if (bytes < 2 ** 14 - 1) return 2;
  if (bytes < 2 ** 21 - 1) return 3;
  return bytes < 2 ** 28 - 1 ? 4 : 5;
}

/** The size of an encoded integer, including its tag but not the back-length field that follows it. */
export function integerBytes(value: Int64): number {
  if (typeof value === "bigint") return 9;
  if (value >= 0 && value < 128) return 1;
  const magnitude = value < 0 ? -value - 1 : value;
  if (magnitude < 2 ** 12) return 2;
  if (magnitude < 2 ** 15) return 3;
  if (magnitude < 2 ** 23) return 4;
  return magnitude < 2 ** 31 ? 5 : 9;
}

export function textTagBytes(length: number): number {
  if (length < 2 ** 6) return 1;
  return length < 2 ** 12 ? 2 : 5;
}

/** The whole size of one element. Text that spells an integer is stored as an integer. */
export function elementBytes(element: string | Int64): number {
  if (typeof element !== "string") return integerBytes(element) + 1;
  const integer = parseInt64(element);
  const bytes = integer === undefined ? textTagBytes(element.length) + element.length : integerBytes(integer);
  return bytes + backLengthBytes(bytes);
}
