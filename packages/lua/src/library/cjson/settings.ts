import { argumentError, checkInteger, checkString } from "../../runtime/arguments.js";
import { type LuaFunction, LuaOpaque, type LuaValue } from "../../runtime/values.js";

export const JSON_NULL = new LuaOpaque("userdata");

/** A table whose metatable has this field is encoded as an array, even when it is empty. */
export const ARRAY_MARK = "__is_cjson_array";

/** "null" is a choice for encoding invalid numbers only. */
type Switch = boolean | "null";

export const defaultSettings = () => ({
  convertsSparseArrays: false as Switch,
  sparseRatio: 2,
  sparseSafeLength: 10,
  encodeDepthMax: 1000,
  decodeDepthMax: 1000,
  precision: 14,
  keepsBuffer: true as Switch,
  encodesInvalidNumbers: false as Switch,
  decodesInvalidNumbers: true as Switch,
  marksDecodedArrays: false as Switch,
});

export type Settings = ReturnType<typeof defaultSettings>;
type NamesOf<Type> = { [Name in keyof Settings]: Settings[Name] extends Type ? Name : never }[keyof Settings];

/** Changes a setting unless the argument is nil, and returns what it is now. */
type Option = (settings: Settings, value: LuaValue, position: number) => LuaValue;

const integerOption =
  (name: NamesOf<number>, least: number, most = 2 ** 31 - 1): Option =>
  (settings, value, position) => {
    const integer = checkInteger(value, position, settings[name]) | 0;
    if (integer < least || integer > most) throw argumentError(1, `expected integer between ${least} and ${most}`);
    settings[name] = integer;
    return integer;
  };

const switchOption =
  (name: NamesOf<Switch>, allowsNull = false): Option =>
  (settings, value, position) => {
    const choice = typeof value === "boolean" || value === undefined ? value : checkString(value, position);
    if (choice === "on" || choice === "off") settings[name] = choice === "on";
    else if (typeof choice === "boolean" || (allowsNull && choice === "null")) settings[name] = choice;
    else if (choice !== undefined) throw argumentError(position, `invalid option '${choice}'`);
    return settings[name];
  };

const OPTIONS_BY_FUNCTION: Record<string, Option[]> = {
  encode_sparse_array: [
    switchOption("convertsSparseArrays"),
    integerOption("sparseRatio", 0),
    integerOption("sparseSafeLength", 0),
  ],
  encode_max_depth: [integerOption("encodeDepthMax", 1)],
  decode_max_depth: [integerOption("decodeDepthMax", 1)],
  decode_array_with_array_mt: [switchOption("marksDecodedArrays")],
  encode_number_precision: [integerOption("precision", 1, 14)],
  encode_keep_buffer: [switchOption("keepsBuffer")],
  encode_invalid_numbers: [switchOption("encodesInvalidNumbers", true)],
  decode_invalid_numbers: [switchOption("decodesInvalidNumbers")],
};

export function settingFunctions(settingsToChange: () => Settings): Record<string, LuaFunction> {
  const functions: Record<string, LuaFunction> = {};
  for (const [name, options] of Object.entries(OPTIONS_BY_FUNCTION)) {
    functions[name] = (...args) => {
      if (args.length > options.length) throw argumentError(options.length + 1, "found too many arguments");
      return options.map((option, at) => option(settingsToChange(), args[at], at + 1));
    };
  }
  return functions;
}
