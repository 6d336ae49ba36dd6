import { bisect } from "../../../base/structures/bisect.js";
import { BLOCK_LENGTH, Block } from "./block.js";
import type { Hits } from "./hits.js";
import { type IdCollector, type Ids, seek } from "./ids.js";

export const FIELD_BITS = 12;
export const ALL_FIELDS = (1 << FIELD_BITS) - 1;
export const FREQUENCY_MAX = 2 ** 15 - 1;

// A payload holds a term's frequency in a document, and a bit for each field that has the term. The low bits of both
// come first, so that the usual payload is below 128.
const fieldBitsOf = (mask: number) => (mask & 7) | ((mask >> 3) << 7);
const payloadOf = (frequency: number, mask: number) =>
  fieldBitsOf(mask) | ((frequency & 15) << 3) | ((frequency >> 4) << 16);
const frequencyOf = (payload: number) => ((payload >> 3) & 15) | ((payload >> 16) << 4);

/** An entry that is not yet in a block is one double: its id times this, plus its payload. */
const ID_UNIT = 2 ** 27;
export const DOCUMENTS_MAX = 2 ** 53 / ID_UNIT;

/** An average over common and rare terms, with the blocks' own overhead. */
export const ENTRY_BYTES = 4;

/** A term may have a table if it is in one of this many documents, and in enough of them for speed to matter. */
const SPARSENESS_MAX = 12;
const TABULATED_SIZE_MIN = 256;
/** In a table, this stands for a payload that must be read from its block. */
const LARGE_PAYLOAD = 0xff;

/** Postings are used one at a time, so they all decode into this. */
const block = new Block();
/** Most terms never fill a block, and share these until they do. */
const NO_BLOCKS: string[] = [];
const NO_LAST_IDS: number[] = [];

/**
 * The documents that have a term, in order of their ids. Short blocks keep adding and removing quick anywhere. The
 * highest ids are in a plain array, the tail, where adding a new document takes no encoding.
 */
export class Postings {
  size = 0;
  private blocks = NO_BLOCKS;
  private lastIds = NO_LAST_IDS;
  /** The last of `lastIds`. Reading it there would cost each new document two cache misses for each of its terms. */
  private lastBlockedId = -1;
  /**
   * It is reused once it has become a block, so its own length says nothing. It starts with a fraction, so that V8 keeps
   * it as an array of doubles from the start.
   */
  private tail = [0.5];
  private tailLength = 0;
  /** A common term also has a byte for each id: its payload, or 0. That spares a query from decoding its blocks. */
  private table: Uint8Array | undefined = undefined;

  get tableBytes(): number {
    return this.table?.length ?? 0;
  }

  /** Makes the table if the term is common enough. It goes again when the index outgrows it, or the term becomes rare. */
  tabulate(idLimit: number): void {
    if (this.table !== undefined || this.size < Math.max(idLimit / SPARSENESS_MAX, TABULATED_SIZE_MIN)) return;
    const table = new Uint8Array(idLimit + (idLimit >> 3));
    for (let index = 0; index <= this.blocks.length; index++) {
      this.load(index);
      for (let at = 0; at < block.length; at++) table[block.ids[at]] = Math.min(block.payloads[at], LARGE_PAYLOAD);
    }
    this.table = table;
  }

  /** The document must be absent. */
  add(id: number, frequency = 1, fieldMask = 1): void {
    const payload = payloadOf(frequency, fieldMask);
    const { tail } = this;
    this.size++;
    if (this.table !== undefined && id < this.table.length) this.table[id] = Math.min(payload, LARGE_PAYLOAD);
    else this.table = undefined;
    if (id < this.lastBlockedId) {
      const index = this.blockFor(id, 0);
      this.load(index);
      block.insert(id, payload);
      this.replace(index, 1);
      return;
    }
    const entry = id * ID_UNIT + payload;
    let at = this.tailLength++;
    for (; at > 0 && tail[at - 1] > entry; at--) tail[at] = tail[at - 1];
    tail[at] = entry;
    if (this.tailLength === BLOCK_LENGTH) this.sealTail();
  }

  /** Returns whether the document was there. */
  remove(id: number): boolean {
    const { blocks, tail } = this;
    const index = this.blockFor(id, 0);
    this.load(index);
    if (!block.remove(id)) return false;
    this.size--;
    if (this.table !== undefined && 4 * SPARSENESS_MAX * this.size > this.table.length) this.table[id] = 0;
    else this.table = undefined;
    if (index === blocks.length) {
      this.tailLength--;
      for (let at = 0; at < block.length; at++) tail[at] = block.ids[at] * ID_UNIT + block.payloads[at];
      return true;
    }
    // A block that has become short takes in the next, so that deletions leave no trail of nearly empty ones.
    const joins = block.length < BLOCK_LENGTH / 4 && index + 1 < blocks.length;
    if (joins) block.load(blocks[index + 1], block.length);
    this.replace(index, joins ? 2 : 1);
    return true;
  }

