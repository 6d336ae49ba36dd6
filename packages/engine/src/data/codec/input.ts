import { STRING_BYTES_MAX } from "../../base/text/bytes.js";
import { type Int64, toInt64 } from "../../base/text/integers.js";
import { sharedWord } from "../../base/text/shared-words.js";
import type { Container } from "../keyspace/value.js";
import { check, TAG } from "./format.js";
import { expandLzf } from "./lzf.js";

/** Reading that pauses, by yielding, whenever the bytes run out. */
export type Reading<T> = Generator<void, T, void>;

/** A stream's node may hold 1 GiB of text, and its own overhead. */
const BLOB_BYTES_MAX = 2 ** 31 - 1;
const STARVED = Symbol("starved");

const UNRESERVED_BYTES = 2 ** 20;

/** Throws unless there is room for this many more bytes. */
export type Reserve = (bytes: number) => void;

/** Lets a load make room in memory for a large value. */
export interface LoadingRoom {
  /** Collects garbage if this many more bytes would not fit otherwise. */
  make(bytes: number): void;
  /** Like `make`, for bytes that will stay in memory. Throws if they do not fit. */
  claim(bytes: number): void;
}

/** A cursor over RDB data. Every read is bounds-checked, and no length is trusted before its bytes have arrived. */
export class Input {
  at = 0;
  /** Whether more bytes may follow `buffer`. If so, running out pauses the step under way instead of failing. */
  isPartial = false;
  /** After a pause, the number of bytes from `at` on that are needed to make progress. */
  wantedBytes = 0;
  room: LoadingRoom | undefined;
  private reservedBytes = UNRESERVED_BYTES;

  /** A few compressed bytes can expand to a great many, so data from a client is read with `reserve` to limit that. */
  constructor(
    public buffer: Buffer,
    readonly reserve?: Reserve,
  ) {}

  get remaining(): number {
    return this.buffer.length - this.at;
  }

  /** Runs `step` `count` times. A step that runs out of bytes is retried, so it must do all its reading first. */
  *repeat(count: number, step: () => void): Reading<void> {
    for (let done = 0; done < count; ) {
      if (this.attempt(step)) done++;
      else yield;
    }
  }

  *once<T>(step: () => T): Reading<T> {
    let result: T | undefined;
    yield* this.repeat(1, () => {
      result = step();
    });
    return result as T;
  }

  /** Reads a count, and then runs that many steps. */
  *counted(step: () => void): Reading<void> {
    yield* this.repeat(yield* this.once(() => this.length()), step);
  }

  /** False if the step ran out of bytes. */
  attempt(step: () => void): boolean {
    const start = this.at;
    try {
      step();
      return true;
    } catch (error) {
      if (error !== STARVED) throw error;
      this.wantedBytes += this.at - start;
      this.at = start;
      return false;
    }
  }

  /** Call this as a value grows. It checks for room again each time that the value has grown by half. */
  checkSize({ bytes }: Pick<Container, "bytes">): void {
    if (this.reserve === undefined || bytes <= this.reservedBytes) return;
    this.reserve(bytes);
    this.reservedBytes = 1.5 * bytes;
  }

  /** Skips `count` bytes, and returns where they start. */
  skip(count: number): number {
    if (count > this.remaining) {
      check(this.isPartial, "the data ends too soon");
      this.wantedBytes = count;
      throw STARVED;
    }
    this.at += count;
    return this.at - count;
  }

  byte(): number {
    return this.buffer[this.skip(1)];
  }

  bytes(count: number): Buffer {
    return this.buffer.subarray(this.skip(count), this.at);
  }

  text(length: number): string {
    check(length <= STRING_BYTES_MAX, "a string is too long");
    const start = this.skip(length);
    if (length > UNRESERVED_BYTES) this.room?.make(length);
    return sharedWord(this.buffer, start, this.at);
  }

  /** Little-endian, of 1 to 6 bytes, or 8. */
  signed(width: number): Int64 {
    const at = this.skip(width);
    return width === 8 ? (toInt64(this.buffer.readBigInt64LE(at)) as Int64) : this.buffer.readIntLE(at, width);
  }

  /** Little-endian, of 1 to 6 bytes. */
  unsigned(width: number): number {
    return this.buffer.readUIntLE(this.skip(width), width);
  }

  double(): number {
    return this.buffer.readDoubleLE(this.skip(8));
  }

  /** Reads a length or count. One beyond 2^53 is rounded, which is harmless since no data could be that long. */
  length(tag = this.byte()): number {
    if (tag < TAG.length14) return tag;
    if (tag < TAG.length32) return ((tag - TAG.length14) << 8) | this.byte();
    if (tag === TAG.length32) return this.buffer.readUInt32BE(this.skip(4));
    check(tag === TAG.length64, "a length has an unknown form");
    return Number(this.buffer.readBigUInt64BE(this.skip(8)));
  }

  /** Reads a number that is encoded like a length, without rounding it. */
  uint64(): bigint {
    const tag = this.byte();
    return tag === TAG.length64 ? this.buffer.readBigUInt64BE(this.skip(8)) : BigInt(this.length(tag));
  }

  string(tag = this.byte()): string {
    if (tag < TAG.int8) return this.text(this.length(tag));
    if (tag === TAG.lzf) return this.expanded(STRING_BYTES_MAX).toString("latin1");
    check(tag <= TAG.int32, "a string has an unknown form");
    return String(this.signed(1 << (tag - TAG.int8)));
  }

  /** Whether the next string has at least `lengthMin` bytes, which must be 16 KiB or more. It consumes nothing. */
  hasLongString(lengthMin: number): boolean {
    const start = this.at;
    const tag = this.byte();
    if (tag === TAG.lzf) this.length();
    const length = tag === TAG.lzf ? this.length() : tag === TAG.length32 ? this.length(tag) : 0;
    this.at = start;
    return length >= lengthMin;
  }

  /** Reads a string that holds an encoded structure, such as a listpack, and returns a cursor over it. */
  blob(tag = this.byte()): Input {
    if (tag === TAG.lzf) return new Input(this.expanded(BLOB_BYTES_MAX));
    if (tag >= TAG.int8) return new Input(Buffer.from(this.string(tag), "latin1"));
    const length = this.length(tag);
    check(length <= BLOB_BYTES_MAX, "a string is too long");
    return new Input(this.bytes(length));
  }

  private expanded(lengthMax: number): Buffer {
    const packedLength = this.length();
    const length = this.length();
    check(length <= lengthMax && packedLength <= lengthMax, "a string is too long");
    const packed = this.bytes(packedLength);
    this.reserve?.(length);
    return expandLzf(packed, length);
  }
}
