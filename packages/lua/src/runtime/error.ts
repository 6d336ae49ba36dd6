import { chunkLabel } from "../compiler/names.js";
import { frameAt, innermostLuaFrame } from "./stack.js";
import type { LuaValue } from "./values.js";

/** A Lua error in flight. It is not an `Error`, because capturing a JavaScript stack would make `pcall` slow. */
export class LuaError {
  /** The chunk of the innermost Lua function when it was raised, such as "@user_script". */
  readonly source: string;
  /** The line in that chunk, or -1 if no Lua function was running. */
  readonly line: number;

  /** A fatal error passes through `pcall`, `xpcall` and `coroutine.resume`. */
  constructor(
    readonly value: LuaValue,
    readonly isFatal = false,
  ) {
    const { routine, pc } = innermostLuaFrame();
    this.source = routine.chunkName;
    this.line = routine.prototype?.lineinfo[pc] ?? -1;
  }
}

/** "user_script:3: " for the function `level` calls up, or nothing if that is not Lua code. */
export function where(level: number): string {
  const { routine, pc } = frameAt(level);
  return routine.prototype ? `${chunkLabel(routine.chunkName)}:${routine.prototype.lineinfo[pc]}: ` : "";
}

/** An error whose message starts with the position of the running Lua code. */
export function runtimeError(message: string): LuaError {
  return new LuaError(where(1) + message);
}

/** V8's own limits are the last line of defence behind those that this package counts. */
export function asLuaError(thrown: unknown): unknown {
  if (!(thrown instanceof RangeError)) return thrown;
  if (thrown.message.includes("call stack")) return runtimeError("stack overflow");
  return thrown.message.includes("string length") ? new LuaError("not enough memory") : thrown;
}

/** The value of an error that a script may catch. Anything else is thrown on. */
export function caughtValue(thrown: unknown): LuaValue {
  const error = asLuaError(thrown);
  if (error instanceof LuaError && !error.isFatal) return error.value;
  throw error;
}
