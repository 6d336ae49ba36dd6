// A border is a key that holds a value while the next does not. `#` gives one, and a table with holes has several, so
// these searches look at the keys that C Lua looks at.
import { spend } from "./budget.js";
import type { LuaValue } from "./values.js";

interface Elements {
  get(key: number): LuaValue;
}

const DOUBLED_KEY_MAX = 2 ** 31 - 3;

/** `present` is zero or holds a value, and `absent` does not. */
export function borderWithin(table: Elements, present: number, absent: number): number {
  let low = present;
  for (let high = absent; high - low > 1; ) {
    const middle = (low + high) >>> 1;
    if (table.get(middle) === undefined) high = middle;
    else low = middle;
  }
  return low;
}

function firstBorder(table: Elements): number {
  let length = 0;
  for (; table.get(length + 1) !== undefined; length++) spend(1);
  return length;
}

/** `start` is zero or holds a value. */
export function borderAfter(table: Elements, start: number): number {
  let present = start;
  for (let key = start + 1; key <= DOUBLED_KEY_MAX; key *= 2) {
    if (table.get(key) === undefined) return borderWithin(table, present, key);
    present = key;
  }
  return firstBorder(table);
}
