// C Lua keeps the keys outside a table's array part in a row of nodes, and a traversal goes along that row. This works
// out which node each key would have. It needs none of the chains that C Lua searches, so colliding keys cost no more
// than others.
import { powerOfTwoFor } from "./array-size.js";
import { reserve, spend } from "./budget.js";
import { hashOf, mainPosition } from "./key-hash.js";
import { type KeyChange, oldestFirst } from "./key-history.js";
import { machine } from "./stack.js";
import type { LuaValue } from "./values.js";

/** Marks a node that has never had a key, and a key that has no node. */
const NONE = -1;
/** Positions of keys are even, which leaves this bit to mark a node whose key has been set to nil. */
const REMOVED = 1;
const BYTES_PER_KEY = 48;
const BYTES_PER_NODE = 8;

function freeNodes(size: number): number[] {
  const nodes: number[] = new Array(size);
  for (let node = 0; node < size; node++) nodes[node] = NONE;
  return nodes;
}

/** Keys are named by their position in the table's `entries`, whose values are never looked at. */
export class NodeLayout {
  /** The key of each node. */
  declare private nodes: number[];
  /** Runs beside `entries`: the hash of each key, and then its node. */
  declare private places: number[];
  declare private entries: LuaValue[];
  /** No node from here on is free. */
  declare private freeEnd: number;
  /** No node before this one holds a value, so that `next` need not pass them again as a table drains. */
  declare private firstLive: number;
  declare private liveCount: number;
  /** The result of `liveKeys`, until a key is next added or removed. */
  declare private order: number[] | undefined;

  /** Goes through what has happened to a table that started with `size` nodes. */
  constructor(entries: LuaValue[], size: number, history: KeyChange | undefined) {
    reserve((entries.length >> 1) * BYTES_PER_KEY);
    this.nodes = freeNodes(Math.max(size, 1));
    this.places = new Array(entries.length);
    this.entries = entries;
    this.freeEnd = this.nodes.length;
    this.firstLive = 0;
    this.liveCount = 0;
    this.order = undefined;
    const changes = oldestFirst(history);
    for (let at = 0, next = 0; at < entries.length; at += 2) {
      // Each step may rebuild all the nodes. The table has no layout until this is done, so it can be stopped in between.
      spend(1);
      this.add(at, hashOf(entries[at]));
      for (; next < changes.length && changes[next].lastAt === at; next++) {
        spend(1);
        if (changes[next].isRemoval) this.remove(changes[next].at);
        else this.restore(changes[next].at);
      }
    }
  }

  get size(): number {
    return this.nodes.length;
  }

  /** Whether it was made for this very table. Otherwise it is shared, and must not be changed. */
  belongsTo(entries: readonly LuaValue[]): boolean {
    return this.entries === entries;
  }

  /** The node of a key, or -1 if the key has been removed and has since lost it. */
  nodeOf(at: number): number {
    return this.places[at + 1];
  }

  /** The key of a node that is in use. */
  keyOf(node: number): number {
    return this.nodes[node] & ~REMOVED;
  }

  /** Whether a node holds a value. `NONE` is odd too, so one test covers free nodes and removed keys. */
  isLive(node: number): boolean {
    return (this.nodes[node] & REMOVED) === 0;
  }

  holds(node: number, key: LuaValue): boolean {
    return node < this.nodes.length && this.nodes[node] !== NONE && this.entries[this.keyOf(node)] === key;
  }

  /** The first node after `previous` that holds a value, or -1. A traversal starts from -1. */
  nextLive(previous: number): number {
    const { nodes } = this;
    const start = Math.max(previous + 1, this.firstLive);
    let node = start;
    while (node < nodes.length && !this.isLive(node)) node++;
    machine.fuel -= node - start;
    if (previous < 0) this.firstLive = node;
    return node < nodes.length ? node : -1;
  }

  /** The keys that hold a value, in the order of their nodes. */
  liveKeys(): readonly number[] {
    if (this.order === undefined) {
      reserve(this.nodes.length * BYTES_PER_NODE);
      this.order = this.nodes.filter((_, node) => this.isLive(node));
    }
    return this.order;
  }

  /** Whether C Lua would rebuild the table to take in a key that holds no value. `at` is -1 if the key is new. */
  isFullFor(key: LuaValue, at: number): boolean {
    if (this.hasFreeNode() || (at >= 0 && this.nodeOf(at) !== NONE)) return false;
    return this.isLive(mainPosition(key, hashOf(key), this.size));
  }

  add(at: number, hash: number): void {
    this.places[at] = hash;
    this.places[at + 1] = NONE;
    this.restore(at);
  }

  /** A removed key keeps its node until another key asks for that one, or the table is rebuilt. */
  remove(at: number): void {
    this.nodes[this.nodeOf(at)] |= REMOVED;
    this.liveCount--;
    this.order = undefined;
  }

  restore(at: number): void {
    this.liveCount++;
    this.order = undefined;
    if (this.nodeOf(at) !== NONE) {
      this.assign(this.nodeOf(at), at);
    } else if (!this.place(at)) {
      this.rebuild();
      this.place(at);
    }
  }

  /** Returns the entries that have a node, which the table must use from now on. */
  compact(): LuaValue[] {
    const { nodes } = this;
    const entries: LuaValue[] = [];
    const places: number[] = [];
    for (let at = 0; at < this.entries.length; at += 2) {
      const node = this.nodeOf(at);
      if (node === NONE) continue;
      nodes[node] = entries.length | (nodes[node] & REMOVED);
      entries.push(this.entries[at], this.entries[at + 1]);
      places.push(this.places[at], node);
    }
    this.places = places;
    this.order = undefined;
    this.entries = entries;
    return entries;
  }

  private hasFreeNode(): boolean {
    while (this.freeEnd > 0 && this.nodes[this.freeEnd - 1] !== NONE) this.freeEnd--;
    return this.freeEnd > 0;
  }

  private mainPositionOf(at: number): number {
    return mainPosition(this.entries[at], this.places[at], this.nodes.length);
  }

  private assign(node: number, at: number): void {
    this.nodes[node] = at;
    this.places[at + 1] = node;
    if (node < this.firstLive) this.firstLive = node;
  }

  /** Of two keys that meet in a node, the one that asked for it first stays, and the other takes the last free node. */
  private place(at: number): boolean {
    const wanted = this.mainPositionOf(at);
    const holder = this.nodes[wanted];
    if (!this.isLive(wanted)) {
      if (holder !== NONE) this.places[this.keyOf(wanted) + 1] = NONE;
      this.assign(wanted, at);
    } else if (!this.hasFreeNode()) {
      return false;
    } else if (this.mainPositionOf(holder) === wanted) {
      this.assign(this.freeEnd - 1, at);
    } else {
      this.assign(this.freeEnd - 1, holder);
      this.assign(wanted, at);
    }
    return true;
  }

  /** The work is paid for without a checkpoint, which could stop the script and leave a library's table half built. */
  private rebuild(): void {
    const old = this.nodes;
    machine.fuel -= old.length;
    this.nodes = freeNodes(powerOfTwoFor(this.liveCount));
    this.freeEnd = this.nodes.length;
    for (let node = old.length - 1; node >= 0; node--) {
      if ((old[node] & REMOVED) === 0) this.place(old[node]);
      else this.places[(old[node] & ~REMOVED) + 1] = NONE;
    }
  }
}
