// A stored snapshot is a row of frames: a 6-byte little-endian length, then that many bytes of raw DEFLATE.
// Each frame starts a record, and unpacks to one of the engine's chunks.
import { promisify } from "node:util";
import { constants, deflateRaw, deflateRawSync, inflateRawSync } from "node:zlib";
import type { Awaitable, SnapshotInfo, Store, StoredRecord } from "../store.js";
import { endOf, toRecords } from "./records.js";

const LENGTH_BYTES = 6;
const PACKS_IN_FLIGHT = 3;
const ZLIB_BUFFER_BYTES = 256 * 1024;
const PACKING = { level: constants.Z_BEST_SPEED, chunkSize: ZLIB_BUFFER_BYTES };
const STORED_BLOCK_BYTES_MAX = 0xffff;
const SAMPLE_BYTES = 2048;
/** zlib takes longer to set up its usual tables than to compress a sample. */
const SAMPLING = { level: constants.Z_BEST_SPEED, windowBits: 12, memLevel: 5, chunkSize: 2 * SAMPLE_BYTES };
/** Random text, such as Base64, shrinks to three quarters, which is not worth the time either. */
const DENSE_SAMPLE_BYTES = 0.7 * SAMPLE_BYTES;

/** DEFLATE is at its slowest on what it cannot shrink, such as images and packed pages, so a sample is tried first. */
function isDense(chunk: Uint8Array): boolean {
  const sample = chunk.subarray(chunk.length >> 1).subarray(0, SAMPLE_BYTES);
  return sample.length === SAMPLE_BYTES && deflateRawSync(sample, SAMPLING).length > DENSE_SAMPLE_BYTES;
}

/** Raw DEFLATE that compresses nothing, as parts. zlib would copy the chunk twice to add these few bytes. */
function storeAsItIs(chunk: Uint8Array): Uint8Array[] {
  const parts: Uint8Array[] = [];
  for (let at = 0; at < chunk.length; at += STORED_BLOCK_BYTES_MAX) {
    const block = chunk.subarray(at, at + STORED_BLOCK_BYTES_MAX);
    const isLast = at + block.length === chunk.length;
    const { length } = block;
    parts.push(Uint8Array.of(Number(isLast), length, length >> 8, ~length, ~length >> 8), block);
  }
  return parts;
}

/** Stands in for the snapshot of a copy until all of that is written. No snapshot can have these sizes. */
export const UNFINISHED_COPY = { bytes: 0, unpackedBytes: 1 };

/** Compresses a chunk to raw DEFLATE. It may take over the chunk's memory. */
export type Pack = (chunk: Uint8Array) => Awaitable<Uint8Array>;

/** Gives a snapshot's chunks in order, then undefined. */
export type NextChunk = () => Awaitable<Uint8Array | undefined>;

export const packChunk: Pack = (chunk) => promisify(deflateRaw)(chunk, PACKING);

/** For a thread that has nothing else to do. */
export const packChunkSync = (chunk: Uint8Array): Uint8Array => deflateRawSync(chunk, PACKING);

/** Writes the chunks as the store's draft. Only a few are in memory at a time. */
export async function writeDraft(
  store: Pick<Store, "clearDraft" | "writeDraft">,
  position: number,
  next: NextChunk,
  pack: Pack,
): Promise<SnapshotInfo> {
  const info = { position, timeMs: Date.now(), bytes: 0, unpackedBytes: 0 };
  const write = async (parts: Uint8Array[]): Promise<void> => {
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUIntLE(
      parts.reduce((bytes, part) => bytes + part.length, 0),
      0,
      LENGTH_BYTES,
    );
    for (const record of toRecords(`snapshot ${position}`, info.bytes, info.timeMs, [length, ...parts])) {
      await store.writeDraft(record);
      info.bytes = endOf(record);
    }
  };

  const packParts = async (chunk: Uint8Array) => (isDense(chunk) ? storeAsItIs(chunk) : [await pack(chunk)]);

  await store.clearDraft();
  const packing: Promise<Uint8Array[]>[] = [];
  for (let chunk = await next(); chunk; chunk = await next()) {
    info.unpackedBytes += chunk.length;
    const packed = packParts(chunk);
    packed.catch(() => {}); // A failure surfaces when this chunk's turn comes.
    packing.push(packed);
    if (packing.length < PACKS_IN_FLIGHT) continue;
    await write(await packing[0]);
    packing.shift();
  }
  for (const packed of packing) await write(await packed);
  return info;
}

/**
 * zlib joins a longer result into a buffer of just its size, which can be handed to another thread. A shorter one is a
 * part of this buffer, all of which would be copied.
 */
const UNPACKING = { chunkSize: 32 * 1024 };

/** Turns a snapshot's records back into chunks. */
export class ChunkUnpacker {
  #parts: Uint8Array[] = [];
  #missingBytes = 0;

  /** Returns the chunk that this record completes, if it does. */
  add({ data }: StoredRecord): Uint8Array | undefined {
    if (this.#parts.length === 0) {
      this.#missingBytes = LENGTH_BYTES + Buffer.from(data.subarray(0, LENGTH_BYTES)).readUIntLE(0, LENGTH_BYTES);
    }
    this.#parts.push(data);
    this.#missingBytes -= data.length;
    if (this.#missingBytes > 0) return undefined;
    const parts = this.#parts.splice(0);
    const frame = parts.length === 1 ? data : Buffer.concat(parts);
    return inflateRawSync(frame.subarray(LENGTH_BYTES), UNPACKING);
  }
}
