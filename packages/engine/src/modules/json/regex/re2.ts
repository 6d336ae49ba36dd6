// JavaScript's regular expressions can take exponential time. RE2's take linear time.
import { compileFunction } from "node:vm";
import re2jsSource from "#re2js";

export interface Program {
  /** Matching takes at most this many steps for each character. */
  programSize(): number;
  test(text: string): boolean;
}

interface Re2js {
  readonly RE2JS: {
    readonly LOOKBEHINDS: number;
    compile(pattern: string, flags: number): Program & { testExact(text: string): boolean };
  };
  readonly RE2JSException: new () => Error;
}

let re2js: Re2js | undefined;

/**
 * The library is loaded for the first pattern, since few programs use any. It is compiled as Node compiles a module,
 * because `new Function` throws under --disallow-code-generation-from-strings. No byte of a pattern becomes code.
 */
function load(): Re2js {
  const exported = {};
  compileFunction(re2jsSource, ["exports"], { filename: "re2js" })(exported);
  return exported as Re2js;
}

/** Takes RE2's own syntax. Undefined if RE2 refuses the pattern. */
export function compileRe2(pattern: string, { isWhole = false, mayLookBehind = false } = {}): Program | undefined {
  re2js ??= load();
  try {
    const program = re2js.RE2JS.compile(pattern, mayLookBehind ? re2js.RE2JS.LOOKBEHINDS : 0);
    return isWhole ? { programSize: () => program.programSize(), test: (text) => program.testExact(text) } : program;
  } catch (error) {
    if (error instanceof re2js.RE2JSException) return undefined;
    throw error;
  }
}
