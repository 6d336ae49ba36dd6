import { hash } from "node:crypto";
import { ARRAY_LENGTH_MAX, HASH_KEYS_MAX } from "../limits.js";
import { bestArraySize, ceilingLog2, isElementKey } from "./array-size.js";
import { outOfMemory, reserve, spend, spendOnComparing } from "./budget.js";
import { machine } from "./stack.js";
import type { LuaValue } from "./values.js";

/** Shared by every part that is empty, and so never written to. */
export const EMPTY: LuaValue[] = [];
/** Up to this length, searching `entries` is quicker than keeping a Map. */
const SEARCHED_ENTRIES_MAX = 16;
/** Making the Map costs about as much as this many searches, and many a table is dropped before it has had them. */
const SEARCHES_BEFORE_INDEX = 12;
/** Cursors below this point into the array part. */
const FIRST_ENTRY_CURSOR = 2 ** 28;
/** What V8 allocates for each slot when an array or a Map has to grow, at most. */
const GROWTH_BYTES_PER_ELEMENT = 24;
const GROWTH_BYTES_PER_ENTRY = 40;

/** V8 hashes a longer string by its length alone, so such keys would all collide. */
const HASHED_LENGTH_MAX = 16_383;

/** A digest starts with a character that no Lua string holds. */
const indexKey = (key: LuaValue): LuaValue =>
  typeof key === "string" && key.length > HASHED_LENGTH_MAX ? `\u0100${hash("sha256", key)}` : key;

/** A Lua table. All access here is raw: metamethods and the read-only flag are the caller's concern. */
export class LuaTable {
  /** The values at 1, 2, 3 and so on. The key after the last one is never in `entries`. */
  declare array: LuaValue[];
  /** Other keys and their values, alternating, in the order of insertion. A removed key stays a while, with nil. */
  declare entries: LuaValue[];
  declare metatable: LuaTable | undefined;
  declare isReadOnly: boolean;
  /** Where each key is in a long `entries`. */
  declare private index: Map<LuaValue, number> | undefined;
  /** How often a long `entries` has been searched without one. */
  declare private searches: number;
  /** The size that C Lua's array part would have, which decides the length of a table with holes. */
  declare private capacity: number;
  declare private mayHaveHoles: boolean;
  /** The entries before this one are all removed, so that `next` need not pass them again as a queue drains. */
  declare private firstEntryAt: number;

  /** Takes over the arrays. `array` must hold no nil, and `entries` no key twice and no number as a key. */
  constructor(array = EMPTY, entries = EMPTY) {
    this.array = array;
    this.entries = entries;
    this.metatable = undefined;
    this.isReadOnly = false;
    this.index = undefined;
    this.searches = 0;
    this.capacity = array.length;
    this.mayHaveHoles = false;
    this.firstEntryAt = 0;
    machine.fuel -= array.length;
  }

  /** Takes over an array that may hold nils, as `{...}` does. */
  static fromList(values: LuaValue[]): LuaTable {
    const table = new LuaTable();
    table.setList(0, values);
    return table;
  }

  static fromRecord(fields: Readonly<Record<string, LuaValue>>): LuaTable {
    const entries: LuaValue[] = [];
    for (const name in fields) entries.push(name, fields[name]);
    return new LuaTable(EMPTY, entries);
  }

  /** The `#` operator. */
  get length(): number {
    const { array } = this;
    if (!this.mayHaveHoles || array[this.capacity - 1] !== undefined) return array.length;
    let present = 0;
    for (let absent = this.capacity; absent - present > 1; ) {
      const middle = (present + absent) >> 1;
      if (array[middle - 1] === undefined) absent = middle;
      else present = middle;
    }
    return present;
  }

  get(key: LuaValue): LuaValue {
    if (typeof key === "string") return this.getField(key);
    if (isElementKey(key) && key <= this.array.length) return this.array[key - 1];
    const at = this.find(key);
    return at < 0 ? undefined : this.entries[at + 1];
  }

  getField(name: string): LuaValue {
    const at = this.findName(name);
    return at < 0 ? undefined : this.entries[at + 1];
  }

  /** The key must not be nil or NaN. */
  set(key: LuaValue, value: LuaValue): void {
    if (isElementKey(key)) {
      this.setElement(key, value);
      return;
    }
    const at = this.findKey(key);
    machine.hint = Math.max(at, 0);
    if (this.mayHaveHoles && at < 0 && value !== undefined && this.isHashFull()) this.resizeArray(undefined);
    this.setEntry(at, key, value);
  }

  /** Adds a new field, with nil. Returns where its value is in `entries`, which holds until a key is next set. */
  reserveField(name: string): number {
    this.entries = [...this.entries, name, undefined];
    this.index = undefined;
    return this.entries.length - 1;
  }

