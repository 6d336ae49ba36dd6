import { ARRAY_LENGTH_MAX } from "../limits.js";
import { bestArraySize, isElementKey, powerOfTwoFor } from "./array-size.js";
import { borderAfter, borderWithin } from "./border.js";
import { outOfMemory, reserve, spend } from "./budget.js";
import { EMPTY, GROWTH_BYTES_PER_ENTRY, HashPart } from "./hash-part.js";
import { machine } from "./stack.js";
import type { LuaValue } from "./values.js";

/** Cursors below this point into the array part. */
const FIRST_NODE_CURSOR = 2 ** 28;
/** What V8 allocates for each slot when an array has to grow, at most. */
const GROWTH_BYTES_PER_ELEMENT = 24;

/**
 * A Lua table. All access here is raw: metamethods and the read-only flag are the caller's concern.
 *
 * A key is in the array part exactly when it would be in C Lua, since `#` and the order of a traversal depend on that.
 */
export class LuaTable extends HashPart {
  /** The values at 1, 2, 3 and so on. A sequence may go on in `entries`. */
  declare array: LuaValue[];
  declare metatable: LuaTable | undefined;
  declare isReadOnly: boolean;
  /** The size of the array part. The keys up to it are never in `entries`, and those beyond `array` are nil. */
  declare private capacity: number;
  declare private mayHaveHoles: boolean;
  /** Whether `entries` may have keys that a larger array part would take. */
  declare private mayHaveElementKeys: boolean;

  /**
   * Takes over the arrays. `array` must hold no nil, and `entries` no key twice and no number as a key. The sizes are
   * those that C Lua would create the table with. Without them, it is as if each key had been added to an empty table.
   */
  constructor(array = EMPTY, entries = EMPTY, capacity = powerOfTwoFor(array.length), nodeCount = 0) {
    super(entries, nodeCount);
    this.array = array;
    this.metatable = undefined;
    this.isReadOnly = false;
    this.capacity = capacity;
    this.mayHaveHoles = false;
    this.mayHaveElementKeys = false;
    machine.fuel -= array.length;
  }

  /** Takes over an array that may hold nils. The table is what assigning each value in turn would make. */
  static fromList(values: LuaValue[]): LuaTable {
    if (!values.includes(undefined)) return new LuaTable(values);
    const table = new LuaTable();
    for (let at = 0; at < values.length; at++) table.set(at + 1, values[at]);
    return table;
  }

  /** The table is what assigning each field in turn would make. */
  static fromRecord(fields: Readonly<Record<string, LuaValue>>): LuaTable {
    const entries: LuaValue[] = [];
    for (const name in fields) if (fields[name] !== undefined) entries.push(name, fields[name]);
    return new LuaTable(EMPTY, entries);
  }

  /** C Lua makes room for all of a library at once. Given its fields in Redis's order, `pairs` agrees with Redis. */
  static fromLibrary(fields: Readonly<Record<string, LuaValue>>): LuaTable {
    const table = LuaTable.fromRecord(fields);
    table.firstNodeCount = powerOfTwoFor(table.entries.length >> 1);
    return table;
  }

  /** The `#` operator. */
  get length(): number {
    const { array, capacity } = this;
    if (!this.mayHaveHoles && !this.mayHaveElementKeys) return array.length;
    if (array.length < capacity || (capacity > 0 && array[capacity - 1] === undefined)) {
      return this.mayHaveHoles ? borderWithin(this, 0, capacity) : array.length;
    }
    return borderAfter(this, capacity);
  }

  get(key: LuaValue): LuaValue {
    if (typeof key === "string") return this.getField(key);
    if (isElementKey(key) && key <= this.capacity) return key <= this.array.length ? this.array[key - 1] : undefined;
    const at = this.find(key);
    return at < 0 ? undefined : this.entries[at + 1];
  }

  /** The values from 1 up to the first nil, which the caller must not change. */
  sequence(): readonly LuaValue[] {
    const { array } = this;
    const end = array.indexOf(undefined);
    if (end >= 0) return array.slice(0, end);
    if (!this.mayHaveElementKeys) return array;
    const values = array.slice();
    for (let value = this.get(values.length + 1); value !== undefined; value = this.get(values.length + 1)) {
      values.push(value);
    }
    return values;
  }

  /** The key must not be nil or NaN. */
  set(key: LuaValue, value: LuaValue): void {
    if (isElementKey(key) && (key <= this.capacity || this.growsArrayFor(key))) {
      this.setElement(key, value);
      return;
    }
    const at = this.findKey(key);
    machine.hint = Math.max(at, 0);
    if (at < 0 || this.entries[at + 1] === undefined) {
      this.insert(at, key, value);
    } else {
      this.entries[at + 1] = value;
      if (value === undefined) this.noteRemoval(at);
    }
  }

  /** Stores the list part of a constructor from `offset + 1` on, and takes over the array. */
  setList(offset: number, values: LuaValue[]): void {
    machine.fuel -= values.length;
    const end = offset + values.length;
    if (end > this.capacity) {
      if (this.entries.length === 0) this.capacity = end;
      else this.resize(end, this.layOut().size);
    }
    if (offset === 0 && this.array.length === 0) {
      this.array = values;
      this.mayHaveHoles = values.includes(undefined);
    } else {
      for (let at = 0; at < values.length; at++) this.setElement(offset + at + 1, values[at]);
    }
  }

  /** The cursor of the first pair after `cursor`, or -1. A traversal starts from -1. */
  advance(cursor: number): number {
    const { array } = this;
    if (cursor >= FIRST_NODE_CURSOR) return this.nodeAfter(cursor - FIRST_NODE_CURSOR);
    for (let next = cursor + 1; next < array.length; next++) {
      if (array[next] !== undefined) return next;
      machine.fuel--;
    }
    return this.entries.length === 0 ? -1 : this.nodeAfter(-1);
  }

