import fengariSource from "#fengari";
import { INSTRUCTIONS_MAX } from "../limits.js";
import { GLOBALS_UPVALUE, type Prototype } from "./bytecode.js";
import { Lexer, SourceError } from "./lexer.js";
import { chunkLabel } from "./names.js";

/** Source that is not Lua 5.1. The message reads like "user_script:1: unexpected symbol near '+'". */
export class LuaSyntaxError extends Error {}

interface Fengari {
  /** Returns the main function. It reports a syntax error through the lexer. */
  parse(lexer: Lexer, globalsName: string, instructionsMax: number): Prototype;
}

let fengari: Fengari | undefined;

/** It is loaded for the first script, since many test files run none. */
function loadFengari(): Fengari {
  const exported = {};
  new Function("exports", fengariSource)(exported);
  return exported as Fengari;
}

export function parseChunk(source: string, chunkName: string): Prototype {
  fengari ??= loadFengari();
  try {
    return fengari.parse(new Lexer(source), GLOBALS_UPVALUE, INSTRUCTIONS_MAX);
  } catch (error) {
    throw error instanceof SourceError ? new LuaSyntaxError(chunkLabel(chunkName) + error.message) : error;
  }
}
