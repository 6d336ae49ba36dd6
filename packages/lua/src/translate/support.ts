// Everything that translated code can name, besides its own registers, constants and inner functions.

import { modulo, power } from "../numbers/arithmetic.js";
import { checkpoint } from "../runtime/budget.js";
import { append, callable, callWithList, enter, finishTailCalls, HANDED_BACK, handBack } from "../runtime/calls.js";
import { Activation, CallRequest, RESUMABLE } from "../runtime/coroutine.js";
import { globals } from "../runtime/environment.js";
import { EMPTY } from "../runtime/hash-part.js";
import { getField, getIndex, setIndex } from "../runtime/indexing.js";
import { nextCursor, nextElement, nextPair } from "../runtime/iterators.js";
import { arithmetic, concat, equal, lengthOf, lessOrEqual, lessThan, loopBound } from "../runtime/operators.js";
import { machine, positions, routines } from "../runtime/stack.js";
import { LuaTable } from "../runtime/table.js";
import { isList, type LuaValue, NO_VALUES } from "../runtime/values.js";

/** Lua 5.1's `arg`, in a function that takes `...` and does not use it. */
function argumentTable(values: LuaValue[]): LuaTable {
  const table = new LuaTable(EMPTY, ["n", values.length], values.length, 1);
  table.setList(0, values);
  return table;
}

export const SUPPORT = {
  Activation,
  append,
  argumentTable,
  arithmetic,
  callable,
  CallRequest,
  callWithList,
  checkpoint,
  concat,
  EMPTY,
  enter,
  equal,
  finishTailCalls,
  getField,
  getIndex,
  globals,
  HANDED_BACK,
  handBack,
  isList,
  lengthOf,
  lessOrEqual,
  lessThan,
  loopBound,
  LuaTable,
  machine,
  modulo,
  nextCursor,
  nextElement,
  nextPair,
  NO_VALUES,
  positions,
  power,
  RESUMABLE,
  routines,
  setIndex,
};