  /** Stores the list part of a constructor from `offset + 1` on, and takes over the array. */
  setList(offset: number, values: LuaValue[]): void {
    machine.fuel -= values.length;
    if (this.array.length < offset) this.extendArrayTo(offset);
    if (this.entries.length > 0) {
      for (let at = 1; at <= values.length; at++) this.setEntry(this.find(offset + at), offset + at, undefined);
    }
    if (this.array.length === 0) this.array = values;
    else for (let at = 0; at < values.length; at++) this.array[offset + at] = values[at];
    this.capacity = this.array.length;
    this.mayHaveHoles ||= values.includes(undefined);
    if (this.entries.length > 0) this.adoptFollowingElements();
  }

  /** The cursor of the first pair after `cursor`, or -1. A traversal starts from -1. */
  advance(cursor: number): number {
    const { array } = this;
    if (cursor >= FIRST_ENTRY_CURSOR) return this.entryFrom(cursor - FIRST_ENTRY_CURSOR + 2);
    for (let next = cursor + 1; next < array.length; next++) {
      if (array[next] !== undefined) return next;
      machine.fuel--;
    }
    const first = this.entryFrom(this.firstEntryAt);
    this.firstEntryAt = first < 0 ? this.entries.length : first - FIRST_ENTRY_CURSOR;
    return first;
  }

  keyAt(cursor: number): LuaValue {
    return cursor < FIRST_ENTRY_CURSOR ? cursor + 1 : this.entries[cursor - FIRST_ENTRY_CURSOR];
  }

  valueAt(cursor: number): LuaValue {
    return cursor < FIRST_ENTRY_CURSOR ? this.array[cursor] : this.entries[cursor - FIRST_ENTRY_CURSOR + 1];
  }

  /** The cursor of a key, which may have been removed during the traversal. */
  cursorOf(key: LuaValue): number | undefined {
    if (isElementKey(key) && key <= this.array.length) return key - 1;
    const at = this.findKey(key);
    if (at >= 0) return FIRST_ENTRY_CURSOR + at;
    // Removing the last element shortens the array.
    return isElementKey(key) && key <= this.capacity ? key - 1 : undefined;
  }

  *[Symbol.iterator](): Generator<[key: LuaValue, value: LuaValue]> {
    for (let at = this.advance(-1); at >= 0; at = this.advance(at)) yield [this.keyAt(at), this.valueAt(at)];
  }

  /** Where a name is in `entries`, or -1. Apart from `find`, so that V8 compiles its comparison for strings. */
  findName(name: string): number {
    const { entries } = this;
    spendOnComparing(name);
    if (entries.length > SEARCHED_ENTRIES_MAX && this.isIndexDue()) return this.findInIndex(name);
    for (let at = 0; at < entries.length; at += 2) {
      const key = entries[at];
      if (typeof key === "string" && key.length === name.length && key === name) return at;
    }
    return -1;
  }

  private entryFrom(start: number): number {
    const { entries } = this;
    for (let at = start; at < entries.length; at += 2) {
      if (entries[at + 1] !== undefined) return FIRST_ENTRY_CURSOR + at;
      machine.fuel--;
    }
    return -1;
  }

  private findKey(key: LuaValue): number {
    return typeof key === "string" ? this.findName(key) : this.find(key);
  }

  private find(key: LuaValue): number {
    const { entries } = this;
    if (entries.length > SEARCHED_ENTRIES_MAX && this.isIndexDue()) return this.findInIndex(key);
    for (let at = 0; at < entries.length; at += 2) if (entries[at] === key) return at;
    return -1;
  }

  private isIndexDue(): boolean {
    if (this.searches === SEARCHES_BEFORE_INDEX) return true;
    this.searches++;
    machine.fuel -= this.entries.length >> 2;
    return false;
  }

  private findInIndex(key: LuaValue): number {
    return (this.index ?? this.buildIndex()).get(indexKey(key)) ?? -1;
  }

  private buildIndex(): Map<LuaValue, number> {
    this.index = new Map();
    for (let at = 0; at < this.entries.length; at += 2) this.index.set(indexKey(this.entries[at]), at);
    return this.index;
  }

  private setEntry(at: number, key: LuaValue, value: LuaValue): void {
    if (at >= 0) {
      this.entries[at + 1] = value;
      if (at < this.firstEntryAt) this.firstEntryAt = at;
    } else if (value !== undefined && this.entries.length === 0) {
      this.entries = [key, value];
    } else if (value !== undefined) {
      if (this.entries.length >= SEARCHED_ENTRIES_MAX && this.isHashFull()) this.makeRoomForEntries();
      this.index?.set(indexKey(key), this.entries.length);
      this.entries.push(key, value);
    }
  }

