import { FRAME_FOOT_BYTES, FRAME_HEAD_BYTES, HEAD_BYTES, sealFrame } from "./format.js";

const SCRATCH_BYTES = 256 * 1024;

/** An AOF that its store has just made, as plain data that can cross threads. */
export interface AofPlace {
  readonly path: string;
  /** In hexadecimal. */
  readonly id: string;
  readonly segmentBytes: number;
}

export interface WritableFile {
  /** Writes the first `length` bytes, or throws. */
  write(bytes: Buffer, length: number, offset: number): void;
  /** Whether it has been removed, replaced or cut short since it was opened. */
  isGone(): boolean;
  close(): void;
}

/**
 * Puts each batch where a crash of the process cannot take it, in one system call, long before the store has it.
 * It may decline any batch, which then only has to wait for the store.
 */
export class AofWriter {
  /** All the log up to here is in the store or in the file. */
  safeEnd: number;

  private readonly scratch = Buffer.allocUnsafeSlow(SCRATCH_BYTES);
  private segment = 0;
  private usedBytes = 0;
  /** Where the last frame ends, and where the last one in the other segment does. */
  private end: number;
  private otherSegmentEnd = 0;
  /** The end of the last batch that is not in the file. Frames after it count only once the store has come that far. */
  private gapEnd = 0;

  constructor(
    private readonly file: WritableFile,
    private readonly place: AofPlace,
    storeEnd: number,
  ) {
    this.scratch.write(place.id, "hex");
    this.end = this.safeEnd = storeEnd;
  }

  /** True if the batch is now safe from a crash. `stored` is how far the store has committed. */
  append(chunks: readonly Uint8Array[], position: number, length: number, timeMs: number, stored: number): boolean {
    if (position !== this.end) this.gapEnd = position;
    const frameBytes = FRAME_HEAD_BYTES + length + FRAME_FOOT_BYTES;
    if (this.usedBytes + frameBytes > this.place.segmentBytes && !this.turn(frameBytes, stored)) return false;

    const isSafe = stored >= this.gapEnd;
    const frame = this.fill(chunks, frameBytes);
    sealFrame(frame, length, position, timeMs, isSafe);
    try {
      this.file.write(frame, frameBytes, HEAD_BYTES + this.segment * this.place.segmentBytes + this.usedBytes);
    } catch {
      return false; // If the disk is full or failing, the store finds that out too, and has writes refused.
    }
    this.usedBytes += frameBytes;
    this.end = position + length;
    if (isSafe) this.safeEnd = this.end;
    return isSafe;
  }

  close(): void {
    this.file.close();
  }

  /** Goes on in the other segment, if the store has all that is in it. */
  private turn(frameBytes: number, stored: number): boolean {
    if (frameBytes > this.place.segmentBytes || stored < this.otherSegmentEnd) return false;
    this.segment = 1 - this.segment;
    this.usedBytes = 0;
    this.otherSegmentEnd = this.end;
    return true;
  }

  private fill(chunks: readonly Uint8Array[], frameBytes: number): Buffer {
    if (frameBytes > SCRATCH_BYTES)
      return Buffer.concat([this.scratch.subarray(0, FRAME_HEAD_BYTES), ...chunks], frameBytes);
    const { scratch } = this;
    let at = FRAME_HEAD_BYTES;
    for (const chunk of chunks) {
      scratch.set(chunk, at);
      at += chunk.length;
    }
    return scratch;
  }
}
