import { checkFunction, checkInteger, checkString, checkTable } from "../runtime/arguments.js";
import { spend } from "../runtime/budget.js";
import { callBack } from "../runtime/calls.js";
import { LuaError, runtimeError } from "../runtime/error.js";
import { READ_ONLY_MESSAGE } from "../runtime/indexing.js";
import { nextCursor } from "../runtime/iterators.js";
import type { LuaTable } from "../runtime/table.js";
import { firstOf, type LuaResult, type LuaValue, NO_VALUES, toText, typeName } from "../runtime/values.js";
import { sortElements } from "./sort.js";
import { TextBuilder } from "./text-builder.js";

export function checkWritable(table: LuaTable): LuaTable {
  if (table.isReadOnly) throw new LuaError(READ_ONLY_MESSAGE);
  return table;
}

function shiftUp(table: LuaTable, first: number, last: number): void {
  table.set(last + 1, table.get(last));
  const { array } = table;
  let key = last - 1;
  // The sequence may go on beyond the array part.
  if (array.length > last) for (; key >= first && key > 0; key--) array[key] = array[key - 1];
  spend(last - key);
  for (; key >= first; key--) {
    spend(1);
    table.set(key + 1, table.get(key));
  }
}

function insert(...args: LuaValue[]): LuaResult {
  const table = checkTable(args[0], 1);
  const { length } = table;
  if (args.length !== 2 && args.length !== 3) throw runtimeError("wrong number of arguments to 'insert'");
  const position = args.length === 2 ? length + 1 : checkInteger(args[1], 2) | 0;
  checkWritable(table);
  if (position <= length) shiftUp(table, position, length);
  table.set(position, args[args.length - 1]);
  return NO_VALUES;
}

function remove(target: LuaValue, index: LuaValue): LuaResult {
  const table = checkTable(target, 1);
  const { length } = table;
  const position = checkInteger(index, 2, length) | 0;
  if (position < 1 || position > length) return NO_VALUES;
  const removed = checkWritable(table).get(position);
  spend(length - position);
  const { array } = table;
  if (length <= array.length) for (let at = position; at < length; at++) array[at - 1] = array[at];
  else for (let key = position; key < length; key++) table.set(key, table.get(key + 1));
  table.set(length, undefined);
  return removed;
}

function concat(target: LuaValue, separator: LuaValue, from: LuaValue, to: LuaValue): LuaResult {
  const between = checkString(separator, 2, "");
  const table = checkTable(target, 1);
  const first = checkInteger(from, 3, 1) | 0;
  const last = checkInteger(to, 4, table.length) | 0;
  const text = new TextBuilder();
  for (let index = first; index <= last; index++) {
    const value = table.get(index);
    const piece = toText(value);
    if (piece === undefined)
      throw runtimeError(`invalid value (${typeName(value)}) at index ${index} in table for 'concat'`);
    text.add(piece);
    if (index < last) text.add(between);
  }
  return text.finish();
}

function maxn(target: LuaValue): LuaResult {
  let largest = 0;
  for (const [key] of checkTable(target, 1)) {
    spend(1);
    if (typeof key === "number" && key > largest) largest = key;
  }
  return largest;
}

function sort(target: LuaValue, comparator: LuaValue): LuaResult {
  const table = checkTable(target, 1);
  sortElements(table, comparator === undefined ? undefined : checkFunction(comparator, 2));
  return NO_VALUES;
}

function visit(pairs: Iterable<LuaValue[]>, visitor: LuaValue): LuaResult {
  checkFunction(visitor, 2);
  for (const pair of pairs) {
    const result = firstOf(callBack(visitor, pair));
    if (result !== undefined) return result;
  }
  return NO_VALUES;
}

function* pairsOf(table: LuaTable): Generator<LuaValue[]> {
  for (let cursor = table.advance(-1); cursor >= 0; ) {
    const key = table.keyAt(cursor);
    yield [key, table.valueAt(cursor)];
    cursor = nextCursor(table, cursor, key);
  }
}

function* elementsOf(table: LuaTable): Generator<LuaValue[]> {
  for (let index = 1, { length } = table; index <= length; index++) yield [index, table.get(index)];
}

function setn(target: LuaValue): never {
  checkTable(target, 1);
  throw runtimeError("'setn' is obsolete");
}

export const table = {
  concat,
  foreach: (target, visitor) => visit(pairsOf(checkTable(target, 1)), visitor),
  foreachi: (target, visitor) => visit(elementsOf(checkTable(target, 1)), visitor),
  getn: (target) => checkTable(target, 1).length,
  maxn,
  insert,
  remove,
  setn,
  sort,
} satisfies Record<string, LuaValue>;
