// Reading and writing tables as the language does, with metamethods. `pc` is the instruction that asks.
import { callMetamethod } from "./calls.js";
import { runtimeError } from "./error.js";
import { metamethod } from "./metatables.js";
import { operandError } from "./operand-error.js";
import { machine, positions } from "./stack.js";
import { LuaTable } from "./table.js";
import type { LuaValue } from "./values.js";

const HANDLER_CHAIN_MAX = 100;
export const READ_ONLY_MESSAGE = "Attempt to modify a readonly table";

/** Why a value cannot be a key, if it cannot. */
export function keyFault(key: LuaValue): string | undefined {
  if (key === undefined) return "table index is nil";
  return Number.isNaN(key) ? "table index is NaN" : undefined;
}

export function getWithHandlers(start: LuaValue, key: LuaValue): LuaValue {
  let target = start;
  for (let hops = 0; hops < HANDLER_CHAIN_MAX; hops++) {
    const value = target instanceof LuaTable ? target.get(key) : undefined;
    if (value !== undefined) return value;
    const handler = metamethod(target, "__index");
    if (typeof handler === "function") return callMetamethod(handler, target, key);
    if (handler === undefined && target instanceof LuaTable) return undefined;
    if (handler === undefined) throw operandError("index", target, hops === 0 ? "B" : undefined);
    target = handler;
  }
  throw runtimeError("loop in gettable");
}

function setWithHandlers(start: LuaValue, key: LuaValue, value: LuaValue): void {
  let target = start;
  for (let hops = 0; hops < HANDLER_CHAIN_MAX; hops++) {
    const handler = metamethod(target, "__newindex");
    if (target instanceof LuaTable) {
      const fault = target.isReadOnly ? READ_ONLY_MESSAGE : keyFault(key);
      if (fault) throw runtimeError(fault);
      if (handler === undefined || target.get(key) !== undefined) {
        target.set(key, value);
        return;
      }
      // C Lua gives the key a node before it looks for a handler, which shows in the order of the table's keys.
      target.set(key, undefined);
    } else if (handler === undefined) {
      throw operandError("index", target, hops === 0 ? "A" : undefined);
    }
    if (typeof handler === "function") {
      callMetamethod(handler, target, key, value);
      return;
    }
    target = handler;
  }
  throw runtimeError("loop in settable");
}

export function getIndex(target: LuaValue, key: LuaValue, pc: number): LuaValue {
  if (target instanceof LuaTable) {
    const value = target.get(key);
    if (value !== undefined || target.metatable === undefined) return value;
  }
  positions[machine.depth] = pc;
  return getWithHandlers(target, key);
}

/** Leaves a hint, with which translated code finds the same field of a similar table without a search. */
export function getField(target: LuaValue, name: string, pc: number): LuaValue {
  if (target instanceof LuaTable) {
    const at = target.findName(name);
    machine.hint = Math.max(at, 0);
    const value = at < 0 ? undefined : target.entries[at + 1];
    if (value !== undefined || target.metatable === undefined) return value;
  }
  positions[machine.depth] = pc;
  return getWithHandlers(target, name);
}

export function setIndex(target: LuaValue, key: LuaValue, value: LuaValue, pc: number): void {
  positions[machine.depth] = pc;
  const isPlain = target instanceof LuaTable && target.metatable === undefined && !target.isReadOnly;
  if (isPlain && key !== undefined && !Number.isNaN(key)) target.set(key, value);
  else setWithHandlers(target, key, value);
}
