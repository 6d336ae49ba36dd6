import { constants } from "node:buffer";
import { RespWriter } from "./resp-writer.js";

const INITIAL_BYTES = 16 * 1024;
const KEPT_BYTES_MAX = 1024 * 1024;

/** A RESP writer whose buffer grows until its content is taken. */
export class GrowingWriter extends RespWriter {
  constructor() {
    super(Buffer.allocUnsafeSlow(INITIAL_BYTES));
  }

  get size(): number {
    return this.length;
  }

  truncate(size: number): void {
    this.length = size;
  }

  insert(at: number, bytes: Uint8Array): void {
    if (this.length + bytes.length > this.buffer.length) this.makeRoom(bytes.length);
    this.buffer.copyWithin(at + bytes.length, at, this.length);
    this.buffer.set(bytes, at);
    this.length += bytes.length;
  }

  /** Removes the first `size` bytes and returns them. */
  take(size = this.length): Buffer {
    const { buffer, length } = this;
    // If the buffer is large, handing it over and allocating another costs less than copying from it.
    const isHandedOver = buffer.length > KEPT_BYTES_MAX || size > Math.max(buffer.length / 2, 2 * INITIAL_BYTES);
    const taken = isHandedOver ? buffer.subarray(0, size) : Buffer.from(buffer.subarray(0, size));
    // The next batch is likely to be as long as this one.
    const usualBytes = INITIAL_BYTES + (buffer.length > KEPT_BYTES_MAX ? length - size : length);
    if (isHandedOver) this.buffer = Buffer.allocUnsafeSlow(usualBytes);
    this.length = size < length ? buffer.copy(this.buffer, 0, size, length) : 0;
    return taken;
  }

  protected override makeRoom(bytes: number): void {
    const larger = Buffer.allocUnsafeSlow(Math.min(this.buffer.length * 2 + bytes, constants.MAX_LENGTH));
    if (larger.length < this.length + bytes) throw new RangeError("Too many bytes for one buffer");
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
  }
}
