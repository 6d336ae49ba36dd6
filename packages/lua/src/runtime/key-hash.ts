// The hashes of Redis's Lua. They decide only the order of a traversal: no look-up here depends on them.
import { spend } from "./budget.js";
import type { LuaValue } from "./values.js";

const number = new Float64Array(1);
const halves = new Int32Array(number.buffer);

/** Redis reads every byte, where stock Lua 5.1 samples a string of 32 bytes or more. */
function hashText(text: string): number {
  spend(text.length);
  let hash = text.length;
  for (let at = text.length - 1; at >= 0; at--) hash ^= (hash << 5) + (hash >>> 2) + text.charCodeAt(at);
  return hash;
}

/** Redis hashes a table, function or coroutine by its address, so for those any order is right. */
export function hashOf(key: LuaValue): number {
  if (typeof key === "string") return hashText(key);
  if (typeof key !== "number" || key === 0) return key === true ? 1 : 0;
  number[0] = key;
  return (halves[0] + halves[1]) | 0;
}

/** The node that a key asks for first, among `size` nodes. Lua calls it the key's main position. */
export const mainPosition = (key: LuaValue, hash: number, size: number): number =>
  typeof key === "number" ? ((hash >>> 0) % (((size - 1) | 1) >>> 0)) | 0 : hash & (size - 1);
