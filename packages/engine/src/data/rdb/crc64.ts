import { CHECKSUM_BYTES } from "../codec/format.js";

/** The "Jones" polynomial, bit-reversed. */
const POLYNOMIAL = 0x95ac9329ac4bc9b5n;
const SLICES = 8;

// Entry 256 × n + b is the checksum of byte b followed by n zeros, in two halves, so that eight bytes take one step.
const LOW = new Int32Array(256 * SLICES);
const HIGH = new Int32Array(256 * SLICES);

function fillTables(): void {
  for (let byte = 0; byte < 256; byte++) {
    let crc = BigInt(byte);
    for (let slice = 0; slice < SLICES; slice++) {
      for (let bit = 0; bit < 8; bit++) crc = (crc >> 1n) ^ (crc & 1n ? POLYNOMIAL : 0n);
      LOW[256 * slice + byte] = Number(BigInt.asIntN(32, crc));
      HIGH[256 * slice + byte] = Number(BigInt.asIntN(32, crc >> 32n));
    }
  }
}

const mix = (table: Int32Array, word: number, base: number) =>
  table[base + 768 + (word & 255)] ^
  table[base + 512 + ((word >>> 8) & 255)] ^
  table[base + 256 + ((word >>> 16) & 255)] ^
  table[base + (word >>> 24)];

/** The running checksum of RDB files and DUMP payloads. */
export class Crc64 {
  private low = 0;
  private high = 0;

  constructor() {
    // Filling the tables takes milliseconds, so it is put off until the first checksum is needed.
    if (LOW[1] === 0) fillTables();
  }

  update(bytes: Uint8Array): this {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let { low, high } = this;
    let at = 0;
    for (; at + SLICES <= bytes.length; at += SLICES) {
      const first = low ^ view.getInt32(at, true);
      const second = high ^ view.getInt32(at + 4, true);
      low = mix(LOW, first, 1024) ^ mix(LOW, second, 0);
      high = mix(HIGH, first, 1024) ^ mix(HIGH, second, 0);
    }
    for (; at < bytes.length; at++) {
      const index = (low ^ bytes[at]) & 255;
      low = LOW[index] ^ ((low >>> 8) | (high << 24));
      high = HIGH[index] ^ (high >>> 8);
    }
    this.low = low;
    this.high = high;
    return this;
  }

  digest(): Buffer {
    const digest = Buffer.alloc(CHECKSUM_BYTES);
    digest.writeInt32LE(this.low, 0);
    digest.writeInt32LE(this.high, 4);
    return digest;
  }
}

/** With `rdbchecksum no`, Redis writes zeros in place of a checksum. */
export const agrees = (stated: Buffer, expected: Buffer) =>
  stated.equals(expected) || stated.every((byte) => byte === 0);
