// Whole numbers in a byte string, seven bits to a byte. The top bit of a byte says that another follows. A string is the
// cheapest object that V8 has for a few bytes.

const FIRST_BUFFER_BYTES = 512;
const KEPT_BUFFER_BYTES_MAX = 16 * 1024;
const VARINT_BYTES_MAX = 5;

export class VarintWriter {
  private buffer = Buffer.allocUnsafeSlow(FIRST_BUFFER_BYTES);
  private length = 0;

  write(integer: number): void {
    if (this.length + VARINT_BYTES_MAX > this.buffer.length)
      this.buffer = Buffer.concat([this.buffer], 2 * this.length);
    let rest = integer;
    for (; rest > 0x7f; rest >>>= 7) this.buffer[this.length++] = rest | 0x80;
    this.buffer[this.length++] = rest;
  }

  /** Returns what has been written, and starts again. */
  take(): string {
    const text = this.buffer.toString("latin1", 0, this.length);
    if (this.length > KEPT_BUFFER_BYTES_MAX) this.buffer = Buffer.allocUnsafeSlow(FIRST_BUFFER_BYTES);
    this.length = 0;
    return text;
  }
}

export class VarintReader {
  protected at = 0;

  constructor(private readonly text: string) {}

  get hasMore(): boolean {
    return this.at < this.text.length;
  }

  read(): number {
    let byte = this.text.charCodeAt(this.at++);
    let integer = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) {
      byte = this.text.charCodeAt(this.at++);
      integer |= (byte & 0x7f) << shift;
    }
    return integer;
  }
}
