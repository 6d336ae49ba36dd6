import { type Int64, parseInt64 } from "../../base/text/integers.js";
import { TAG } from "./format.js";

/** One value can be larger than any buffer, so from this size on the buffer is delivered instead of being enlarged. */
const PIECE_BYTES_MIN = 256 * 2 ** 20;

const INT32_TEXT_MAX = 11;
/** Up to this length, a loop copies text faster than a call into Node does. */
const SHORT_TEXT_MAX = 24;

/** Writing that can pause between its steps. */
export type Writing = Iterable<void>;

/** Writes a count, and then that many items. */
export function* counted(output: Output, count: number, writeAt: (index: number) => void): Writing {
  output.length(count);
  for (let index = 0; index < count; index++) yield writeAt(index);
}

/** Writes the primitives of RDB. `deliver` gets the bytes in pieces, each in an ArrayBuffer of its own. */
export class Output {
  size = 0;
  private buffer: Buffer;

  constructor(
    private readonly deliver: (piece: Buffer) => void,
    private readonly usualBytes = 256,
  ) {
    this.buffer = Buffer.allocUnsafe(usualBytes);
  }

  flush(): void {
    const piece = Buffer.allocUnsafeSlow(this.size);
    this.buffer.copy(piece, 0, 0, this.size);
    this.size = 0;
    if (this.buffer.length > this.usualBytes) this.buffer = Buffer.allocUnsafe(this.usualBytes);
    this.deliver(piece);
  }

  byte(value: number): void {
    const at = this.claim(1);
    this.buffer[at] = value;
  }

  /** Little-endian, of 1 to 6 bytes, or 8. */
  signed(value: Int64, width: number): void {
    const at = this.claim(width);
    if (width === 8) this.buffer.writeBigInt64LE(BigInt(value), at);
    else this.buffer.writeIntLE(Number(value), at, width);
  }

  bigEndian64(value: bigint): void {
    const at = this.claim(8);
    this.buffer.writeBigUInt64BE(value, at);
  }

  double(value: number): void {
    const at = this.claim(8);
    this.buffer.writeDoubleLE(value, at);
  }

  text(text: string): void {
    const at = this.claim(text.length);
    const { buffer } = this;
    if (text.length > SHORT_TEXT_MAX) buffer.write(text, at, text.length, "latin1");
    else for (let i = 0; i < text.length; i++) buffer[at + i] = text.charCodeAt(i);
  }

  /** A length, or any other number of up to 64 bits. A negative one wraps around. */
  length(value: Int64): void {
    if (value < 0 || value >= 2 ** 32) {
      this.byte(TAG.length64);
      this.bigEndian64(BigInt.asUintN(64, BigInt(value)));
      return;
    }
    const small = Number(value);
    if (small >= 2 ** 14) {
      this.byte(TAG.length32);
      const at = this.claim(4);
      this.buffer.writeUInt32BE(small, at);
    } else {
      if (small >= 2 ** 6) this.byte(TAG.length14 | (small >> 8));
      this.byte(small & 255);
    }
  }

  string(text: string): void {
    const integer = text.length <= INT32_TEXT_MAX ? parseInt64(text) : undefined;
    if (typeof integer === "number" && integer === (integer | 0)) {
      const widthLog = integer === (integer << 24) >> 24 ? 0 : integer === (integer << 16) >> 16 ? 1 : 2;
      this.byte(TAG.int8 + widthLog);
      this.signed(integer, 1 << widthLog);
    } else {
      this.length(text.length);
      this.text(text);
    }
  }

  bytes(bytes: Buffer): void {
    const at = this.claim(bytes.length);
    bytes.copy(this.buffer, at);
  }

  /** Adds `count` bytes, and returns where they start. It may replace `buffer`. */
  private claim(count: number): number {
    if (this.size + count > this.buffer.length) this.makeRoom(count);
    this.size += count;
    return this.size - count;
  }

  private makeRoom(count: number): void {
    if (this.size >= PIECE_BYTES_MIN) this.flush();
    const larger = Buffer.allocUnsafe(2 * this.size + count);
    this.buffer.copy(larger, 0, 0, this.size);
    this.buffer = larger;
  }
}
