import { LuaTable } from "./table.js";
import type { LuaValue } from "./values.js";

/** The metatable of every string. The string library fills in `__index`. */
export const stringMetatable = new LuaTable();

export function metatableOf(value: LuaValue): LuaTable | undefined {
  if (value instanceof LuaTable) return value.metatable;
  return typeof value === "string" ? stringMetatable : undefined;
}

export const metamethod = (value: LuaValue, event: string): LuaValue => metatableOf(value)?.getField(event);
