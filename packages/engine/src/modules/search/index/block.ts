import { VarintReader, VarintWriter } from "./varints.js";

export const BLOCK_LENGTH = 64;

/**
 * A run of postings while it is being read or changed. Stored, it is a byte string in which each entry is the gap from
 * the id before it, and then its payload. That mostly takes two bytes.
 */
export class Block {
  length = 0;
  /** There is room for two stored blocks, so that they can be joined. */
  readonly ids = new Int32Array(2 * BLOCK_LENGTH);
  readonly payloads = new Int32Array(2 * BLOCK_LENGTH);
  private writer: VarintWriter | undefined;

  /** Decodes a stored block, as far as the first id that is at least `lastWanted`. Entries before `start` are kept. */
  load(text: string, start = 0, lastWanted = 2 ** 30): void {
    const { ids, payloads } = this;
    const reader = new VarintReader(text);
    let length = start;
    for (let id = 0; reader.hasMore; ) {
      id += reader.read();
      ids[length] = id;
      payloads[length++] = reader.read();
      if (id >= lastWanted) break;
    }
    this.length = length;
  }

  store(start = 0, end = this.length): string {
    const { ids, payloads } = this;
    this.writer ??= new VarintWriter();
    for (let at = start; at < end; at++) {
      this.writer.write(ids[at] - (at === start ? 0 : ids[at - 1]));
      this.writer.write(payloads[at]);
    }
    return this.writer.take();
  }

  /** The place of the first id that is at least this one. */
  find(id: number): number {
    let at = 0;
    while (at < this.length && this.ids[at] < id) at++;
    return at;
  }

  insert(id: number, payload: number): void {
    const { ids, payloads } = this;
    let at = this.length++;
    for (; at > 0 && ids[at - 1] > id; at--) {
      ids[at] = ids[at - 1];
      payloads[at] = payloads[at - 1];
    }
    ids[at] = id;
    payloads[at] = payload;
  }

  /** Returns whether the id was there. */
  remove(id: number): boolean {
    const { ids, payloads } = this;
    let at = this.find(id);
    if (at === this.length || ids[at] !== id) return false;
    for (this.length--; at < this.length; at++) {
      ids[at] = ids[at + 1];
      payloads[at] = payloads[at + 1];
    }
    return true;
  }
}
