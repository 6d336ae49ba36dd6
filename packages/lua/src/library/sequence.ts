import { spend } from "../runtime/budget.js";
import type { LuaTable } from "../runtime/table.js";

/** How many keys a table has and the largest of them, if all are whole numbers from 1 up. */
export function measureSequence(table: LuaTable): { count: number; last: number } | undefined {
  const { array, entries } = table;
  let count = 0;
  let last = 0;
  for (let at = 0; at < entries.length; at += 2) {
    if (entries[at + 1] === undefined) continue;
    const key = entries[at];
    if (typeof key !== "number" || key < 1 || !Number.isInteger(key)) return undefined;
    count++;
    last = Math.max(last, key);
  }
  for (let at = 0; at < array.length; at++) {
    if (array[at] === undefined) continue;
    count++;
    last = Math.max(last, at + 1);
  }
  spend(array.length + entries.length);
  return { count, last };
}