  /** C Lua's hash part has room for no keys, or for a power of two. */
  private isHashFull(): boolean {
    return (this.entries.length & (this.entries.length - 1)) === 0;
  }

  private replaceEntries(entries: LuaValue[]): void {
    this.entries = entries;
    this.index = undefined;
    this.firstEntryAt = 0;
  }

  /** Drops the removed keys if they are at least half of all. */
  private makeRoomForEntries(): void {
    const { entries } = this;
    reserve(entries.length * GROWTH_BYTES_PER_ENTRY);
    let removed = 0;
    for (let at = 1; at < entries.length; at += 2) if (entries[at] === undefined) removed += 2;
    if (removed * 2 >= entries.length) this.replaceEntries(entries.filter((_, at) => entries[at | 1] !== undefined));
    else if (entries.length >= 2 * HASH_KEYS_MAX) throw outOfMemory();
  }

  private setElement(key: number, value: LuaValue): void {
    const { array } = this;
    if (key > array.length) {
      const at = key === array.length + 1 ? -1 : this.find(key);
      if (at < 0 && value !== undefined) this.addElement(key, value);
      else this.setEntry(at, key, value);
    } else if (value === undefined) {
      this.removeElement(key);
    } else {
      array[key - 1] = value;
    }
  }

  private addElement(key: number, value: LuaValue): void {
    const isNext = key === this.array.length + 1;
    if (key > this.capacity && (isNext ? this.mayHaveHoles : this.isHashFull())) this.resizeArray(key);
    if (key <= this.array.length) {
      this.array[key - 1] = value;
    } else if (key > this.capacity && key > this.array.length + 1) {
      this.setEntry(-1, key, value);
    } else {
      if (key > this.array.length + 1) this.extendArrayTo(key - 1);
      this.push(value);
      if (this.entries.length > 0) this.adoptFollowingElements();
    }
  }

  private removeElement(key: number): void {
    if (key === this.array.length) {
      this.array.pop();
    } else {
      this.array[key - 1] = undefined;
      this.mayHaveHoles = true;
    }
  }

  /** Does what C Lua does when a new key finds no room. So a queue gives back the space before its head. */
  private resizeArray(newKey: number | undefined): void {
    const { array, entries, mayHaveHoles } = this;
    spend(entries.length + (mayHaveHoles ? array.length : 0));
    const size = bestArraySize(array, mayHaveHoles, entries, newKey);
    const oldSize = this.capacity;
    this.capacity = size;
    if (size < array.length) {
      this.array = array.slice(0, size);
      for (let at = size; at < array.length; at++) this.setEntry(-1, at + 1, array[at]);
    } else if (size > oldSize) {
      this.moveEntriesIntoArray();
    }
    this.adoptFollowingElements();
  }

  private moveEntriesIntoArray(): void {
    const { entries, capacity } = this;
    reserve(capacity * GROWTH_BYTES_PER_ELEMENT);
    const kept: LuaValue[] = [];
    for (let at = 0; at < entries.length; at += 2) {
      const [key, value] = [entries[at], entries[at + 1]];
      if (value === undefined) continue;
      if (isElementKey(key) && key <= capacity) {
        while (this.array.length < key) this.push(undefined);
        this.array[key - 1] = value;
        this.mayHaveHoles = true;
      } else {
        kept.push(key, value);
      }
    }
    this.replaceEntries(kept);
  }

  private extendArrayTo(length: number): void {
    this.mayHaveHoles = true;
    while (this.array.length < length) this.push(this.takeEntry(this.array.length + 1));
  }

  private push(value: LuaValue): void {
    const { length } = this.array;
    if (length === this.capacity) {
      if (length >= ARRAY_LENGTH_MAX) throw outOfMemory();
      reserve(length * GROWTH_BYTES_PER_ELEMENT);
      this.capacity = 1 << ceilingLog2(length + 1);
    }
    if (length === 0) this.array = [value];
    else this.array.push(value);
  }

  private adoptFollowingElements(): void {
    for (let value = this.takeEntry(this.array.length + 1); value !== undefined; ) {
      this.push(value);
      value = this.takeEntry(this.array.length + 1);
    }
  }

  /** The key goes too, or `cursorOf` could find it here after the array has shrunk. */
  private takeEntry(key: number): LuaValue {
    const at = this.find(key);
    if (at < 0) return undefined;
    const value = this.entries[at + 1];
    this.index?.delete(key);
    this.entries[at] = Number.NaN;
    this.entries[at + 1] = undefined;
    return value;
  }
}
