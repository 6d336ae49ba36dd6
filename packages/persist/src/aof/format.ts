// The AOF is a file of fixed size: a head, and then two segments that are filled with frames in turn.
// It is never synced after it has been made, so a power failure can leave any of its pages as they were before.
import { crc32 } from "../format/checksum.js";

export const ID_BYTES = 8;
export const MARK_OFFSET = 512;
export const HEAD_BYTES = 4096;
export const SEGMENT_BYTES = 8 * 2 ** 20;

const MAGIC = "ONELANE AOF\n";
const SIZE_OFFSET = MAGIC.length + ID_BYTES;
const MARK_BYTES = 20;

// A frame starts with the file's random ID. No client knows that, so frames can be found by searching for it, even
// beyond a page that was lost. Then come, in little-endian order:
//   the CRC-32 of the rest of its head and its data (4 bytes)
//   twice the length of the data, plus 1 if the frame is acknowledged (4)
//   its position in the log, and its time (a double each)
//   the data, and the CRC-32 again, whose absence shows that the write never finished
const CHECKSUM_AT = ID_BYTES;
const LENGTH_AT = 12;
const POSITION_AT = 16;
const TIME_AT = 24;
export const FRAME_HEAD_BYTES = 32;
export const FRAME_FOOT_BYTES = 4;

/** One batch of the journal. */
export interface Frame {
  readonly position: number;
  readonly timeMs: number;
  readonly data: Buffer;
}

/** How far the store had come. It is written after the store's commit, so it can lag, but is never ahead. */
export interface Mark {
  readonly end: number;
  readonly generation: number;
}

export function encodeHead(id: Buffer, fileBytes: number): Buffer {
  const head = Buffer.alloc(SIZE_OFFSET + 4);
  head.write(MAGIC);
  id.copy(head, MAGIC.length);
  head.writeUInt32LE(fileBytes, SIZE_OFFSET);
  return head;
}

/** Whether this is the whole of the file that was made with this ID. */
export function isWholeFile(file: Buffer, id: Buffer): boolean {
  const head = encodeHead(id, file.length);
  return head.equals(file.subarray(0, head.length));
}

export const idOf = (file: Buffer) => file.toString("hex", MAGIC.length, SIZE_OFFSET);

export function encodeMark({ end, generation }: Mark): Buffer {
  const bytes = Buffer.alloc(MARK_BYTES);
  bytes.writeDoubleLE(end, 4);
  bytes.writeDoubleLE(generation, 12);
  bytes.writeUInt32LE(crc32(bytes.subarray(4)));
  return bytes;
}

/** Undefined if there is none yet, or a torn one. */
export function decodeMark(file: Buffer): Mark | undefined {
  const bytes = file.subarray(MARK_OFFSET, MARK_OFFSET + MARK_BYTES);
  if (bytes.length < MARK_BYTES || bytes.readUInt32LE() !== crc32(bytes.subarray(4))) return undefined;
  return { end: bytes.readDoubleLE(4), generation: bytes.readDoubleLE(12) };
}

/**
 * Finishes a frame that has its ID and its `length` bytes of data. It is acknowledged if all before it is safe.
 * Otherwise its replies wait for the store, and nobody misses it after a crash.
 */
export function sealFrame(frame: Buffer, length: number, position: number, timeMs: number, isAcknowledged: boolean) {
  frame.writeUInt32LE(2 * length + Number(isAcknowledged), LENGTH_AT);
  frame.writeDoubleLE(position, POSITION_AT);
  frame.writeDoubleLE(timeMs, TIME_AT);
  const checksum = crc32(frame.subarray(LENGTH_AT, FRAME_HEAD_BYTES + length));
  frame.writeUInt32LE(checksum, CHECKSUM_AT);
  frame.writeUInt32LE(checksum, FRAME_HEAD_BYTES + length);
}

export interface Tail {
  /** Whole and in sequence. */
  readonly frames: readonly Frame[];
  readonly end: number;
  /** Whether there are signs of acknowledged writes beyond them. */
  readonly isCutShort: boolean;
}

/** The frames that go on from a position of the log. Those before it are in the store, or left from an earlier round. */
export function findTail(file: Buffer, id: Buffer, start: number): Tail {
  const sound = new Map<number, Frame>();
  let lastAcknowledged = -1;
  const lastOffset = file.length - FRAME_HEAD_BYTES;
  for (let at = file.indexOf(id, HEAD_BYTES); at >= 0 && at <= lastOffset; at = file.indexOf(id, at + ID_BYTES)) {
    const [position, word] = [file.readDoubleLE(at + POSITION_AT), file.readUInt32LE(at + LENGTH_AT)];
    // What a later frame has left of an old one's head is no position.
    if (!Number.isSafeInteger(position) || position < start) continue;
    const footAt = at + FRAME_HEAD_BYTES + (word >>> 1);
    const checksum = file.readUInt32LE(at + CHECKSUM_AT);
    if (footAt + FRAME_FOOT_BYTES > file.length || file.readUInt32LE(footAt) !== checksum) continue;
    const bytes = file.subarray(at, footAt);
    const isAcknowledged = word % 2 === 1;
    if (isAcknowledged) lastAcknowledged = Math.max(lastAcknowledged, position);
    if (word < 2 || checksum !== crc32(bytes.subarray(LENGTH_AT))) continue;
    const timeMs = bytes.readDoubleLE(TIME_AT);
    sound.set(position, { position, timeMs, data: bytes.subarray(FRAME_HEAD_BYTES) });
  }
  const frames: Frame[] = [];
  let end = start;
  for (let frame = sound.get(end); frame !== undefined; frame = sound.get(end)) {
    frames.push(frame);
    end += frame.data.length;
  }
  return { frames, end, isCutShort: lastAcknowledged >= end };
}
