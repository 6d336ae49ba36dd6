import { deflateRawSync, crc32 as zlibCrc32 } from "node:zlib";

const LONG_BYTES = 4096;

let isZlibSetUp = false;

/** Node's zlib finds the processor's CRC instructions, which are up to six times as fast, only when it first compresses. */
export function crc32(data: Uint8Array | string, previous = 0): number {
  if (!isZlibSetUp && data.length >= LONG_BYTES) {
    deflateRawSync("");
    isZlibSetUp = true;
  }
  return zlibCrc32(data, previous);
}
