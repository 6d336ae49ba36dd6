// Compiling source from inside a script. Precompiled chunks are never accepted.
import { LuaSyntaxError } from "../compiler/parse.js";
import { checkFunction, checkString } from "../runtime/arguments.js";
import { reserve, spend } from "../runtime/budget.js";
import { callBack } from "../runtime/calls.js";
import { runtimeError } from "../runtime/error.js";
import { firstOf, type LuaResult, type LuaValue, toText } from "../runtime/values.js";
import { compile } from "../translate/routine.js";
import { protect } from "./errors.js";
import { TextBuilder } from "./text-builder.js";

const STEPS_PER_COMPILATION = 5000;
const COMPILER_BYTES_PER_SOURCE_BYTE = 8;

function tryCompile(source: string, chunkName: string): LuaResult {
  spend(STEPS_PER_COMPILATION);
  reserve(source.length * COMPILER_BYTES_PER_SOURCE_BYTE);
  try {
    return compile(source, chunkName);
  } catch (thrown) {
    if (thrown instanceof LuaSyntaxError) return [undefined, thrown.message];
    throw thrown;
  }
}

export function loadstring(source: LuaValue, chunkName: LuaValue): LuaResult {
  const text = checkString(source, 1);
  return tryCompile(text, checkString(chunkName, 2, text));
}

export function load(reader: LuaValue, chunkName: LuaValue): LuaResult {
  const name = checkString(chunkName, 2, "=(load)");
  checkFunction(reader, 1);
  const [wasRead, source] = protect(() => {
    const text = new TextBuilder();
    for (;;) {
      const value = firstOf(callBack(reader, []));
      if (value === undefined || value === "") return text.finish();
      const piece = toText(value);
      if (piece === undefined) throw runtimeError("reader function must return a string");
      text.add(piece);
    }
  });
  return wasRead ? tryCompile(`${source}`, name) : [undefined, source];
}
