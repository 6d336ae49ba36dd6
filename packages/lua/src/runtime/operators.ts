// The operators, beyond the cases that translated code handles inline. `pc` is the instruction that asks.
import { Op } from "../compiler/bytecode.js";
import { modulo, power } from "../numbers/arithmetic.js";
import { reserveString, spendOnComparing } from "./budget.js";
import { callMetamethod } from "./calls.js";
import { runtimeError } from "./error.js";
import { metamethod } from "./metatables.js";
import { operandError } from "./operand-error.js";
import { machine, positions } from "./stack.js";
import { LuaTable } from "./table.js";
import { isTruthy, type LuaValue, toNumber, toText, typeName } from "./values.js";

const ARITHMETIC: Record<number, { event: string; apply: (a: number, b: number) => number }> = {
  [Op.Add]: { event: "__add", apply: (a, b) => a + b },
  [Op.Subtract]: { event: "__sub", apply: (a, b) => a - b },
  [Op.Multiply]: { event: "__mul", apply: (a, b) => a * b },
  [Op.Divide]: { event: "__div", apply: (a, b) => a / b },
  [Op.Modulo]: { event: "__mod", apply: modulo },
  [Op.Power]: { event: "__pow", apply: power },
  [Op.Negate]: { event: "__unm", apply: (a) => -a },
};

export function arithmetic(op: Op, a: LuaValue, b: LuaValue, pc: number): LuaValue {
  positions[machine.depth] = pc;
  const { event, apply } = ARITHMETIC[op];
  const x = toNumber(a);
  const y = toNumber(b);
  if (x !== undefined && y !== undefined) return apply(x, y);
  const handler = metamethod(a, event) ?? metamethod(b, event);
  if (handler !== undefined) return callMetamethod(handler, a, b);
  throw operandError("perform arithmetic on", x === undefined ? a : b, x === undefined ? "B" : "C");
}

/** V8 joins strings lazily. Longer ones are copied at once, so that the memory they will need shows in the heap. */
export const LAZY_STRING_LENGTH_MAX = 1024;

const firstByte = new Uint8Array(1);

/** Stores the byte that it reads, or V8 would skip the read and with it the copying. */
export function flatten(text: string): string {
  firstByte[0] = text.charCodeAt(0);
  return text;
}

/** `register` holds `a`, and the next one `b`. */
export function concat(a: LuaValue, b: LuaValue, pc: number, register: number): LuaValue {
  const left = toText(a);
  const right = toText(b);
  if (left !== undefined && right !== undefined && left.length + right.length <= LAZY_STRING_LENGTH_MAX) {
    return left + right;
  }
  positions[machine.depth] = pc;
  if (left !== undefined && right !== undefined) {
    reserveString(left.length + right.length);
    return flatten(left + right);
  }
  const handler = metamethod(a, "__concat") ?? metamethod(b, "__concat");
  if (handler !== undefined) return callMetamethod(handler, a, b);
  throw left === undefined ? operandError("concatenate", a, register) : operandError("concatenate", b, register + 1);
}

export function lengthOf(value: LuaValue, pc: number): number {
  if (typeof value === "string") return value.length;
  if (value instanceof LuaTable) return value.length;
  positions[machine.depth] = pc;
  throw operandError("get length of", value, "B");
}

/** Compares by a metamethod, which both values must share. */
function compareByHandler(a: LuaValue, b: LuaValue, event: string): boolean | undefined {
  const handler = metamethod(a, event);
  if (handler === undefined || handler !== metamethod(b, event)) return undefined;
  return isTruthy(callMetamethod(handler, a, b));
}

export function isSameValue(a: LuaValue, b: LuaValue): boolean {
  if (typeof a !== "string" || typeof b !== "string") return a === b;
  if (a.length === b.length) spendOnComparing(a);
  return a === b;
}

/** `==` of values that are not both numbers. */
export function equal(a: LuaValue, b: LuaValue, pc: number): boolean {
  positions[machine.depth] = pc;
  return isSameValue(a, b) || (typeof a === "object" && (compareByHandler(a, b, "__eq") ?? false));
}

function orderError(a: LuaValue, b: LuaValue): never {
  const [left, right] = [typeName(a), typeName(b)];
  throw runtimeError(`attempt to compare ${left === right ? `two ${left} values` : `${left} with ${right}`}`);
}

function isTextBefore(a: string, b: string): boolean {
  spendOnComparing(a.length < b.length ? a : b);
  return a < b;
}

export function lessThan(a: LuaValue, b: LuaValue, pc: number): boolean {
  if (typeof a === "number" && typeof b === "number") return a < b;
  positions[machine.depth] = pc;
  if (typeof a === "string" && typeof b === "string") return isTextBefore(a, b);
  return compareByHandler(a, b, "__lt") ?? orderError(a, b);
}

/** `<=` of values that are not both numbers. */
export function lessOrEqual(a: LuaValue, b: LuaValue, pc: number): boolean {
  positions[machine.depth] = pc;
  if (typeof a === "string" && typeof b === "string") return !isTextBefore(b, a);
  return compareByHandler(a, b, "__le") ?? !(compareByHandler(b, a, "__lt") ?? orderError(a, b));
}

const LOOP_BOUNDS = ["initial value", "limit", "step"];

export function loopBound(value: LuaValue, which: number, pc: number): number {
  positions[machine.depth] = pc;
  const bound = toNumber(value);
  if (bound === undefined) throw runtimeError(`'for' ${LOOP_BOUNDS[which]} must be a number`);
  return bound;
}
