import { bisect } from "../../../base/structures/bisect.js";
import type { Account } from "./account.js";
import { Column, NumberColumn } from "./columns.js";
import type { IdCollector, Ids } from "./ids.js";

const CHUNK_PAIRS_MAX = 64;
/** Two doubles, in chunks that are part full. */
const PAIR_BYTES = 24;

const listBytes = (values: readonly number[]) => 48 + 8 * values.length;

/** Both bounds are included. */
export interface Range {
  readonly min: number;
  readonly max: number;
}

const isBefore = (chunk: readonly number[], at: number, value: number, id: number) =>
  chunk[at] < value || (chunk[at] === value && chunk[at + 1] < id);

const positionIn = (chunk: readonly number[], value: number, id: number) =>
  2 * bisect(chunk.length / 2, (pair) => isBefore(chunk, 2 * pair, value, id));

/** A numeric field, or a geographic one with a score for each place. */
export class NumberIndex {
  /** Each document's first value, by which it is sorted. */
  readonly firsts: NumberColumn;
  /** The values of the documents that have several. */
  private readonly lists: Column<readonly number[]>;
  /** Values and ids alternate, in order of value and then of id. No chunk is empty. */
  private readonly chunks: number[][] = [];
  private listCount = 0;
  entryCount = 0;

  constructor(private readonly account: Account) {
    this.firsts = new NumberColumn(account);
    this.lists = new Column(account);
  }

  add(id: number, values: readonly number[]): void {
    if (values.length === 0) return;
    this.firsts.add(id, values[0]);
    if (values.length > 1) {
      this.account.add(listBytes(values));
      this.lists.add(id, values);
      this.listCount++;
    }
    for (const value of values) this.insert(value, id);
  }

  remove(id: number): void {
    const first = this.firsts.take(id);
    if (Number.isNaN(first)) return;
    const list = this.lists.take(id);
    if (list !== undefined) {
      this.account.add(-listBytes(list));
      this.listCount--;
    }
    for (const value of list ?? [first]) this.delete(value, id);
  }

  valuesOf(id: number): readonly number[] {
    const first = this.firsts.get(id);
    return Number.isNaN(first) ? [] : (this.lists.get(id) ?? [first]);
  }

  /** Returns those of the documents that have a value in a range. */
  filter(ids: Ids, { min, max }: Range): Ids {
    const { firsts, lists } = this;
    const passes = (value: number) => value >= min && value <= max;
    const kept = new Int32Array(ids.length);
    let count = 0;
    for (let at = 0; at < ids.length; at++) {
      const first = firsts.get(ids[at]);
      if ((first >= min && first <= max) || (this.listCount > 0 && lists.get(ids[at])?.some(passes)))
        kept[count++] = ids[at];
    }
    return kept.subarray(0, count);
  }

  /** Roughly how many values are in a range. */
  estimate({ min, max }: Range): number {
    const chunkCount = Math.max(this.chunkFor(max, Infinity) - this.chunkFor(min, -1), 0) + 1;
    return Math.min(chunkCount * CHUNK_PAIRS_MAX, this.entryCount);
  }

  collect({ min, max }: Range, collector: IdCollector): void {
    const { chunks } = this;
    const first = this.chunkFor(min, -1);
    for (let index = first; index < chunks.length; index++) {
      const chunk = chunks[index];
      for (let at = index === first ? positionIn(chunk, min, -1) : 0; at < chunk.length; at += 2) {
        if (chunk[at] > max) return;
        collector.add(chunk[at + 1] | 0);
      }
    }
  }

  /** The first chunk that ends at or after a pair, or the number of chunks if there is none. */
  private chunkFor(value: number, id: number): number {
    const { chunks } = this;
    return bisect(chunks.length, (index) => isBefore(chunks[index], chunks[index].length - 2, value, id));
  }

  private insert(value: number, id: number): void {
    const { chunks } = this;
    this.account.add(PAIR_BYTES);
    if (this.entryCount++ === 0) {
      chunks.push([value, id]);
      return;
    }
    const index = Math.min(this.chunkFor(value, id), chunks.length - 1);
    const chunk = chunks[index];
    // This loop is several times quicker than `splice`.
    let at = chunk.push(value, id) - 2;
    for (; at > 0 && !isBefore(chunk, at - 2, value, id); at -= 2) {
      chunk[at] = chunk[at - 2];
      chunk[at + 1] = chunk[at - 1];
    }
    chunk[at] = value;
    chunk[at + 1] = id;
    if (chunk.length <= 2 * CHUNK_PAIRS_MAX) return;
    // Each half keeps the room of the whole. Growing into it again would leave as much garbage as there are pairs.
    const upper = chunk.slice();
    for (let from = CHUNK_PAIRS_MAX; from < chunk.length; from++) upper[from - CHUNK_PAIRS_MAX] = chunk[from];
    upper.length -= CHUNK_PAIRS_MAX;
    chunk.length = CHUNK_PAIRS_MAX;
    chunks.splice(index + 1, 0, upper);
  }

  private delete(value: number, id: number): void {
    const { chunks } = this;
    this.account.add(-PAIR_BYTES);
    this.entryCount--;
    const index = this.chunkFor(value, id);
    const chunk = chunks[index];
    chunk.splice(positionIn(chunk, value, id), 2);
    if (chunk.length === 0) chunks.splice(index, 1);
    else if (index > 0 && chunks[index - 1].length + chunk.length <= CHUNK_PAIRS_MAX) {
      chunks.splice(index - 1, 2, chunks[index - 1].concat(chunk));
    }
  }
}
