// Argument checks for native functions. `position` counts from 1. The function's name is found at the call.
import { Op } from "../compiler/bytecode.js";
import { nameOfCallee } from "../compiler/names.js";
import { type LuaError, runtimeError } from "./error.js";
import { frameAt, machine } from "./stack.js";
import { LuaTable } from "./table.js";
import { type LuaFunction, type LuaValue, toNumber, toText, typeName } from "./values.js";

export function argumentError(position: number, reason: string): LuaError {
  const { routine, pc } = frameAt(1);
  const { kind, name } = (routine.prototype && nameOfCallee(routine.prototype, pc)) ?? { name: "?" };
  if (kind === "method" && position === 1) return runtimeError(`calling '${name}' on bad self (${reason})`);
  return runtimeError(`bad argument #${kind === "method" ? position - 1 : position} to '${name}' (${reason})`);
}

function argumentCount(): number {
  const { routine, pc } = frameAt(1);
  const call = routine.prototype?.code[pc];
  if (call?.opcode === Op.IteratorCall) return 2;
  const isCounted = (call?.opcode === Op.Call || call?.opcode === Op.TailCall) && call.B > 0;
  return isCounted ? call.B - 1 : machine.argumentCount;
}

function wrongType(value: LuaValue, position: number, expected: string): never {
  const found = value === undefined && position > argumentCount() ? "no value" : typeName(value);
  throw argumentError(position, `${expected} expected, got ${found}`);
}

/** Refuses a missing argument, where nil is a fine one. */
export function checkPresent(args: readonly LuaValue[], position: number): LuaValue {
  if (args.length < position) throw argumentError(position, "value expected");
  return args[position - 1];
}

export const checkNumber = (value: LuaValue, position: number): number =>
  typeof value === "number" ? value : (toNumber(value) ?? wrongType(value, position, "number"));

/** Cuts the fraction off. `fallback` makes the argument optional. */
export function checkInteger(value: LuaValue, position: number, fallback?: number): number {
  if (value === undefined && fallback !== undefined) return fallback;
  return Math.trunc(checkNumber(value, position)) || 0;
}

/** `fallback` makes the argument optional. */
export function checkString(value: LuaValue, position: number, fallback?: string): string {
  if (typeof value === "string") return value;
  return (value === undefined ? fallback : toText(value)) ?? wrongType(value, position, "string");
}

export const checkTable = (value: LuaValue, position: number): LuaTable =>
  value instanceof LuaTable ? value : wrongType(value, position, "table");

export const checkFunction = (value: LuaValue, position: number): LuaFunction =>
  typeof value === "function" ? value : wrongType(value, position, "function");