  keyAt(cursor: number): LuaValue {
    return cursor < FIRST_NODE_CURSOR ? cursor + 1 : this.entries[this.entryAt(cursor)];
  }

  valueAt(cursor: number): LuaValue {
    return cursor < FIRST_NODE_CURSOR ? this.array[cursor] : this.entries[this.entryAt(cursor) + 1];
  }

  /** Whether a cursor still points at its key. Adding a key to the table may have moved the others. */
  isCursorOf(cursor: number, key: LuaValue): boolean {
    if (cursor < FIRST_NODE_CURSOR) return cursor < this.capacity;
    return this.layout?.holds(cursor - FIRST_NODE_CURSOR, key) === true;
  }

  /** The cursor of a key, which may have been removed during the traversal. */
  cursorOf(key: LuaValue): number | undefined {
    if (isElementKey(key) && key <= this.capacity) return key - 1;
    const at = this.findKey(key);
    const node = at < 0 ? -1 : this.layOut().nodeOf(at);
    return node < 0 ? undefined : FIRST_NODE_CURSOR + node;
  }

  /** Keys must not be added meanwhile. */
  *[Symbol.iterator](): Generator<[key: LuaValue, value: LuaValue]> {
    for (let at = this.advance(-1); at >= 0; at = this.advance(at)) yield [this.keyAt(at), this.valueAt(at)];
  }

  private entryAt(cursor: number): number {
    return this.layOut().keyOf(cursor - FIRST_NODE_CURSOR);
  }

  /** A reserved field has a node even while it is nil. */
  private nodeAfter(previous: number): number {
    const layout = this.layOut();
    let node = layout.nextLive(previous);
    while (node >= 0 && this.entries[layout.keyOf(node) + 1] === undefined) node = layout.nextLive(node);
    return node < 0 ? -1 : FIRST_NODE_CURSOR + node;
  }

  /** Sets a key that holds no value. If the nodes have run out, the array part may be resized first, and take it. */
  private insert(at: number, key: LuaValue, value: LuaValue): void {
    const isElement = isElementKey(key);
    if ((isElement || this.capacity > 0 || this.mayHaveElementKeys) && this.isFullFor(key, at) && this.rebalance(key)) {
      this.set(key, value);
      return;
    }
    if (isElement) this.mayHaveElementKeys = true;
    this.insertEntry(at, key, value);
  }

  /** A shortcut for what `rebalance` does when a plain list is full and gets one more element. */
  private growsArrayFor(key: number): boolean {
    if (key !== this.array.length + 1 || this.mayHaveHoles || this.entries.length > 0 || this.firstNodeCount > 0) {
      return false;
    }
    if (key > ARRAY_LENGTH_MAX) throw outOfMemory();
    reserve(key * GROWTH_BYTES_PER_ELEMENT);
    this.capacity = powerOfTwoFor(key);
    return true;
  }

  /** When a new key finds no node, C Lua chooses the size of the array part anew. Returns whether that has changed. */
  private rebalance(newKey: LuaValue): boolean {
    const { array, entries, mayHaveHoles } = this;
    spend(entries.length + (mayHaveHoles ? array.length : 0));
    const capacity = bestArraySize(array, mayHaveHoles, entries, newKey);
    if (capacity === this.capacity) return false;
    this.resize(capacity, 0);
    const newKeyCount = isElementKey(newKey) && newKey <= capacity ? 0 : 1;
    this.firstNodeCount = powerOfTwoFor((this.entries.length >> 1) + newKeyCount);
    return true;
  }

  /** Moves keys between the two parts. Those left in `entries` are put in the order in which C Lua fills its new nodes. */
  private resize(capacity: number, nodeCount: number): void {
    const { array, entries } = this;
    reserve(Math.max(capacity, array.length) * GROWTH_BYTES_PER_ELEMENT + entries.length * GROWTH_BYTES_PER_ENTRY);
    const order = this.entryOrder();
    const kept: LuaValue[] = [];
    for (let at = capacity; at < array.length; at++) if (array[at] !== undefined) kept.push(at + 1, array[at]);
    if (capacity < array.length) this.array = array.slice(0, capacity);
    this.capacity = capacity;
    this.mayHaveElementKeys = kept.length > 0;
    for (let nth = order.length - 1; nth >= 0; nth--) {
      const key = entries[order[nth]];
      const value = entries[order[nth] + 1];
      if (isElementKey(key) && key <= capacity) {
        this.setElement(key, value);
      } else {
        kept.push(key, value);
        this.mayHaveElementKeys ||= isElementKey(key);
      }
    }
    this.mayHaveHoles &&= this.array.includes(undefined);
    this.restartWith(kept, nodeCount);
  }

  /** The key must be within the capacity. */
  private setElement(key: number, value: LuaValue): void {
    const { array } = this;
    if (value === undefined) {
      this.removeElement(key);
    } else if (key <= array.length) {
      array[key - 1] = value;
    } else if (key === array.length + 1) {
      if (key === 1) this.array = [value];
      else array.push(value);
    } else {
      if (array.length === 0) this.array = [];
      machine.fuel -= key - array.length;
      while (this.array.length < key - 1) this.array.push(undefined);
      this.array.push(value);
      this.mayHaveHoles = true;
    }
  }

  private removeElement(key: number): void {
    if (key === this.array.length) {
      this.array.pop();
    } else if (key < this.array.length) {
      this.array[key - 1] = undefined;
      this.mayHaveHoles = true;
    }
  }
}
