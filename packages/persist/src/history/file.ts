// One generation in a file: blocks of its records, and then an index. A file never changes once it has its name.
//
// A block is compressed with Brotli. Each record in it is its time (a double), its checksum and its length (4 bytes
// each), and its data. The index is JSON, followed by its length and its CRC-32. All numbers are little-endian.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { crc32 } from "../format/checksum.js";
import type { SnapshotInfo, StoredRecord } from "../store.js";
import type { Generation } from "./generation.js";

const FORMAT = 1;
const RECORD_HEAD_BYTES = 16;
const FOOT_BYTES = 8;
/** On a job queue's log, this is half as fast again as the quickest DEFLATE, and the result is a third smaller. */
const PACKING = { chunkSize: 128 * 1024, params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
const UNPACKING = { chunkSize: 2 * 2 ** 20, maxOutputLength: 64 * 2 ** 20 };

/** It holds the records from `start` to `end`, and takes `bytes` of the file from `offset`. */
export type Block = readonly [start: number, end: number, offset: number, bytes: number];

export interface Index extends Generation {
  /** The snapshot that replaced the generation. */
  readonly next: SnapshotInfo;
  readonly logBlocks: readonly Block[];
  readonly snapshotBlocks: readonly Block[];
}

/**
 * A file is named after the snapshot that replaced its generation. So a store finds its past by going back from name to
 * name, and never takes the files of another store, or of a copy that has since gone its own way, for its own.
 */
export const nameBefore = ({ position, timeMs, bytes }: SnapshotInfo) => `${position}-${timeMs}-${bytes}.history`;

export const isFileName = (name: string) => /^\d+-\d+-\d+\.history$/.test(name);

/**
 * Packs one block after another, through one buffer. A block takes about a millisecond. On Node's pool of threads it was
 * no quicker for clients, and raised the server's peak of memory.
 */
export class BlockPacker {
  #scratch = Buffer.alloc(0);

  pack(records: readonly StoredRecord[]): Buffer {
    const bytes = records.reduce((sum, { data }) => sum + RECORD_HEAD_BYTES + data.length, 0);
    if (bytes > this.#scratch.length) this.#scratch = Buffer.allocUnsafeSlow(2 * bytes);
    const block = this.#scratch;
    let at = 0;
    for (const { timeMs, checksum, data } of records) {
      at = block.writeDoubleLE(timeMs, at);
      at = block.writeUInt32LE(checksum, at);
      at = block.writeUInt32LE(data.length, at);
      block.set(data, at);
      at += data.length;
    }
    return brotliCompressSync(block.subarray(0, at), PACKING);
  }
}

/** The records keep the checksums that they had in the store, and the caller must verify those. */
export function readBlock(path: string, [start, , offset, bytes]: Block): StoredRecord[] {
  const block = brotliDecompressSync(
    withFile(path, (fd) => readAt(fd, offset, bytes)),
    UNPACKING,
  );
  const records: StoredRecord[] = [];
  for (let at = 0, position = start; at < block.length; ) {
    const dataAt = at + RECORD_HEAD_BYTES;
    const data = block.subarray(dataAt, dataAt + block.readUInt32LE(at + 12));
    records.push({ position, timeMs: block.readDoubleLE(at), checksum: block.readUInt32LE(at + 8), data });
    position += data.length;
    at = dataAt + data.length;
  }
  return records;
}

export function encodeIndex(index: Index): Buffer {
  const text = Buffer.from(JSON.stringify({ format: FORMAT, ...index }));
  const foot = Buffer.alloc(FOOT_BYTES);
  foot.writeUInt32LE(crc32(text), foot.writeUInt32LE(text.length));
  return Buffer.concat([text, foot]);
}

/** Undefined if the file is damaged, or of a later format. Throws if it cannot be opened. */
export function readIndex(path: string): Index | undefined {
  return withFile(path, (fd) => {
    const footAt = fstatSync(fd).size - FOOT_BYTES;
    if (footAt < 0) return undefined;
    const foot = readAt(fd, footAt, FOOT_BYTES);
    const length = foot.readUInt32LE();
    if (length === 0 || length > footAt) return undefined;
    const text = readAt(fd, footAt - length, length);
    if (crc32(text) !== foot.readUInt32LE(4)) return undefined;
    const index = JSON.parse(text.toString());
    return index.format === FORMAT ? index : undefined;
  });
}

function withFile<T>(path: string, work: (fd: number) => T): T {
  const fd = openSync(path, "r");
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

function readAt(fd: number, offset: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(fd, bytes, 0, length, offset);
  return bytes;
}
