import { ARRAY_LENGTH_MAX } from "../limits.js";
import type { LuaValue } from "./values.js";

export const isElementKey = (key: LuaValue): key is number => typeof key === "number" && (key | 0) === key && key > 0;

/** The exponent of the least power of two that is not below `n`. */
export const ceilingLog2 = (n: number): number => 32 - Math.clz32(n - 1);

/** The size that Lua gives an array part: the largest power of two that the keys fill more than half of. */
export function bestArraySize(
  array: readonly LuaValue[],
  hasHoles: boolean,
  entries: readonly LuaValue[],
  newKey: number | undefined,
): number {
  const keysByLog: number[] = new Array(32).fill(0);
  if (newKey !== undefined) keysByLog[ceilingLog2(newKey)]++;
  for (let at = 0; at < entries.length; at += 2) {
    const key = entries[at];
    if (isElementKey(key) && entries[at + 1] !== undefined) keysByLog[ceilingLog2(key)]++;
  }
  for (let at = 0; hasHoles && at < array.length; at++) if (array[at] === undefined) keysByLog[ceilingLog2(at + 1)]--;
  let best = 0;
  let others = 0;
  for (let log = 0, size = 1; size <= ARRAY_LENGTH_MAX; log++, size *= 2) {
    others += keysByLog[log];
    if (2 * (Math.min(array.length, size) + others) > size) best = size;
  }
  return best;
}
