// The arguments of `redis.register_function`.
import { type LuaFunction, LuaTable, type LuaValue, toText } from "@onelane/lua";
import { keyword } from "../../base/text/bytes.js";
import { misuse } from "../../lane/scripting/errors.js";
import { FUNCTION_FLAGS, type ScriptFlag } from "../../lane/scripting/flags.js";

interface Registration {
  readonly name: string;
  readonly callback: LuaFunction;
  readonly description?: string;
  readonly flags?: readonly ScriptFlag[];
}

function textOf(value: LuaValue, role: string): string {
  const text = toText(value);
  if (text === undefined) throw misuse(`${role} redis.register_function must be a string`);
  return text;
}

function callbackOf(value: LuaValue, role: string): LuaFunction {
  if (typeof value !== "function") throw misuse(`${role} redis.register_function must be a function`);
  return value;
}

function flagsOf(list: LuaValue): ScriptFlag[] {
  if (!(list instanceof LuaTable)) {
    throw misuse("flags argument to redis.register_function must be a table representing function flags");
  }
  const flags: ScriptFlag[] = [];
  for (const value of list.sequence()) {
    const flag = FUNCTION_FLAGS.find((known) => known === keyword(toText(value) ?? ""));
    if (flag === undefined) throw misuse("unknown flag given");
    flags.push(flag);
  }
  return flags;
}

function readNamedArgument(key: LuaValue, value: LuaValue): Partial<Registration> {
  const name = toText(key);
  if (name === undefined) throw misuse("named argument key given to redis.register_function is not a string");
  switch (keyword(name)) {
    case "function_name":
      return { name: textOf(value, "function_name argument given to") };
    case "description":
      return { description: textOf(value, "description argument given to") };
    case "callback":
      return { callback: callbackOf(value, "callback argument given to") };
    case "flags":
      return { flags: flagsOf(value) };
    default:
      throw misuse("unknown argument given to redis.register_function");
  }
}

function readNamed(table: LuaValue): Registration {
  if (!(table instanceof LuaTable)) {
    throw misuse(
      "calling redis.register_function with a single argument is only applicable to Lua table " +
        "(representing named arguments).",
    );
  }
  const given: Partial<Registration> = {};
  for (const [key, value] of table) Object.assign(given, readNamedArgument(key, value));
  const { name, callback } = given;
  if (name === undefined) throw misuse("redis.register_function must get a function name argument");
  if (callback === undefined) throw misuse("redis.register_function must get a callback argument");
  return { ...given, name, callback };
}

export function readRegistration(args: readonly LuaValue[]): Registration {
  if (args.length === 1) return readNamed(args[0]);
  if (args.length !== 2) throw misuse("wrong number of arguments to redis.register_function");
  return { name: textOf(args[0], "first argument to"), callback: callbackOf(args[1], "second argument to") };
}
