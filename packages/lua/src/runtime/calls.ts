// Entering functions, passing lists of values, and tail calls.
import { spend } from "./budget.js";
import { runtimeError } from "./error.js";
import { metamethod } from "./metatables.js";
import { operandError } from "./operand-error.js";
import {
  depthOfBytes,
  machine,
  makeRoomToDescend,
  NATIVE,
  PADDING,
  positions,
  type Routine,
  routines,
} from "./stack.js";
import { firstOf, isList, type LuaFunction, type LuaResult, type LuaValue, NO_VALUES } from "./values.js";

/** An argument is on the stack once for the call, and may be again in a native function that passes it on. */
const STACK_BYTES_PER_ARGUMENT = 16;
const STACK_BYTES_PER_LIST_CALL = 512;
const STEPS_PER_FRAME = 4;

/**
 * Pushes a frame and returns the depth to restore in order to pop it. Translated code does the same inline, and calls
 * this only when the stack is deep or the fuel has run out.
 */
export function enter(routine: Routine, position = 0, size = routine.size): number {
  const { depth } = machine;
  if (!makeRoomToDescend(depth, depth + size)) throw runtimeError("stack overflow");
  routines[depth + size] = routine;
  positions[depth + size] = position;
  machine.depth = depth + size;
  spend(STEPS_PER_FRAME);
  return depth;
}

/** The function that runs when a value with a `__call` metamethod is called. */
export function callHandler(value: LuaValue): LuaFunction {
  const handler = metamethod(value, "__call");
  if (typeof handler !== "function") throw operandError("call", value, "A");
  return handler;
}

function throughHandler(value: LuaValue): LuaFunction {
  const handler = callHandler(value);
  return (...args) => callWithList(handler, [value, ...args]);
}

/** Makes a value that is not a function callable, or raises the error. Small enough that V8 always inlines it. */
export const callable = (value: LuaValue): LuaFunction => (typeof value === "function" ? value : throughHandler(value));

/** Calls with a list of any length, which counts against the stack. */
export function callWithList(callee: LuaValue, args: readonly LuaValue[], receiver?: unknown): LuaResult {
  const size = depthOfBytes(STACK_BYTES_PER_LIST_CALL + args.length * STACK_BYTES_PER_ARGUMENT);
  // The callee looks at the frame just below its own to see whether it was tail-called.
  const depth = enter(PADDING, positions[machine.depth] < 0 ? ~size : size, size);
  machine.fuel -= args.length;
  machine.argumentCount = args.length;
  const result: LuaResult = Reflect.apply(callable(callee), receiver, args);
  machine.depth = depth;
  return result;
}

export const callMetamethod = (handler: LuaValue, ...args: LuaValue[]): LuaValue =>
  firstOf(callWithList(handler, args));

/** Calls from a native function. */
export function callBack(callee: LuaValue, args: readonly LuaValue[]): LuaResult {
  const depth = enter(NATIVE);
  const result = callWithList(callee, args);
  machine.depth = depth;
  return result;
}

/** Adds all of a call's results to the end of `values`. */
export function append(values: LuaValue[], result: LuaResult): LuaValue[] {
  if (!isList(result)) values.push(result);
  else for (let at = 0; at < result.length; at++) values.push(result[at]);
  machine.fuel -= values.length;
  return values;
}

// A tail call is made like any other while the stack is shallow. Deeper down, a function that was itself tail-called
// hands its tail call back, and its caller makes it in a loop. So only tail-call sites ever see HANDED_BACK.

export const DIRECT_TAIL_CALL_DEPTH_MAX = depthOfBytes(8192);
export const HANDED_BACK: LuaResult = [];
const pending = { routine: NATIVE, position: 0, call: NO_VALUES };

/** `call` holds the function and then its arguments. */
export function handBack(call: readonly LuaValue[]): LuaResult {
  pending.routine = routines[machine.depth];
  pending.position = positions[machine.depth];
  pending.call = call;
  return HANDED_BACK;
}

export function finishTailCalls(depth: number): LuaResult {
  let result: LuaResult;
  do {
    const { routine, position, call } = pending;
    pending.call = NO_VALUES;
    machine.depth = depth;
    enter(routine, position);
    result = callWithList(call[0], call.slice(1));
  } while (result === HANDED_BACK);
  return result;
}
