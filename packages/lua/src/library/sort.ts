// Quicksort on a median of three. It makes the comparisons that Lua 5.1 makes, so that ties end in the same order.
import { reserve, spend } from "../runtime/budget.js";
import { enter } from "../runtime/calls.js";
import { runtimeError } from "../runtime/error.js";
import { lessThan } from "../runtime/operators.js";
import { depthOfBytes, machine, NATIVE, type Routine } from "../runtime/stack.js";
import type { LuaTable } from "../runtime/table.js";
import { firstOf, isTruthy, type LuaFunction, type LuaValue } from "../runtime/values.js";

/** The recursion here is at most 25 calls deep. */
const SORTING: Routine = { ...NATIVE, size: depthOfBytes(6 * 1024) };
const BYTES_PER_ITEM = 16;

function swap(items: LuaValue[], a: number, b: number): void {
  const item = items[a];
  items[a] = items[b];
  items[b] = item;
}

function precedes(a: LuaValue, b: LuaValue, comparator: LuaFunction | undefined): boolean {
  return comparator === undefined ? lessThan(a, b, 0) : isTruthy(firstOf(comparator(a, b)));
}

/** Splits the range around the pivot at `high - 1`. Returns the pivot's place, or -1 if the order contradicts itself. */
function partition(items: LuaValue[], low: number, high: number, comparator: LuaFunction | undefined): number {
  const pivot = items[high - 1];
  let up = low;
  let down = high - 1;
  for (;;) {
    while (precedes(items[++up], pivot, comparator)) if (up > high) return -1;
    while (precedes(pivot, items[--down], comparator)) if (down < low) return -1;
    if (down < up) break;
    swap(items, up, down);
  }
  swap(items, high - 1, up);
  return up;
}

/** Returns false if the order contradicts itself. */
function sortRange(items: LuaValue[], from: number, to: number, comparator: LuaFunction | undefined): boolean {
  let low = from;
  let high = to;
  while (low < high) {
    spend(high - low);
    if (precedes(items[high], items[low], comparator)) swap(items, low, high);
    if (high - low === 1) break;
    const middle = (low + high) >> 1;
    if (precedes(items[middle], items[low], comparator)) swap(items, middle, low);
    else if (precedes(items[high], items[middle], comparator)) swap(items, middle, high);
    if (high - low === 2) break;
    swap(items, middle, high - 1);
    const split = partition(items, low, high, comparator);
    if (split < 0) return false;
    // Only the smaller side is sorted by recursion.
    if (split - low < high - split) {
      if (!sortRange(items, low, split - 1, comparator)) return false;
      low = split + 1;
    } else {
      if (!sortRange(items, split + 1, high, comparator)) return false;
      high = split - 1;
    }
  }
  return true;
}

export function sortElements(table: LuaTable, comparator: LuaFunction | undefined): void {
  // A copy is sorted, because the comparator may change the table.
  const { length } = table;
  const items = table.array.slice(0, length);
  for (; items.length < length; reserve(BYTES_PER_ITEM)) items.push(table.get(items.length + 1));
  const depth = enter(SORTING);
  const isOrdered = sortRange(items, 0, items.length - 1, comparator);
  machine.depth = depth;
  if (!isOrdered) throw runtimeError("invalid order function for sorting");
  for (let at = 0; at < items.length; at++) table.set(at + 1, items[at]);
}
