// Reading and writing the binary formats.
import { checkStringLength, reserve } from "../runtime/budget.js";

const INITIAL_BYTES = 16 * 1024;
/** A longer string is copied faster by Buffer than by a loop. */
const SHORT_TEXT_LENGTH_MAX = 32;
const ZERO = 48;
const scratch = new DataView(new ArrayBuffer(8));
const initialBuffer = Buffer.allocUnsafeSlow(INITIAL_BYTES);

/** Writers share their first buffer, so one must be finished before Lua code runs again. */
export class ByteWriter {
  length = 0;
  private buffer = initialBuffer;

  byte(value: number): void {
    if (this.length === this.buffer.length) this.grow(1);
    this.buffer[this.length++] = value;
  }

  text(text: string): void {
    if (this.length + text.length > this.buffer.length) this.grow(text.length);
    const { buffer, length } = this;
    if (text.length > SHORT_TEXT_LENGTH_MAX) buffer.write(text, length, "latin1");
    else for (let at = 0; at < text.length; at++) buffer[length + at] = text.charCodeAt(at);
    this.length += text.length;
  }

  /** Writes each byte of a text as itself, or as what `escapes` holds for it. No escape is longer than six bytes. */
  escapedText(text: string, escapes: readonly (string | undefined)[]): void {
    if (this.length + 6 * text.length > this.buffer.length) this.grow(6 * text.length);
    const { buffer } = this;
    let { length } = this;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const escaped = escapes[code];
      if (escaped === undefined) buffer[length++] = code;
      else for (let place = 0; place < escaped.length; place++) buffer[length++] = escaped.charCodeAt(place);
    }
    this.length = length;
  }

  /** A positive 32-bit integer, in decimal. */
  digits(value: number): void {
    if (value >= 10) this.digits((value / 10) | 0);
    this.byte(ZERO + (value % 10));
  }

  /** The low `size` bytes of a 64-bit integer, with zeros beyond the eighth. */
  integer(value: number | bigint, size: number, isLittleEndian = false): void {
    if (typeof value === "bigint") {
      scratch.setBigUint64(0, value, true);
    } else {
      scratch.setUint32(0, value, true);
      scratch.setUint32(4, Math.floor(value / 2 ** 32), true);
    }
    this.copyScratch(size, isLittleEndian);
  }

  float(value: number, size: number, isLittleEndian = false): void {
    if (size === 4) scratch.setFloat32(0, value, true);
    else scratch.setFloat64(0, value, true);
    this.copyScratch(size, isLittleEndian);
  }

  finish(): string {
    reserve(this.length);
    return this.buffer.toString("latin1", 0, this.length);
  }

  private copyScratch(size: number, isLittleEndian: boolean): void {
    for (let at = 0; at < size; at++) {
      const place = isLittleEndian ? at : size - 1 - at;
      this.byte(place < 8 ? scratch.getUint8(place) : 0);
    }
  }

  private grow(bytes: number): void {
    checkStringLength(this.length + bytes);
    const capacity = Math.max(this.length + bytes, 2 * this.length);
    reserve(capacity);
    const grown = Buffer.allocUnsafeSlow(capacity);
    this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = grown;
  }
}

/** Puts the low eight bytes of a number in `scratch`, least significant first. */
function fillScratch(data: string, start: number, size: number, isLittleEndian: boolean): void {
  for (let place = 0; place < 8; place++) {
    scratch.setUint8(place, place < size ? data.charCodeAt(start + (isLittleEndian ? place : size - 1 - place)) : 0);
  }
}

export function readInteger(
  data: string,
  start: number,
  size: number,
  isSigned: boolean,
  isLittleEndian = false,
): number {
  fillScratch(data, start, size, isLittleEndian);
  const high = isSigned ? scratch.getInt32(4, true) : scratch.getUint32(4, true);
  const value = high * 2 ** 32 + scratch.getUint32(0, true);
  const range = 256 ** size;
  return isSigned && size < 8 && value >= range / 2 ? value - range : value;
}

export function readFloat(data: string, start: number, size: number, isLittleEndian = false): number {
  fillScratch(data, start, size, isLittleEndian);
  return size === 4 ? scratch.getFloat32(0, true) : scratch.getFloat64(0, true);
}