  has(id: number, fieldMask: number): boolean {
    return (this.payloadAt(id) & fieldBitsOf(fieldMask)) !== 0;
  }

  ids(fieldMask = ALL_FIELDS): Ids {
    const { ids, payloads } = block;
    const fieldBits = fieldBitsOf(fieldMask);
    const found = new Int32Array(this.size);
    let count = 0;
    for (let index = 0; index <= this.blocks.length; index++) {
      this.load(index);
      for (let at = 0; at < block.length; at++) if (payloads[at] & fieldBits) found[count++] = ids[at];
    }
    return found.subarray(0, count);
  }

  collect(collector: IdCollector, fieldMask: number): void {
    const { ids, payloads } = block;
    const fieldBits = fieldBitsOf(fieldMask);
    for (let index = 0; index <= this.blocks.length; index++) {
      this.load(index);
      for (let at = 0; at < block.length; at++) if (payloads[at] & fieldBits) collector.add(ids[at]);
    }
  }

  /** Fills `hits`. Only the blocks that could hold one of its documents are decoded. */
  intersect(hits: Hits, fieldMask: number): void {
    const { lastIds } = this;
    const { among } = hits;
    const fieldBits = fieldBitsOf(fieldMask);
    hits.count = 0;
    if (this.table !== undefined) {
      this.lookUp(this.table, hits, fieldBits);
      return;
    }
    hits.prepareById();
    for (let start = 0, index = 0; start < among.length; index++) {
      index = this.blockFor(among[start], index);
      start = index < lastIds.length ? seek(among, start, lastIds[index] + 1) : among.length;
      this.load(index, among[start - 1]);
      addHits(hits, fieldBits);
    }
  }

  private lookUp(table: Uint8Array, hits: Hits, fieldBits: number): void {
    const { among, positions, frequencies } = hits;
    const end = seek(among, 0, table.length);
    let count = 0;
    for (let position = 0; position < end; position++) {
      const byte = table[among[position]];
      const payload = byte === LARGE_PAYLOAD ? this.payloadAt(among[position]) : byte;
      positions[count] = position;
      frequencies[count] = frequencyOf(payload);
      count += isSet(payload & fieldBits);
    }
    hits.count = count;
  }

  /** It is 0 for a document that lacks the term. */
  private payloadAt(id: number): number {
    this.load(this.blockFor(id, 0), id);
    const at = block.find(id);
    return at < block.length && block.ids[at] === id ? block.payloads[at] : 0;
  }

  /** The first block from `start` on that ends at or after the id. The number of blocks stands for the tail. */
  private blockFor(id: number, start: number): number {
    const { lastIds } = this;
    if (start === lastIds.length || lastIds[start] >= id) return start;
    return start + bisect(lastIds.length - start, (offset) => lastIds[start + offset] < id);
  }

  private load(index: number, lastWanted?: number): void {
    if (index < this.blocks.length) {
      block.load(this.blocks[index], 0, lastWanted);
      return;
    }
    const { tail, tailLength } = this;
    for (let at = 0; at < tailLength; at++) {
      block.ids[at] = tail[at] / ID_UNIT;
      block.payloads[at] = tail[at] & (ID_UNIT - 1);
    }
    block.length = tailLength;
  }

  private sealTail(): void {
    if (this.blocks === NO_BLOCKS) [this.blocks, this.lastIds] = [[], []];
    this.load(this.blocks.length);
    this.replace(this.blocks.length, 0);
    this.tailLength = 0;
  }

  /** Stores the decoded entries in place of some blocks, as two blocks if they are too many for one. */
  private replace(index: number, count: number): void {
    const { length, ids } = block;
    const ends = length > BLOCK_LENGTH ? [length >> 1, length] : length > 0 ? [length] : [];
    if (count === 1 && ends.length === 1) {
      this.blocks[index] = block.store();
      this.lastIds[index] = ids[length - 1];
    } else {
      this.blocks.splice(index, count, ...ends.map((end, at) => block.store(at === 0 ? 0 : ends[0], end)));
      this.lastIds.splice(index, count, ...ends.map((end) => ids[end - 1]));
    }
    this.lastBlockedId = this.lastIds.at(-1) ?? -1;
  }
}

/** 1 unless the bits are all 0. Hits are too hard to predict for a branch, so each is written, and counted by this. */
const isSet = (bits: number) => ((0 - bits) | 0) >>> 31;

/** Adds the hits of the decoded block. */
function addHits(hits: Hits, fieldBits: number): void {
  const { ids, payloads, length } = block;
  const { among, positions, frequencies, positionsById } = hits;
  const lastPosition = among.length - 1;
  let { count } = hits;
  for (let at = 0; at < length; at++) {
    const position = Math.min(positionsById[ids[at]], lastPosition);
    positions[count] = position;
    frequencies[count] = frequencyOf(payloads[at]);
    count += (1 - isSet(among[position] ^ ids[at])) & isSet(payloads[at] & fieldBits);
  }
  hits.count = count;
}
