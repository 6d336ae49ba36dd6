// JavaScript's regular expressions can take exponential time. RE2's take linear time.
import re2jsSource from "#re2js";
import { loadedOnUse } from "../../../base/libraries.js";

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

const library = loadedOnUse<Re2js>("re2js", re2jsSource);

/** Takes RE2's own syntax. Undefined if RE2 refuses the pattern. */
export function compileRe2(pattern: string, { isWhole = false, mayLookBehind = false } = {}): Program | undefined {
  const re2js = library();
  try {
    const program = re2js.RE2JS.compile(pattern, mayLookBehind ? re2js.RE2JS.LOOKBEHINDS : 0);
    return isWhole ? { programSize: () => program.programSize(), test: (text) => program.testExact(text) } : program;
  } catch (error) {
    if (error instanceof re2js.RE2JSException) return undefined;
    throw error;
  }
}
