// The iterators of `pairs` and `ipairs`. A `for` loop recognises them and walks the table itself.
import { checkInteger, checkTable } from "./arguments.js";
import { LuaError } from "./error.js";
import type { LuaTable } from "./table.js";
import { type LuaResult, type LuaValue, NO_VALUES } from "./values.js";

function cursorAfter(table: LuaTable, key: LuaValue): number {
  const previous = key === undefined ? -1 : table.cursorOf(key);
  if (previous === undefined) throw new LuaError("invalid key to 'next'");
  return table.advance(previous);
}

/** One step of a traversal during which the script runs. If that has moved the key, it goes on from the key's new place. */
export const nextCursor = (table: LuaTable, cursor: number, key: LuaValue): number =>
  table.isCursorOf(cursor, key) ? table.advance(cursor) : cursorAfter(table, key);

export function nextPair(target: LuaValue, key: LuaValue): LuaResult {
  const table = checkTable(target, 1);
  const cursor = cursorAfter(table, key);
  return cursor < 0 ? undefined : [table.keyAt(cursor), table.valueAt(cursor)];
}

export function nextElement(target: LuaValue, previous: LuaValue): LuaResult {
  const index = checkInteger(previous, 2) + 1;
  const value = checkTable(target, 1).get(index);
  return value === undefined ? NO_VALUES : [index, value];
}
