import { copyBytes, INPUT_PIECE_BYTES } from "@onelane/engine/border";
import { BufferPool } from "./buffer-pool.js";
import type { Doorbell } from "./doorbell.js";

// A ring carries records from one thread to one other. A record is a kind, an id, a number and some bytes.

/** Longer byte runs go as several records. */
export const PAYLOAD_BYTES_MAX = INPUT_PIECE_BYTES;

const CAPACITY_BYTES = 1024 * 1024;
const HEADER_BYTES = 16;
/** A kind of its own: the next record is at the start of the ring. */
const WRAP = 0;

// The shared words, each on its own cache line.
const WRITE_AT = CAPACITY_BYTES / 4;
const READ_AT = WRITE_AT + 32;
const WANTS_SPACE = READ_AT + 32;

/** A reader that is just leaving can use up the wish for space before the writer has begun to wait. */
const RECHECK_MS = 1;
const PATIENCE_MS = 2;

const NO_BYTES = Buffer.alloc(0);
export const createRingMemory = () => new SharedArrayBuffer(4 * (WANTS_SPACE + 1));

const recordBytes = (payloadBytes: number) => HEADER_BYTES + ((payloadBytes + 15) & ~15);

abstract class RingEnd {
  protected readonly bytes: Buffer;
  protected readonly words: Int32Array;
  protected readonly numbers: Float64Array;
  protected at = 0;

  /** `peer` wakes the thread at the other end. */
  constructor(
    memory: SharedArrayBuffer,
    protected readonly peer: Doorbell,
  ) {
    this.bytes = Buffer.from(memory, 0, CAPACITY_BYTES);
    this.words = new Int32Array(memory);
    this.numbers = new Float64Array(memory, 0, CAPACITY_BYTES / 8);
  }
}

interface Overflow<Kind> {
  readonly kind: Kind;
  readonly id: number;
  readonly value: number;
  readonly payload: Buffer;
  /** The buffer that the payload lies in, if that is to be used again. */
  readonly holder?: Buffer;
}

/**
 * `write` never blocks. What does not fit waits in this thread, in order, and the owner must stop producing while
 * `overflowBytes` is large. Kinds run from 1 to 255.
 */
export class RingWriter<Kind extends number> extends RingEnd {
  overflowBytes = 0;
  private overflow: Overflow<Kind>[] = [];
  private readonly holders = new BufferPool(PAYLOAD_BYTES_MAX);
  private publishedAt = 0;
  private knownReadAt = 0;

  get unpublishedBytes(): number {
    return (this.at - this.publishedAt) & (CAPACITY_BYTES - 1);
  }

  /** The reader sees nothing until `publish`. The bytes are copied. */
  write(kind: Kind, id: number, value = 0, source: Buffer = NO_BYTES, start = 0, end = source.length): void {
    if (this.placeAtOnce(kind, id, value, source, start, end)) return;
    const holder = 2 * (end - start) > PAYLOAD_BYTES_MAX ? this.holders.take() : undefined;
    const payload = holder?.subarray(0, end - start) ?? Buffer.allocUnsafe(end - start);
    source.copy(payload, 0, start, end);
    this.keep({ kind, id, value, payload, holder });
  }

  /**
   * Like `write`, but first gives the reader a moment to make room. That costs far less than keeping a long record in
   * the overflow. If the reader is stuck, only the first call waits.
   */
  writePatiently(kind: Kind, id: number, value: number, source: Buffer, start: number, end: number): void {
    if (this.placeAtOnce(kind, id, value, source, start, end)) return;
    if (this.overflowBytes === 0) {
      this.publish();
      Atomics.store(this.words, WANTS_SPACE, 1);
      Atomics.wait(this.words, READ_AT, this.knownReadAt, PATIENCE_MS);
    }
    this.write(kind, id, value, source, start, end);
  }

  /** Like `write`, for bytes that will never change. They need no copy to wait in. */
  writeLasting(kind: Kind, id: number, value: number, source: Buffer, start: number, end: number): void {
    if (this.placeAtOnce(kind, id, value, source, start, end)) return;
    this.keep({ kind, id, value, payload: source.subarray(start, end) });
  }

