import { ARRAY_LENGTH_MAX } from "../limits.js";
import type { LuaValue } from "./values.js";

export const isElementKey = (key: LuaValue): key is number => typeof key === "number" && (key | 0) === key && key > 0;

/** The exponent of the least power of two that is not below `n`. */
const ceilingLog2 = (n: number): number => 32 - Math.clz32(n - 1);

/** The room that Lua makes for this many keys: none, or a power of two. */
export const powerOfTwoFor = (count: number): number => (count === 0 ? 0 : 1 << ceilingLog2(count));

/** All zeros between calls. */
const keysByLog = new Int32Array(32);

/** The size that Lua gives an array part: the largest power of two that the keys fill more than half of. */
export function bestArraySize(
  array: readonly LuaValue[],
  hasHoles: boolean,
  entries: readonly LuaValue[],
  newKey: LuaValue,
): number {
  const sizeMax = Math.min(2 * array.length + entries.length + 1, ARRAY_LENGTH_MAX);
  if (isElementKey(newKey) && newKey <= sizeMax) keysByLog[ceilingLog2(newKey)]++;
  for (let at = 0; at < entries.length; at += 2) {
    const key = entries[at];
    if (isElementKey(key) && key <= sizeMax && entries[at + 1] !== undefined) keysByLog[ceilingLog2(key)]++;
  }
  for (let at = 0; hasHoles && at < array.length; at++) if (array[at] === undefined) keysByLog[ceilingLog2(at + 1)]--;
  let best = 0;
  let others = 0;
  for (let log = 0, size = 1; size < 2 * sizeMax; log++, size *= 2) {
    others += keysByLog[log];
    keysByLog[log] = 0;
    if (2 * (Math.min(array.length, size) + others) > size) best = size;
  }
  return best;
}
