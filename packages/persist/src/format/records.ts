import type { StoredRecord } from "../store.js";
import { crc32 } from "./checksum.js";

export const RECORD_BYTES_MAX = 256 * 1024;

/** Goes into each checksum, so that a record found in the wrong place does not pass. */
export type Series = "log" | `snapshot ${number}`;

export const endOf = (record: StoredRecord): number => record.position + record.data.length;

/** Only a full record can end inside a batch. After any other, the log goes on with a SELECT and a whole unit. */
export const endsBatch = (record: StoredRecord): boolean => record.data.length < RECORD_BYTES_MAX;

export function checksumOf(series: Series, position: number, timeMs: number, data: Uint8Array): number {
  return crc32(data, crc32(`${series} ${position} ${timeMs}`));
}

export const isSound = (series: Series, { position, timeMs, data, checksum }: StoredRecord): boolean =>
  data instanceof Uint8Array && data.length > 0 && checksum === checksumOf(series, position, timeMs, data);

/** Parts that lie side by side in memory need no copy. */
function join(parts: readonly Uint8Array[]): Uint8Array {
  const [{ buffer, byteOffset }] = parts;
  let end = byteOffset;
  for (const part of parts) {
    if (part.buffer !== buffer || part.byteOffset !== end) return Buffer.concat(parts);
    end += part.length;
  }
  return parts.length === 1 ? parts[0] : Buffer.from(buffer, byteOffset, end - byteOffset);
}

/** Joins the chunks and cuts them into checksummed records, all of full size but the last. */
export function* toRecords(
  series: Series,
  start: number,
  timeMs: number,
  chunks: readonly Uint8Array[],
): Generator<StoredRecord> {
  let position = start;
  let parts: Uint8Array[] = [];
  let room = RECORD_BYTES_MAX;
  const seal = (): StoredRecord => {
    const data = join(parts);
    const record = { position, timeMs, checksum: checksumOf(series, position, timeMs, data), data };
    position += data.length;
    parts = [];
    room = RECORD_BYTES_MAX;
    return record;
  };
  for (let rest of chunks) {
    while (rest.length >= room) {
      parts.push(rest.subarray(0, room));
      rest = rest.subarray(room);
      yield seal();
    }
    if (rest.length > 0) parts.push(rest);
    room -= rest.length;
  }
  if (parts.length > 0) yield seal();
}
