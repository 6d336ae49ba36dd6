import { argumentError } from "../runtime/arguments.js";
import { Coroutine, yieldValues } from "../runtime/coroutine.js";
import { LuaError } from "../runtime/error.js";
import type { LuaFunction, LuaValue } from "../runtime/values.js";
import { protect, withPosition } from "./errors.js";

function checkCoroutine(value: LuaValue): Coroutine {
  if (!(value instanceof Coroutine)) throw argumentError(1, "coroutine expected");
  return value;
}

function create(body: LuaValue): Coroutine {
  if (typeof body !== "function") throw argumentError(1, "Lua function expected");
  return new Coroutine(body);
}

function resume(thread: Coroutine, args: LuaValue[]): LuaValue[] {
  if (thread.status !== "suspended") return [false, `cannot resume ${thread.status} coroutine`];
  return protect(() => thread.resume(args));
}

function wrap(body: LuaValue): LuaFunction {
  const thread = create(body);
  return (...args) => {
    const outcome = resume(thread, args);
    if (!outcome[0]) throw new LuaError(withPosition(outcome[1], 1));
    return outcome.length === 2 ? outcome[1] : outcome.slice(1);
  };
}

export const coroutine = {
  create,
  resume: (thread, ...args) => resume(checkCoroutine(thread), args),
  running: () => Coroutine.running,
  status: (thread) => checkCoroutine(thread).status,
  wrap,
  yield: yieldValues,
} satisfies Record<string, LuaValue>;
