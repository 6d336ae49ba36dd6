import { err, SYNTAX } from "../../base/protocol/errors.js";
import { bitAt, byteAt, byteOf, countOnes, findBit, maskOf, onesInWord } from "../../base/text/bits.js";
import { StringEditor, viewBytes, viewString } from "../../data/types/string.js";
import type { Client } from "../../lane/dispatch/client.js";
import { keyAt, keyRange, oneKey } from "../../lane/table/key-specs.js";
import { choiceArg, int64Arg, integerArg, rangedArg } from "../arguments.js";
import { defineCommands } from "../define.js";
import { combine } from "./combining.js";
import { bitOffsetArg } from "./offsets.js";

const BAD_BIT = err("bit is not an integer or out of range");

const unitBitsArg = (text = "byte") => (choiceArg(text, ["byte", "bit"]) === "bit" ? 1 : 8);

/** Turns an inclusive range into half-open bit offsets. As in GETRANGE, a bound before the start becomes 0. */
function bitRange(first: number, last: number, unitBits: number, lengthBytes: number): [number, number] {
  const units = (8 * lengthBytes) / unitBits;
  const fromStart = (index: number) => (index < 0 ? Math.max(units + index, 0) : index);
  return [fromStart(first) * unitBits, Math.min(fromStart(last) + 1, units) * unitBits];
}

function countBits({ db }: Client, args: string[]): number {
  if (args.length === 2 || args.length > 4) throw SYNTAX;
  const first = int64Arg(args[1] ?? "0");
  const last = int64Arg(args[2] ?? "-1");
  const unitBits = unitBitsArg(args[3]);
  const value = viewString(db, args[0]);
  if (value === undefined || (first < 0 && first > last)) return 0;
  const [start, end] = bitRange(Number(first), Number(last), unitBits, value.length);
  if (start >= end) return 0;
  const onesBefore = (offset: number) => onesInWord(byteAt(value, byteOf(offset)) >> (8 - (offset % 8)));
  return countOnes(viewBytes(value, byteOf(start), byteOf(end))) - onesBefore(start) + onesBefore(end);
}

function locateBit({ db }: Client, args: string[]): number {
  const bit = integerArg(args[1]);
  if (bit !== 0 && bit !== 1) throw err("The bit argument must be 1 or 0.");
  if (args.length > 5) throw SYNTAX;
  const first = integerArg(args[2] ?? "0");
  const unitBits = unitBitsArg(args[4]);
  const last = integerArg(args[3] ?? "-1");
  const value = viewString(db, args[0]);
  if (value === undefined) return bit === 1 ? -1 : 0;
  const [start, end] = bitRange(first, last, unitBits, value.length);
  if (start >= end) return -1;
  // Unless an end is given, the string counts as followed by zeros.
  return findBit(value, bit, start, end) ?? (bit === 0 && args.length < 4 ? end : -1);
}

export const bitCommands = defineCommands("bitmap", [
  {
    name: "getbit",
    summary: "Reads one bit of a string.",
    syntax: "key offset",
    arity: 3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run(client, [key, offsetText]) {
      const offset = bitOffsetArg(client, offsetText);
      return bitAt(viewString(client.db, key) ?? "", offset);
    },
  },
  {
    name: "setbit",
    summary: "Sets one bit of a string, and returns what it was.",
    syntax: "key offset bit",
    arity: 4,
    flags: ["write", "denyoom"],
    keys: oneKey("RW access update"),
    run(client, [key, offsetText, bitText]) {
      const offset = bitOffsetArg(client, offsetText);
      const bit = rangedArg(bitText, 0, 1, BAD_BIT);
      const string = new StringEditor(client.db, key);
      const value = string.current ?? "";
      const at = byteOf(offset);
      const previous = bitAt(value, offset);
      if (bit === previous && at < value.length) return previous;
      string.write(at, String.fromCharCode(byteAt(value, at) ^ (bit === previous ? 0 : maskOf(offset))));
      string.finish("setbit");
      return previous;
    },
  },
  {
    name: "bitcount",
    summary: "Counts the bits that are set in a string.",
    syntax: "key [start end [BYTE | BIT]]",
    arity: -2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: countBits,
  },
  {
    name: "bitpos",
    summary: "Finds the first set or clear bit of a string.",
    syntax: "key bit [start [end [BYTE | BIT]]]",
    arity: -3,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: locateBit,
  },
  {
    name: "bitop",
    summary: "Stores a bitwise combination of strings.",
    syntax: "<AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destination key...",
    arity: -4,
    flags: ["write", "denyoom"],
    keys: [keyAt(2, "OW update"), keyRange(3, -1, "RO access")],
    run: combine,
  },
]);
