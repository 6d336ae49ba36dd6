import fengariSource from "#fengari";
import { INSTRUCTIONS_MAX } from "../limits.js";
import { parseNumber } from "../numbers/parse.js";
import type { Prototype } from "./bytecode.js";
import { chunkLabel } from "./names.js";

/** Source that is not Lua 5.1. The message reads like "user_script:1: unexpected symbol near '+'". */
export class LuaSyntaxError extends Error {}

interface Fengari {
  /** Returns the main function, or a syntax error such as ":1: unexpected symbol near '+'". */
  parse(bytes: Uint8Array, readNumber: typeof parseNumber, instructionsMax: number): Prototype | string;
}

let fengari: Fengari | undefined;

/** It is loaded for the first script, since that takes several milliseconds, and many test files run none. */
function loadFengari(): Fengari {
  const exported = {};
  new Function("exports", fengariSource)(exported);
  return exported as Fengari;
}

export function parseChunk(source: string, chunkName: string): Prototype {
  fengari ??= loadFengari();
  // The leading space keeps fengari from taking the source for a precompiled chunk.
  const result = fengari.parse(Buffer.from(` ${source}`, "latin1"), parseNumber, INSTRUCTIONS_MAX);
  if (typeof result === "string") throw new LuaSyntaxError(chunkLabel(chunkName) + result);
  return result;
}
