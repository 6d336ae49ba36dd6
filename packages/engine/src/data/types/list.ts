import { Deque, type End } from "../../base/structures/deque.js";
import type { Freeze } from "../../base/structures/freeze.js";
import { stringBytes } from "../../base/text/bytes.js";
import type { Database } from "../keyspace/database.js";
import { Editor } from "../keyspace/editor.js";
import type { Container } from "../keyspace/value.js";

const OVERHEAD_BYTES = 224;
/** The memory of one element's slot, plus its share of the spare slots. */
const SLOT_BYTES = 12;
/** Redis's listpack holds 8 KiB, which is roughly this much by our count, since our elements are larger. */
const LISTPACK_BYTES_MAX = 12 * 1024;

export interface ReadonlyList {
  readonly size: number;
  /** Takes constant time. The index must be from 0 to size - 1. */
  at(index: number): string;
}

export class List implements Container, ReadonlyList {
  readonly type = "list";
  bytes = OVERHEAD_BYTES;
  private readonly elements = new Deque();

  get encoding(): string {
    return this.bytes <= LISTPACK_BYTES_MAX ? "listpack" : "quicklist";
  }

  get size(): number {
    return this.elements.size;
  }

  get isExhausted(): boolean {
    return this.size === 0;
  }

  clone(): List {
    const copy = new List();
    for (let index = 0; index < this.size; index++) copy.push("right", this.at(index));
    return copy;
  }

  freeze(freeze: Freeze): ReadonlyList {
    return this.elements.freeze(freeze);
  }

  at(index: number): string {
    return this.elements.at(index);
  }

  setAt(index: number, element: string): void {
    this.bytes += stringBytes(element) - stringBytes(this.at(index));
    this.elements.setAt(index, element);
  }

  push(end: End, element: string): void {
    this.bytes += elementBytes(element);
    this.elements.push(end, element);
  }

  pop(end: End): string {
    const element = this.elements.pop(end);
    this.bytes -= elementBytes(element);
    return element;
  }

  insertAt(indexes: readonly number[], element: string): void {
    this.bytes += indexes.length * elementBytes(element);
    this.elements.insertAt(indexes, element);
  }

  removeAt(indexes: readonly number[]): void {
    for (const index of indexes) this.bytes -= elementBytes(this.at(index));
    this.elements.removeAt(indexes);
  }
}

const elementBytes = (element: string) => SLOT_BYTES + stringBytes(element);

export function readList(db: Database, key: string): ReadonlyList | undefined {
  return db.getContainer(key, List);
}

export class ListEditor extends Editor<List> {
  constructor(db: Database, key: string) {
    super(db, key, List, db.getContainer(key, List));
  }

  get current(): ReadonlyList | undefined {
    return this.value;
  }

  get size(): number {
    return this.value?.size ?? 0;
  }

  push(end: End, element: string): void {
    const list = this.open();
    list.push(end, element);
    this.changed(this.isUndoable && (() => list.pop(end)));
  }

  /** The list must not be empty. */
  pop(end: End): string {
    const list = this.open();
    const element = list.pop(end);
    this.changed(this.isUndoable && (() => list.push(end, element)));
    return element;
  }

  /** Removes up to `count` elements, and returns them in the order in which they left. */
  popMany(end: End, count: number): string[] {
    const length = Math.min(count, this.size);
    if (length === 0) return [];
    const list = this.open();
    const elements: string[] = [];
    while (elements.length < length) elements.push(list.pop(end));
    this.changed(this.isUndoable && inverseOfPops(list, end, elements.toReversed()));
    return elements;
  }

  /** Keeps the elements from `start` up to `stop`. Like Redis, it notifies clients even if nothing is removed. */
  trim(start: number, stop: number): void {
    if (stop - start === this.size) {
      this.open();
      this.db.notify("list", "ltrim", this.key);
    }
    this.discard("right", this.size - stop);
    this.discard("left", start);
  }

  set(index: number, element: string): void {
    const list = this.open();
    const previous = list.at(index);
    list.setAt(index, element);
    this.changed(this.isUndoable && (() => list.setAt(index, previous)));
  }

  insert(index: number, element: string): void {
    const list = this.open();
    list.insertAt([index], element);
    this.changed(this.isUndoable && (() => list.removeAt([index])));
  }

  /** Removes equal elements, given by their ascending indexes. */
  removeEqual(indexes: readonly number[]): void {
    if (indexes.length === 0) return;
    const list = this.open();
    const element = list.at(indexes[0]);
    list.removeAt(indexes);
    this.changed(this.isUndoable && (() => list.insertAt(indexes, element)));
  }

  /** Like `popMany`, but collects the elements only if a rollback may need them. */
  private discard(end: End, count: number): void {
    if (this.isUndoable || count === 0) {
      this.popMany(end, count);
      return;
    }
    const list = this.open();
    for (let left = count; left > 0; left--) list.pop(end);
    this.changed(false);
  }
}

function inverseOfPops(list: List, end: End, latestFirst: readonly string[]): () => void {
  return () => {
    for (const element of latestFirst) list.push(end, element);
  };
}
