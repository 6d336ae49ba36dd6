// Entering functions, passing lists of values, and tail calls.
import { CALL_DEPTH_MAX } from "../limits.js";
import { checkpoint, spend } from "./budget.js";
import { runtimeError } from "./error.js";
import { metamethod } from "./metatables.js";
import { operandError } from "./operand-error.js";
import { machine, NATIVE, positions, type Routine, routines, STACK_BYTES_MAX, stackBytesUsed } from "./stack.js";
import { firstOf, isList, type LuaFunction, type LuaResult, type LuaValue, listOf } from "./values.js";

/** An argument is on the stack once for the call, and may be again in a native function that passes it on. */
const STACK_BYTES_PER_ARGUMENT = 16;
const METAMETHOD_STACK_BYTES = 512;

/** Pushes a frame and returns its depth. The function pops it by setting `machine.depth` to one less. */
export function enter(routine: Routine): number {
  const depth = machine.depth + 1;
  const bytes = stackBytesUsed[depth - 1] + routine.stackBytes;
  if (bytes > STACK_BYTES_MAX || depth > CALL_DEPTH_MAX) throw runtimeError("stack overflow");
  stackBytesUsed[depth] = bytes;
  routines[depth] = routine;
  positions[depth] = 0;
  machine.depth = depth;
  machine.fuel -= routine.steps;
  if (machine.fuel < 0) checkpoint();
  return depth;
}

/** The function that runs when a value with a `__call` metamethod is called. */
export function callHandler(value: LuaValue): LuaFunction {
  const handler = metamethod(value, "__call");
  if (typeof handler !== "function") throw operandError("call", value, "A");
  return handler;
}

/** Makes a value that is not a function callable, or raises the error. */
export function callable(value: LuaValue): LuaFunction {
  const handler = callHandler(value);
  return (...args) => callWithList(handler, [value, ...args]);
}

/** Calls with a list of any length, which counts against the stack. */
export function callWithList(callee: LuaValue, args: readonly LuaValue[], receiver?: unknown): LuaResult {
  const { depth } = machine;
  const bytesBefore = stackBytesUsed[depth];
  const bytes = bytesBefore + METAMETHOD_STACK_BYTES + args.length * STACK_BYTES_PER_ARGUMENT;
  if (bytes > STACK_BYTES_MAX) throw runtimeError("stack overflow");
  spend(args.length);
  stackBytesUsed[depth] = bytes;
  machine.argumentCount = args.length;
  const result: LuaResult = Reflect.apply(typeof callee === "function" ? callee : callable(callee), receiver, args);
  stackBytesUsed[depth] = bytesBefore;
  return result;
}

export const callMetamethod = (handler: LuaValue, ...args: LuaValue[]): LuaValue =>
  firstOf(callWithList(handler, args));

/** Calls from a native function. */
export function callBack(callee: LuaValue, args: readonly LuaValue[]): LuaResult {
  const depth = enter(NATIVE);
  const result = callWithList(callee, args);
  machine.depth = depth - 1;
  return result;
}

/** Adds all of a call's results to the end of `values`. */
export function append(values: LuaValue[], result: LuaResult): LuaValue[] {
  if (!isList(result)) values.push(result);
  else for (const value of result) values.push(value);
  machine.fuel -= values.length;
  return values;
}

// A tail call is made like any other while the stack is shallow. Deeper down, a function that was itself tail-called
// hands its tail call back, and its caller makes it in a loop. So only tail-call sites ever see HANDED_BACK.

export const DIRECT_TAIL_CALL_DEPTH_MAX = 32;
export const HANDED_BACK: LuaResult = [];
let handedBack: LuaResult;

/** `call` holds the function and then its arguments. The frame stays, for `finishTailCalls` to read. */
export function handBack(call: readonly LuaValue[]): LuaResult {
  handedBack = call;
  return HANDED_BACK;
}

export function finishTailCalls(depth: number): LuaResult {
  let result: LuaResult;
  do {
    const [callee, ...args] = listOf(handedBack);
    handedBack = undefined;
    routines[depth] = routines[depth + 1];
    positions[depth] = positions[depth + 1];
    machine.depth = depth;
    result = callWithList(callee, args);
  } while (result === HANDED_BACK);
  return result;
}
