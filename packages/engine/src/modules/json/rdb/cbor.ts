// RedisJSON 8.8 saves a document as CBOR (RFC 8949), with its arrays of numbers packed as in RFC 8746. We use no CBOR
// library, because they read 1.0 as 1, and a document must keep the two apart.

import { INT64_MIN, toInteger } from "../../../base/text/integers.js";
import { check } from "../../../data/codec/format.js";
import type { Input, Reserve } from "../../../data/codec/input.js";
import type { ModuleItems } from "../../../data/codec/modules.js";
import { FLOAT_FORMATS, type FloatFormat, fromShortBits, narrow } from "../values/narrow-floats.js";
import { type Json, JsonObject } from "../values/value.js";
import { CHILD_BYTES, checkedFloat, checkedText, checkParent } from "./forms.js";

const MAJOR = { unsigned: 0, negative: 1, bytes: 2, text: 3, array: 4, map: 5, tag: 6, simple: 7 };
const SIMPLE = { false: 20, true: 21, null: 22, half: 25, single: 26, double: 27 };
/** From this value on, the low bits of an item's first byte say how many bytes follow: 1, 2, 4 or 8. */
const FIRST_WIDTH = 24;
const DAMAGED = "a JSON document's CBOR is damaged";

const { fp16, bf16, fp32 } = FLOAT_FORMATS;
const short = (format: FloatFormat) => (input: Input) =>
  checkedFloat(narrow(fromShortBits(input.unsigned(2), format), format));

/** By tag: the width of an element, and how to read it. The last is RedisJSON's own tag, for BF16. */
const PACKED_ARRAYS: Readonly<Record<number, readonly [width: number, read: (input: Input) => Json] | undefined>> = {
  64: [1, (input) => input.unsigned(1)],
  69: [2, (input) => input.unsigned(2)],
  70: [4, (input) => input.unsigned(4)],
  71: [8, (input) => toInteger(input.bytes(8).readBigUInt64LE())],
  72: [1, (input) => input.signed(1)],
  77: [2, (input) => input.signed(2)],
  78: [4, (input) => input.signed(4)],
  79: [8, (input) => input.signed(8)],
  84: [2, short(fp16)],
  85: [4, (input) => checkedFloat(narrow(input.bytes(4).readFloatLE(), fp32))],
  86: [8, (input) => checkedFloat(input.double())],
  65536: [2, short(bf16)],
};

/** The count, length or number that follows from the low bits of a first byte. */
function readArgument(input: Input, low: number): bigint {
  if (low < FIRST_WIDTH) return BigInt(low);
  check(low < FIRST_WIDTH + 4, DAMAGED);
  const width = 1 << (low - FIRST_WIDTH);
  return width === 8 ? input.bytes(8).readBigUInt64BE() : BigInt(input.bytes(width).readUIntBE(0, width));
}

function readSimple(input: Input, low: number): Json {
  if (low === SIMPLE.half) return checkedFloat(fromShortBits(input.bytes(2).readUInt16BE(), fp16));
  if (low === SIMPLE.single) return checkedFloat(input.bytes(4).readFloatBE());
  if (low === SIMPLE.double) return checkedFloat(input.bytes(8).readDoubleBE());
  check(low >= SIMPLE.false && low <= SIMPLE.null, DAMAGED);
  return low === SIMPLE.null ? null : low === SIMPLE.true;
}

function readArray(count: number, depth: number, readElement: () => Json): Json[] {
  checkParent(depth + 1, count);
  const items: Json[] = [];
  while (items.length < count) items.push(readElement());
  return items.slice();
}

function readPacked(input: Input, tag: number, reserve: Reserve, depth: number): Json[] {
  const form = PACKED_ARRAYS[tag];
  const first = input.byte();
  check(form !== undefined && first >> 5 === MAJOR.bytes, DAMAGED);
  const [width, read] = form;
  const length = Number(readArgument(input, first & 31));
  check(length % width === 0 && length <= input.remaining, DAMAGED);
  reserve((length / width) * CHILD_BYTES);
  return readArray(length / width, depth, () => read(input));
}

function readItem(input: Input, reserve: Reserve, depth: number): Json {
  reserve(CHILD_BYTES);
  const first = input.byte();
  const major = first >> 5;
  if (major === MAJOR.simple) return readSimple(input, first & 31);
  const argument = readArgument(input, first & 31);
  if (major === MAJOR.unsigned) return toInteger(argument);
  if (major === MAJOR.negative && -1n - argument >= INT64_MIN) return toInteger(-1n - argument);
  const count = Number(argument);
  if (major === MAJOR.text) return checkedText(input.text(count));
  if (major === MAJOR.tag) return readPacked(input, count, reserve, depth);
  if (major === MAJOR.array) return readArray(count, depth, () => readItem(input, reserve, depth + 1));
  check(major === MAJOR.map, DAMAGED);
  checkParent(depth + 1, count);
  const object = new JsonObject();
  for (let at = 0; at < count; at++) {
    const name = readItem(input, reserve, depth + 1);
    check(typeof name === "string", DAMAGED);
    object.set(name, readItem(input, reserve, depth + 1));
  }
  return object.trim();
}

export function readCbor(items: ModuleItems, reserve: Reserve): Json {
  const input = items.blob();
  const root = readItem(input, reserve, 0);
  check(input.remaining === 0, DAMAGED);
  return root;
}
