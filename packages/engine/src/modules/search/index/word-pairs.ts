import type { Account } from "./account.js";
import type { Ids } from "./ids.js";

const FILTER_BITS = 128;
const PAGE_BITS = 10;
/** The 32-bit integers that hold one bit of each document in a page. */
const SLICE_LENGTH = 1 << (PAGE_BITS - 5);
const PAGE_BYTES = 4 * FILTER_BITS * SLICE_LENGTH;

/** The bit of a filter that stands for two terms in a row. */
export const bitOfPair = (first: number, second: number) =>
  Math.imul(Math.imul(first, 0x2c1b3c6d) ^ second, 0x297a2d39) >>> 25;

const placeOf = (id: number, bit: number) => bit * SLICE_LENGTH + ((id >> 5) & (SLICE_LENGTH - 1));

/**
 * A small Bloom filter for each document, of the words that follow one another in it. It spares a phrase from reading
 * most of the transcripts of short documents, each of which would be a cache miss. One bit of many documents lies side by
 * side, so that testing them all reads little memory.
 */
export class WordPairs {
  private readonly pages: (Int32Array | undefined)[] = [];
  private readonly documentCounts: number[] = [];

  constructor(private readonly account: Account) {}

  add(id: number): void {
    const index = id >> PAGE_BITS;
    this.documentCounts[index] = (this.documentCounts[index] ?? 0) + 1;
    if (this.pages[index] !== undefined) return;
    this.account.add(PAGE_BYTES);
    this.pages[index] = new Int32Array(FILTER_BITS * SLICE_LENGTH);
  }

  /** The document must have been added. */
  note(id: number, bit: number): void {
    (this.pages[id >> PAGE_BITS] as Int32Array)[placeOf(id, bit)] |= 1 << id;
  }

  remove(id: number): void {
    const page = this.pages[id >> PAGE_BITS] as Int32Array;
    for (let bit = 0; bit < FILTER_BITS; bit++) page[placeOf(id, bit)] &= ~(1 << id);
    if (--this.documentCounts[id >> PAGE_BITS] > 0) return;
    this.account.add(-PAGE_BYTES);
    this.pages[id >> PAGE_BITS] = undefined;
  }

  /** Returns those of the documents that may have a pair. */
  filter(ids: Ids, bit: number): Ids {
    const kept = new Int32Array(ids.length);
    let count = 0;
    for (let at = 0; at < ids.length; at++) {
      const id = ids[at];
      kept[count] = id;
      count += ((this.pages[id >> PAGE_BITS] as Int32Array)[placeOf(id, bit)] >> id) & 1;
    }
    return kept.subarray(0, count);
  }
}
