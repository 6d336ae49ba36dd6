// Lua's values as the words of a command.

import { type LuaValue, typeName } from "@onelane/lua";
import { formatDouble } from "../../base/text/doubles.js";

/** Adding zero drops the sign of -0, as Redis does. */
export const toWord = (value: LuaValue) => (typeof value === "number" ? formatDouble(value + 0) : (value as string));

/** Like `toWord`, for a report of a call that may be malformed. */
export const showArgument = (value: LuaValue) =>
  typeof value === "string" || typeof value === "number" ? toWord(value) : `(${typeName(value)})`;