  /**
   * False if there was nothing new. While there is overflow, the reader rings back once it has made space, and this must
   * be called again. A quiet call leaves the reader asleep, for one that will look by itself.
   */
  publish(isQuiet = false): boolean {
    if (this.overflowBytes > 0) this.placeOverflow();
    if (this.at === this.publishedAt) return false;
    this.publishedAt = this.at;
    Atomics.store(this.words, WRITE_AT, this.at);
    if (!isQuiet || this.overflowBytes > 0) this.peer.ring();
    return true;
  }

  /** Blocks until the reader has made room for all the overflow. Of two threads, only one may, or they could deadlock. */
  waitForRoom(): void {
    for (this.publish(); this.overflowBytes > 0; this.publish()) {
      Atomics.wait(this.words, READ_AT, this.knownReadAt, RECHECK_MS);
    }
  }

  private placeAtOnce(kind: Kind, id: number, value: number, source: Buffer, start: number, end: number): boolean {
    if (end - start > PAYLOAD_BYTES_MAX) throw new RangeError("A record's payload is too long");
    return this.overflowBytes === 0 && this.place(kind, id, value, source, start, end);
  }

  private keep(record: Overflow<Kind>): void {
    this.overflow.push(record);
    this.overflowBytes += recordBytes(record.payload.length);
  }

  private placeOverflow(): void {
    Atomics.store(this.words, WANTS_SPACE, 1);
    let placed = 0;
    for (const { kind, id, value, payload, holder } of this.overflow) {
      if (!this.place(kind, id, value, payload, 0, payload.length)) break;
      this.overflowBytes -= recordBytes(payload.length);
      if (holder !== undefined) this.holders.giveBack(holder);
      placed++;
    }
    if (placed > 0) this.overflow = this.overflow.slice(placed);
  }

  private place(kind: Kind, id: number, value: number, source: Buffer, start: number, end: number): boolean {
    const size = recordBytes(end - start);
    // A record never wraps, and always leaves space for the header that says that the next one does.
    const skipped = this.at + size + HEADER_BYTES > CAPACITY_BYTES ? CAPACITY_BYTES - this.at : 0;
    if (!this.hasSpace(skipped + size)) return false;
    if (skipped > 0) {
      this.words[this.at >> 2] = WRAP;
      this.at = 0;
    }
    const { at, bytes } = this;
    this.words[at >> 2] = kind | ((end - start) << 8);
    this.words[(at >> 2) + 1] = id;
    this.numbers[(at >> 3) + 1] = value;
    copyBytes(source, start, end, bytes, at + HEADER_BYTES);
    this.at = at + size;
    return true;
  }

  private hasSpace(size: number): boolean {
    if (size <= ((this.knownReadAt - this.at - 1) & (CAPACITY_BYTES - 1))) return true;
    this.knownReadAt = Atomics.load(this.words, READ_AT);
    return size <= ((this.knownReadAt - this.at - 1) & (CAPACITY_BYTES - 1));
  }
}

export interface RecordHandler<Kind> {
  /** The payload is `bytes` from `start` to `end`, and is valid during the call only. */
  handleRecord(kind: Kind, id: number, value: number, bytes: Buffer, start: number, end: number): void;
}

export class RingReader<Kind extends number> extends RingEnd {
  get isEmpty(): boolean {
    return this.at === Atomics.load(this.words, WRITE_AT);
  }

  /** Reads what has been published so far. */
  drain(handler: RecordHandler<Kind>): void {
    const { words } = this;
    const writeAt = Atomics.load(words, WRITE_AT);
    if (this.at === writeAt) return;
    let { at } = this;
    while (at !== writeAt) {
      if (words[at >> 2] === WRAP) at = 0;
      const head = words[at >> 2];
      const start = at + HEADER_BYTES;
      const value = this.numbers[(at >> 3) + 1];
      handler.handleRecord((head & 0xff) as Kind, words[(at >> 2) + 1], value, this.bytes, start, start + (head >> 8));
      at += recordBytes(head >> 8);
    }
    this.at = at;
    Atomics.store(words, READ_AT, at);
    if (Atomics.load(words, WANTS_SPACE) === 1) {
      Atomics.store(words, WANTS_SPACE, 0);
      Atomics.notify(words, READ_AT);
      this.peer.ring();
    }
  }
}
