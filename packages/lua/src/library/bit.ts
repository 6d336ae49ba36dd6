import { checkNumber } from "../runtime/arguments.js";
import type { LuaFunction, LuaValue } from "../runtime/values.js";

/** Adding this rounds a number to the nearest whole one, and leaves it in the low bits, as LuaBitOp does. */
const ROUNDER = 2 ** 52 + 2 ** 51;
const scratch = new DataView(new ArrayBuffer(8));

function checkBits(value: LuaValue, position: number): number {
  if (typeof value === "number" && (value | 0) === value) return value | 0;
  scratch.setFloat64(0, checkNumber(value, position) + ROUNDER);
  return scratch.getInt32(4);
}

function fold(args: LuaValue[], combine: (a: number, b: number) => number): number {
  let bits = checkBits(args[0], 1);
  for (let at = args.length - 1; at > 0; at--) bits = combine(bits, checkBits(args[at], at + 1));
  return bits;
}

const and = (a: number, b: number) => a & b;
const or = (a: number, b: number) => a | b;
const xor = (a: number, b: number) => a ^ b;
const rotateLeft = (bits: number, count: number) => (bits << count) | (bits >>> -count);

function bswap(value: LuaValue): number {
  scratch.setInt32(0, checkBits(value, 1));
  return scratch.getInt32(0, true);
}

function tohex(...args: LuaValue[]): string {
  const all = (checkBits(args[0], 1) >>> 0).toString(16).padStart(8, "0");
  const count = args.length < 2 ? 8 : checkBits(args[1], 2);
  const digits = all.slice(Math.max(8 - Math.abs(count), 0));
  return count < 0 ? digits.toUpperCase() : digits;
}

export const bit = {
  tobit: (value) => checkBits(value, 1),
  bnot: (value) => ~checkBits(value, 1),
  band: (...args) => fold(args, and),
  bor: (...args) => fold(args, or),
  bxor: (...args) => fold(args, xor),
  lshift: (value, count) => checkBits(value, 1) << checkBits(count, 2),
  rshift: (value, count) => (checkBits(value, 1) >>> checkBits(count, 2)) | 0,
  arshift: (value, count) => checkBits(value, 1) >> checkBits(count, 2),
  rol: (value, count) => rotateLeft(checkBits(value, 1), checkBits(count, 2)),
  ror: (value, count) => rotateLeft(checkBits(value, 1), -checkBits(count, 2)),
  bswap,
  tohex,
} satisfies Record<string, LuaFunction>;
