// JavaScript's regular expressions can take exponential time. RE2's take linear time, and have the syntax that
// RedisJSON's do.
import re2jsSource from "#re2js";

export interface Regex {
  /** Matching takes at most this many steps for each character. */
  programSize(): number;
  test(text: string): boolean;
  testExact(text: string): boolean;
}

interface Re2js {
  readonly RE2JS: { compile(pattern: string): Regex };
  readonly RE2JSException: new () => Error;
}

let re2js: Re2js | undefined;

/** Undefined if the pattern is not valid. The library is loaded for the first, since few programs use any. */
export function compileRegex(pattern: string): Regex | undefined {
  if (re2js === undefined) {
    re2js = {} as Re2js;
    new Function("exports", re2jsSource)(re2js);
  }
  try {
    return re2js.RE2JS.compile(pattern);
  } catch (error) {
    if (error instanceof re2js.RE2JSException) return undefined;
    throw error;
  }
}
