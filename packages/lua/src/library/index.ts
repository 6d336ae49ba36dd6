import { LuaTable } from "../runtime/table.js";
import type { LuaValue } from "../runtime/values.js";
import { base } from "./base.js";
import { coroutine } from "./coroutine.js";
import { createMath } from "./math.js";
import { table } from "./table.js";

/** The globals that Redis gives a script, apart from `redis`, `KEYS` and `ARGV`. */
export function standardLibrary(): Record<string, LuaValue> {
  return {
    ...base,
    coroutine: LuaTable.fromRecord(coroutine),
    math: LuaTable.fromRecord(createMath()),
    table: LuaTable.fromRecord(table),
  };
}
