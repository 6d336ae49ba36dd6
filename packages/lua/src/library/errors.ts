// Raising and catching errors.
import { checkInteger, checkPresent, checkString } from "../runtime/arguments.js";
import { checkStringLength } from "../runtime/budget.js";
import { append, callBack } from "../runtime/calls.js";
import { caughtValue, LuaError, runtimeError, where } from "../runtime/error.js";
import { machine } from "../runtime/stack.js";
import { LuaTable } from "../runtime/table.js";
import { firstOf, isTruthy, type LuaResult, type LuaValue, toText } from "../runtime/values.js";

/** Puts the position of the function `level` calls up before a message. Other values stay as they are. */
export function withPosition(value: LuaValue, level: number): LuaValue {
  const message = toText(value);
  if (message === undefined || level <= 0) return value;
  checkStringLength(message.length);
  return where(level) + message;
}

export function error(value: LuaValue, level: LuaValue): never {
  throw new LuaError(withPosition(value, checkInteger(level, 2, 1)));
}

export function assert(...args: LuaValue[]): LuaResult {
  if (!isTruthy(checkPresent(args, 1))) throw runtimeError(checkString(args[1], 2, "assertion failed!"));
  return args;
}

/** Returns true and the results of `action`, or false and the value of its error. */
export function protect(action: () => LuaResult): LuaValue[] {
  const { depth } = machine;
  try {
    return append([true], action());
  } catch (thrown) {
    const value = caughtValue(thrown);
    machine.depth = depth;
    return [false, value];
  }
}

/** Redis 7 throws tables such as `{err = "..."}`, and its `pcall` gives older scripts the string that they expect. */
export function pcall(callee: LuaValue, ...args: LuaValue[]): LuaResult {
  const outcome = protect(() => callBack(callee, args));
  const value = outcome[1];
  if (outcome[0] || !(value instanceof LuaTable)) return outcome;
  const message = value.getField("err");
  return toText(message) === undefined ? [false, value, message] : [false, message];
}

export function xpcall(...args: LuaValue[]): LuaResult {
  const handler = checkPresent(args, 2);
  const outcome = protect(() => callBack(args[0], []));
  if (outcome[0]) return outcome;
  const [handled, value] = typeof handler === "function" ? protect(() => firstOf(callBack(handler, [outcome[1]]))) : [];
  return [false, handled ? value : "error in error handling"];
}
