import { HASH_KEYS_MAX } from "../limits.js";
import { outOfMemory, reserve, spendOnComparing } from "./budget.js";
import { indexKey } from "./index-key.js";
import { hashOf } from "./key-hash.js";
import { isTooLong, type KeyChange, withChange } from "./key-history.js";
import { NodeLayout } from "./node-layout.js";
import { layoutOfAdded } from "./shared-layouts.js";
import { machine } from "./stack.js";
import type { LuaValue } from "./values.js";

/** Shared by every part that is empty, and so never written to. */
export const EMPTY: LuaValue[] = [];
const NO_ENTRIES: readonly number[] = [];
/** Up to this length, searching `entries` is quicker than keeping a Map. */
const SEARCHED_ENTRIES_MAX = 16;
/** Making the Map costs about as much as this many searches, and many a table is dropped before it has had them. */
const SEARCHES_BEFORE_INDEX = 12;
/** What V8 allocates for each key when `entries` and its Map have to grow, at most. */
export const GROWTH_BYTES_PER_ENTRY = 40;

/**
 * The keys of a table that are not in its array part. `LuaTable` extends this, so that a table is only one object.
 *
 * The order of these keys follows from their hashes, and from all that has happened to them. Most tables are never
 * traversed, so they only keep that history, and the `NodeLayout` is worked out from it when it is first needed.
 */
export abstract class HashPart {
  /** The keys and their values, alternating. A new key goes to the end, and a removed one stays a while, with nil. */
  declare entries: LuaValue[];
  /** Where each key is in a long `entries`. */
  declare private index: Map<LuaValue, number> | undefined;
  /** How often a long `entries` has been searched without one. */
  declare private searches: number;
  /** The number of nodes that C Lua had before the first of `entries` was added. */
  declare protected firstNodeCount: number;
  /** A table has at most one of these two. It has neither until a key is removed or the order of the keys is needed. */
  declare private history: KeyChange | undefined;
  declare protected layout: NodeLayout | undefined;

  constructor(entries: LuaValue[], nodeCount: number) {
    this.searches = 0;
    this.restartWith(entries, nodeCount);
  }

  getField(name: string): LuaValue {
    const at = this.findName(name);
    return at < 0 ? undefined : this.entries[at + 1];
  }

  /** Adds a new field, with nil. Returns where its value is in `entries`, which holds until a key is next set. */
  reserveField(name: string): number {
    this.entries = [...this.entries, name, undefined];
    this.index = undefined;
    this.layout = undefined;
    return this.entries.length - 1;
  }

  /** A constructor stores its fields straight into `entries`, and must call this for each one that is nil. */
  noteNilField(valueAt: number): void {
    this.noteRemoval(valueAt - 1, valueAt - 1);
  }

  /** Where the keys of `entries` that hold a value are, in the order of a traversal. It is quicker than a cursor. */
  entryOrder(): readonly number[] {
    return this.entries.length === 0 ? NO_ENTRIES : this.layOut().liveKeys();
  }

  /** Where a name is in `entries`, or -1. It is separate from `find` so that V8 compiles its comparison for strings. */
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

  protected findKey(key: LuaValue): number {
    return typeof key === "string" ? this.findName(key) : this.find(key);
  }

  protected find(key: LuaValue): number {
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

  protected layOut(): NodeLayout {
    return this.layout ?? this.replayHistory();
  }

  private replayHistory(): NodeLayout {
    const { entries, firstNodeCount, history } = this;
    this.layout = history ? new NodeLayout(entries, firstNodeCount, history) : layoutOfAdded(entries, firstNodeCount);
    this.history = undefined;
    return this.layout;
  }

  /** A shared layout must not be changed. Its table has only had keys added, so the layout can be worked out again. */
  private leaveSharedLayout(): void {
    if (this.layout !== undefined && !this.layout.belongsTo(this.entries)) this.layout = undefined;
  }

  /** Takes over the entries, as if each had been added in turn to a table with this many nodes. */
  protected restartWith(entries: LuaValue[], nodeCount: number): void {
    this.entries = entries;
    this.firstNodeCount = nodeCount;
    this.index = undefined;
    this.history = undefined;
    this.layout = undefined;
  }

  protected noteRemoval(at: number, lastAt = this.entries.length - 2): void {
    this.leaveSharedLayout();
    if (this.layout === undefined) this.history = withChange(this.history, at, true, lastAt);
    else this.layout.remove(at);
  }

  /** Sets a key that holds no value. `at` is -1 if it is not in `entries`. As in C Lua, even nil takes a node. */
  protected insertEntry(at: number, key: LuaValue, value: LuaValue): void {
    this.leaveSharedLayout();
    // A key is removed at most once for each time that it is inserted, so this check bounds the history.
    if (this.history !== undefined && isTooLong(this.history, this.entries.length >> 1)) this.layOut();
    if (at < 0) {
      this.append(key, value);
    } else {
      this.entries[at + 1] = value;
      if (this.layout === undefined) this.history = withChange(this.history, at, false, this.entries.length - 2);
      else this.layout.restore(at);
    }
    if (value === undefined) this.noteRemoval(at < 0 ? this.entries.length - 2 : at);
    if (this.layout !== undefined) this.dropKeysWithoutNodes(this.layout);
  }

  private append(key: LuaValue, value: LuaValue): void {
    const { entries, layout } = this;
    const at = entries.length;
    if (at === 0) {
      this.entries = [key, value];
      return;
    }
    if (at >= SEARCHED_ENTRIES_MAX && (at & (at - 1)) === 0) {
      if (at >= 2 * HASH_KEYS_MAX) throw outOfMemory();
      reserve(at * GROWTH_BYTES_PER_ENTRY);
    }
    // Hashing may reach a checkpoint and be stopped there, so it comes before any change.
    const keyHash = layout === undefined ? 0 : hashOf(key);
    this.index?.set(indexKey(key), at);
    entries.push(key, value);
    layout?.add(at, keyHash);
  }

  /** Drops removed keys whose nodes have been reused. That takes time, so it waits until they are half of all keys. */
  private dropKeysWithoutNodes(layout: NodeLayout): void {
    if (this.entries.length < Math.max(SEARCHED_ENTRIES_MAX, 4 * layout.size)) return;
    this.entries = layout.compact();
    this.index = undefined;
  }

  /** Until a key is removed, the nodes run out when there are as many keys, whatever their hashes. */
  protected isFullFor(key: LuaValue, at: number): boolean {
    if (this.layout !== undefined || this.history !== undefined) return this.layOut().isFullFor(key, at);
    const count = this.entries.length >> 1;
    return count >= this.firstNodeCount && (count & (count - 1)) === 0;
  }
}
