export { LuaSyntaxError } from "./compiler/parse.js";
export { describe } from "./library/conversions.js";
export { standardLibrary } from "./library/index.js";
export { formatSignificant, numberToString } from "./numbers/format.js";
export {
  argumentError,
  checkFunction,
  checkInteger,
  checkNumber,
  checkString,
  checkTable,
} from "./runtime/arguments.js";
export { type RunLimits, reserve, spend } from "./runtime/budget.js";
export { Environment, strictTable } from "./runtime/environment.js";
export { LuaError, runtimeError } from "./runtime/error.js";
export { forgetReturnedFrames, type ScriptHeap } from "./runtime/memory.js";
export { run } from "./runtime/run.js";
export { currentLine } from "./runtime/stack.js";
export { LuaTable } from "./runtime/table.js";
export { currentLineIn, traceback } from "./runtime/traceback.js";
export {
  firstOf,
  type LuaFunction,
  type LuaResult,
  type LuaValue,
  NO_VALUES,
  toNumber,
  toText,
  typeName,
} from "./runtime/values.js";
export { compile } from "./translate/routine.js";
