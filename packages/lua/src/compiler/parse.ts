import { parse } from "#fengari";
import { INSTRUCTIONS_MAX } from "../limits.js";
import { parseNumber } from "../numbers/parse.js";
import type { Prototype } from "./bytecode.js";
import { chunkLabel } from "./names.js";

/** Source that is not Lua 5.1. The message reads like "user_script:1: unexpected symbol near '+'". */
export class LuaSyntaxError extends Error {}

export function parseChunk(source: string, chunkName: string): Prototype {
  // The leading space keeps fengari from taking the source for a precompiled chunk.
  const result = parse(Buffer.from(` ${source}`, "latin1"), parseNumber, INSTRUCTIONS_MAX);
  if (typeof result === "string") throw new LuaSyntaxError(chunkLabel(chunkName) + result);
  return result;
}
