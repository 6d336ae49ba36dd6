import { currentRun, type RunLimits } from "./budget.js";
import { type Environment, globals } from "./environment.js";
import { asLuaError, LuaError } from "./error.js";
import { machine } from "./stack.js";
import { firstOf, type LuaFunction, type LuaValue } from "./values.js";

/**
 * Calls a function and returns its first result. Throws the `LuaError` that the script does not catch. `onUncaught` sees
 * that error first, while the frames that raised it are still there for `traceback`. It must not run Lua.
 */
export function run(
  callee: LuaFunction,
  args: readonly LuaValue[],
  environment: Environment,
  limits: RunLimits,
  onUncaught?: (error: LuaError) => void,
): LuaValue {
  if (currentRun.limits) throw new LuaError("Lua is already running on this thread");
  currentRun.id++;
  currentRun.limits = limits;
  globals.table = environment.table;
  globals.slots = environment.slots;
  try {
    return firstOf(args.length === 0 ? callee() : callee(...args));
  } catch (thrown) {
    const error = asLuaError(thrown);
    if (error instanceof LuaError) onUncaught?.(error);
    throw error;
  } finally {
    machine.depth = 0;
    currentRun.limits = undefined;
    currentRun.gauge = undefined;
  }
}
