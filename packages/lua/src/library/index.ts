import { LuaTable } from "../runtime/table.js";
import type { LuaValue } from "../runtime/values.js";
import { base } from "./base.js";
import { bit } from "./bit.js";
import { cjson } from "./cjson/index.js";
import { pack } from "./cmsgpack/pack.js";
import { unpack, unpackLimit, unpackOne } from "./cmsgpack/unpack.js";
import { coroutine } from "./coroutine.js";
import { createMath } from "./math.js";
import { string } from "./string/index.js";
import { struct } from "./struct.js";
import { table } from "./table.js";

const cmsgpack = {
  pack,
  unpack,
  unpack_one: unpackOne,
  unpack_limit: unpackLimit,
  _NAME: "cmsgpack",
  _VERSION: "lua-cmsgpack 0.4.0",
};

/** The globals that Redis gives a script, apart from `redis`, `os`, `KEYS` and `ARGV`. */
export function standardLibrary(): Record<string, LuaValue> {
  return {
    ...base,
    bit: LuaTable.fromLibrary(bit),
    cjson,
    cmsgpack: LuaTable.fromRecord(cmsgpack),
    coroutine: LuaTable.fromLibrary(coroutine),
    math: LuaTable.fromLibrary(createMath()),
    string,
    struct: LuaTable.fromLibrary(struct),
    table: LuaTable.fromLibrary(table),
  };
}
