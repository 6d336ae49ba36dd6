import { bisect } from "../../../base/structures/bisect.js";
import { type IdCollector, type Ids, seek } from "./ids.js";

// An entry is one double. From the top, it holds a document's id, the term's frequency in it, and a bit for each field
// that has the term. Entries therefore sort by id, and V8 keeps an array of them in one flat block.
export const FIELD_BITS = 12;
export const ALL_FIELDS = (1 << FIELD_BITS) - 1;
export const FREQUENCY_MAX = 2 ** 15 - 1;
const ID_UNIT = 2 ** 27;
export const DOCUMENTS_MAX = 2 ** 53 / ID_UNIT;

/** With the room that V8 leaves for an array to grow. */
export const ENTRY_BYTES = 10;

const CHUNK_LENGTH_MAX = 128;

const idOf = (entry: number) => (entry * (1 / ID_UNIT)) | 0;

/** Which of a set of documents have a term: the position of each in the set, and the term's frequency in it. */
export class Hits {
  count = 0;
  readonly positions: Int32Array;
  readonly frequencies: Int32Array;

  constructor(capacity: number) {
    this.positions = new Int32Array(capacity);
    this.frequencies = new Int32Array(capacity);
  }
}

/** The documents that have a term, in order of their ids. Short chunks keep adding and removing quick anywhere. */
export class Postings {
  size = 0;
  private chunks: number[][] = [];

  /** The document must be absent. */
  add(id: number, frequency = 1, fieldMask = ALL_FIELDS): void {
    const entry = id * ID_UNIT + ((frequency << FIELD_BITS) | fieldMask);
    const { chunks } = this;
    if (this.size++ === 0) {
      // A literal has no spare room, and most terms are in only one document.
      this.chunks = [[entry]];
      return;
    }
    const last = chunks[chunks.length - 1];
    if (entry < last[last.length - 1]) {
      this.insert(id, entry);
    } else if (last.length < CHUNK_LENGTH_MAX) {
      last.push(entry);
    } else {
      chunks.push([entry]);
    }
  }

  /** Returns whether the document was there. */
  remove(id: number): boolean {
    const { chunks } = this;
    const index = this.chunkFor(id, 0);
    if (index === chunks.length) return false;
    const chunk = chunks[index];
    const at = positionIn(chunk, id);
    if (idOf(chunk[at]) !== id) return false;
    this.size--;
    for (let next = at + 1; next < chunk.length; next++) chunk[next - 1] = chunk[next];
    chunk.pop();
    if (chunk.length === 0) chunks.splice(index, 1);
    else if (index > 0 && chunks[index - 1].length + chunk.length <= CHUNK_LENGTH_MAX / 2) {
      chunks.splice(index - 1, 2, chunks[index - 1].concat(chunk));
    }
    return true;
  }

  has(id: number, fieldMask: number): boolean {
    const chunk = this.chunks.at(this.chunkFor(id, 0));
    const entry = chunk?.[positionIn(chunk, id)];
    return entry !== undefined && idOf(entry) === id && (entry & fieldMask) !== 0;
  }

  ids(fieldMask = ALL_FIELDS): Ids {
    const ids = new Int32Array(this.size);
    let count = 0;
    for (const chunk of this.chunks) {
      for (let at = 0; at < chunk.length; at++) if (chunk[at] & fieldMask) ids[count++] = idOf(chunk[at]);
    }
    return ids.subarray(0, count);
  }

  collect(collector: IdCollector, fieldMask: number): void {
    for (const chunk of this.chunks) {
      for (let at = 0; at < chunk.length; at++) if (chunk[at] & fieldMask) collector.add(idOf(chunk[at]));
    }
  }

  /** Fills `hits`. Each side skips what the other lacks, so the time depends on the smaller of the two. */
  intersect(ids: Ids, fieldMask: number, hits: Hits): void {
    const { chunks } = this;
    const { positions, frequencies } = hits;
    let count = 0;
    for (let position = 0, index = 0; position < ids.length; index++) {
      index = this.chunkFor(ids[position], index);
      if (index === chunks.length) break;
      const chunk = chunks[index];
      for (let at = positionIn(chunk, ids[position]); at < chunk.length && position < ids.length; ) {
        const entry = chunk[at];
        const id = idOf(entry);
        if (id < ids[position]) {
          at++;
        } else if (id > ids[position]) {
          position++;
          if (position + 4 < ids.length && ids[position + 4] < id) position = seek(ids, position + 4, id);
        } else {
          if (entry & fieldMask) {
            positions[count] = position;
            frequencies[count++] = (entry >> FIELD_BITS) & FREQUENCY_MAX;
          }
          at++;
          position++;
        }
      }
    }
    hits.count = count;
  }

  /** The first chunk from `start` on that ends at or after the id, or the number of chunks if there is none. */
  private chunkFor(id: number, start: number): number {
    const { chunks } = this;
    const least = id * ID_UNIT;
    const endsBefore = (index: number) => chunks[index][chunks[index].length - 1] < least;
    if (start >= chunks.length || !endsBefore(start)) return start;
    return start + bisect(chunks.length - start, (offset) => endsBefore(start + offset));
  }

  private insert(id: number, entry: number): void {
    const index = this.chunkFor(id, 0);
    const chunk = this.chunks[index];
    let at = chunk.push(entry) - 1;
    for (; at > 0 && chunk[at - 1] > entry; at--) chunk[at] = chunk[at - 1];
    chunk[at] = entry;
    if (chunk.length <= CHUNK_LENGTH_MAX) return;
    this.chunks.splice(index, 1, chunk.slice(0, CHUNK_LENGTH_MAX / 2), chunk.slice(CHUNK_LENGTH_MAX / 2));
  }
}

function positionIn(chunk: readonly number[], id: number): number {
  const least = id * ID_UNIT;
  return bisect(chunk.length, (at) => chunk[at] < least);
}
