export const BLOCK_LENGTH = 64;

const PAYLOAD_BITS = 7;
/** These stand for a gap or a payload that is too large for its bits, and that follows in one or two characters. */
const LARGE_GAP = 0x1ff;
const LARGE_PAYLOAD = 0x7f;
const ENTRY_LENGTH_MAX = 5;

/**
 * A run of postings while it is being read or changed. Stored, it is a string, which is V8's cheapest object for a few
 * bytes. Most entries are one 16-bit character, which holds the gap from the id before it, and the payload.
 */
export class Block {
  length = 0;
  /** There is room for two stored blocks, so that they can be joined. */
  readonly ids = new Int32Array(2 * BLOCK_LENGTH);
  readonly payloads = new Int32Array(2 * BLOCK_LENGTH);
  private readonly codes = new Uint16Array(ENTRY_LENGTH_MAX * BLOCK_LENGTH);
  private readonly codeBytes = Buffer.from(this.codes.buffer);

  /** Decodes a stored block, as far as the first id that is at least `lastWanted`. Entries before `start` are kept. */
  load(text: string, start = 0, lastWanted = 2 ** 30): void {
    const { ids, payloads } = this;
    let length = start;
    for (let id = 0, at = 0; at < text.length; ) {
      const code = text.charCodeAt(at++);
      let gap = code >> PAYLOAD_BITS;
      let payload = code & LARGE_PAYLOAD;
      if (gap === LARGE_GAP) {
        gap = text.charCodeAt(at++);
        if (gap > 0x7fff) gap = (gap & 0x7fff) | (text.charCodeAt(at++) << 15);
      }
      if (payload === LARGE_PAYLOAD) {
        payload = text.charCodeAt(at++);
        if (payload > 0x7fff) payload = (payload & 0x7fff) | (text.charCodeAt(at++) << 15);
      }
      id += gap;
      ids[length] = id;
      payloads[length++] = payload;
      if (id >= lastWanted) break;
    }
    this.length = length;
  }

  store(start = 0, end = this.length): string {
    const { ids, payloads, codes } = this;
    let length = 0;
    for (let at = start; at < end; at++) {
      const gap = ids[at] - (at === start ? 0 : ids[at - 1]);
      codes[length++] = (Math.min(gap, LARGE_GAP) << PAYLOAD_BITS) | Math.min(payloads[at], LARGE_PAYLOAD);
      if (gap >= LARGE_GAP) length = writeLarge(codes, length, gap);
      if (payloads[at] >= LARGE_PAYLOAD) length = writeLarge(codes, length, payloads[at]);
    }
    return this.codeBytes.toString("utf16le", 0, 2 * length);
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

/** The top bit of the first character says that a second follows. Returns the place after them. */
function writeLarge(codes: Uint16Array, at: number, integer: number): number {
  codes[at] = integer > 0x7fff ? integer | 0x8000 : integer;
  if (integer <= 0x7fff) return at + 1;
  codes[at + 1] = integer >> 15;
  return at + 2;
}
