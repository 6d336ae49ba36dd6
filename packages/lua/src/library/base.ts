// The functions that are globals themselves.
import { NATIVE_VALUES_MAX } from "../limits.js";
import { argumentError, checkInteger, checkPresent, checkString, checkTable } from "../runtime/arguments.js";
import { grownBytes, spend } from "../runtime/budget.js";
import { LuaError, runtimeError } from "../runtime/error.js";
import { keyFault } from "../runtime/indexing.js";
import { nextElement, nextPair } from "../runtime/iterators.js";
import { metamethod, metatableOf } from "../runtime/metatables.js";
import { isSameValue } from "../runtime/operators.js";
import { LuaTable } from "../runtime/table.js";
import { type LuaResult, type LuaValue, NO_VALUES, typeName } from "../runtime/values.js";
import { tonumber, tostring } from "./conversions.js";
import { assert, error, pcall, xpcall } from "./errors.js";
import { load, loadstring } from "./load.js";
import { checkWritable } from "./table.js";

function setmetatable(...args: LuaValue[]): LuaResult {
  const table = checkTable(args[0], 1);
  const metatable = args[1];
  if (args.length < 2 || !(metatable === undefined || metatable instanceof LuaTable)) {
    throw argumentError(2, "nil or table expected");
  }
  if (metamethod(table, "__metatable") !== undefined) throw runtimeError("cannot change a protected metatable");
  checkWritable(table).metatable = metatable;
  return table;
}

function rawset(...args: LuaValue[]): LuaResult {
  const [table, key, value] = [checkTable(args[0], 1), checkPresent(args, 2), checkPresent(args, 3)];
  checkWritable(table);
  const fault = keyFault(key);
  if (fault) throw new LuaError(fault);
  table.set(key, value);
  return table;
}

function select(selector: LuaValue, ...values: LuaValue[]): LuaResult {
  if (typeof selector === "string" && selector[0] === "#") return values.length;
  const index = checkInteger(selector, 1);
  if (index === 0 || index < -values.length) throw argumentError(1, "index out of range");
  return values.slice(index < 0 ? index : index - 1);
}

function unpack(...args: LuaValue[]): LuaResult {
  const table = checkTable(args[0], 1);
  const first = checkInteger(args[1], 2, 1) | 0;
  const last = checkInteger(args[2], 3, table.length) | 0;
  if (first > last) return NO_VALUES;
  if (last - first + 1 + args.length > NATIVE_VALUES_MAX) throw runtimeError("too many results to unpack");
  spend(last - first);
  if (first > 0 && last <= table.array.length) return table.array.slice(first - 1, last);
  return Array.from({ length: last - first + 1 }, (_, offset) => table.get(first + offset));
}

/** V8 collects the garbage, so the options that steer Lua's collector only answer as it does by default. */
const COLLECTOR_ANSWERS = new Map<string, LuaValue>([
  ["collect", 0],
  ["stop", 0],
  ["restart", 0],
  ["step", true],
  ["setpause", 200],
  ["setstepmul", 200],
]);
const BYTES_AT_START = 32 * 1024;
const kilobytesInUse = (): number => (BYTES_AT_START + grownBytes()) / 1024;

function collectgarbage(option: LuaValue): LuaResult {
  const name = checkString(option, 1, "collect");
  const answer = name === "count" ? kilobytesInUse() : COLLECTOR_ANSWERS.get(name);
  if (answer === undefined) throw argumentError(1, `invalid option '${name}'`);
  return answer;
}

export const base = {
  _G: undefined,
  _VERSION: "Lua 5.1",
  assert,
  collectgarbage,
  error,
  gcinfo: () => Math.floor(kilobytesInUse()),
  getmetatable: (...args) => metamethod(checkPresent(args, 1), "__metatable") ?? metatableOf(args[0]),
  ipairs: (table) => [nextElement, checkTable(table, 1), 0],
  load,
  loadstring,
  next: nextPair,
  pairs: (table) => [nextPair, checkTable(table, 1), undefined],
  pcall,
  rawequal: (...args) => isSameValue(checkPresent(args, 1), checkPresent(args, 2)),
  rawget: (...args) => checkTable(args[0], 1).get(checkPresent(args, 2)),
  rawset,
  select,
  setmetatable,
  tonumber,
  tostring,
  type: (...args) => typeName(checkPresent(args, 1)),
  unpack,
  xpcall,
} satisfies Record<string, LuaValue>;
