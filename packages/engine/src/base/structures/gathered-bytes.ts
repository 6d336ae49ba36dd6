/** Up to here an ordinary buffer is quicker, and is little to leave to the collector. */
const ORDINARY_BYTES_MAX = 4 * 2 ** 20;
/** A resizable buffer reserves addresses for all that it may grow to. They take no memory until it has. */
const RESERVED_GROWTH = 16;
const RESERVED_BYTES_MAX = 2 ** 32 - 1;
/** V8 writes zeros over all that a buffer gives up, so one that is far larger than its content would touch all that. */
const STEP_BYTES = 2 ** 20;
const NO_BYTES = Buffer.alloc(0);

/**
 * Joins pieces that are needed side by side, but only for a moment. A large buffer is a resizable one, which grows in
 * place and gives its memory back to the system as soon as it is cleared. An ordinary one would stay until V8 collects.
 */
export class GatheredBytes {
  length = 0;
  private buffer: Buffer = NO_BYTES;
  private resizable: ArrayBuffer | undefined;

  /** It holds until the next change. */
  get view(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  add(bytes: Uint8Array): void {
    this.makeRoom(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  addText(text: string): void {
    this.makeRoom(text.length);
    this.length += this.buffer.write(text, this.length, text.length, "latin1");
  }

  /** Clears it, and returns what it held as a byte string. */
  takeText(): string {
    const text = this.buffer.toString("latin1", 0, this.length);
    this.clear();
    return text;
  }

  clear(): void {
    this.resizable?.resize(0);
    this.resizable = undefined;
    this.buffer = NO_BYTES;
    this.length = 0;
  }

  private makeRoom(moreBytes: number): void {
    const { buffer, length, resizable } = this;
    const bytes = length + moreBytes;
    if (bytes <= buffer.length) return;
    const capacity = bytes + STEP_BYTES;
    if (resizable !== undefined && capacity <= resizable.maxByteLength) {
      resizable.resize(capacity);
      this.buffer = Buffer.from(resizable, 0, capacity);
      return;
    }
    if (bytes <= ORDINARY_BYTES_MAX) {
      this.buffer = Buffer.allocUnsafe(bytes + length);
    } else {
      const maxByteLength = Math.min(RESERVED_GROWTH * capacity, RESERVED_BYTES_MAX);
      this.resizable = new ArrayBuffer(capacity, { maxByteLength });
      this.buffer = Buffer.from(this.resizable, 0, capacity);
    }
    buffer.copy(this.buffer, 0, 0, length);
    resizable?.resize(0);
  }
}
