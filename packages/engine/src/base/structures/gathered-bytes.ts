/** Up to this size an ordinary buffer is quicker, and is small enough to leave to the garbage collector. */
const ORDINARY_BYTES_MAX = 4 * 2 ** 20;
/** A resizable buffer reserves address space for this many times its size. Unused space takes no memory. */
const RESERVED_GROWTH = 16;
const RESERVED_BYTES_MAX = 2 ** 32 - 1;
/** The buffer grows by small steps, because V8 zeroes all of it on shrinking, which would touch any unused part. */
const STEP_BYTES = 2 ** 20;
const NO_BYTES = Buffer.alloc(0);

/**
 * Joins pieces of data that are briefly needed in one buffer. Large content goes in a resizable buffer, which grows in
 * place and returns its memory to the system when cleared. An ordinary buffer would stay until V8 collects it.
 */
export class GatheredBytes {
  length = 0;
  private buffer: Buffer = NO_BYTES;
  private resizable: ArrayBuffer | undefined;

  /** The view is valid until the next change. */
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
