import { check, TAG } from "./format.js";
import type { Input, Reading } from "./input.js";
import { expandRuns, LZF_DISTANCE_MAX, LZF_EXPANSION_MAX, LZF_FAULT, LZF_RUN_BYTES_MAX } from "./lzf.js";

/** Pieces are small enough that their text stays in V8's young generation, where it is freed cheaply. */
const PIECE_BYTES_MAX = 64 * 1024;

/** Reads an RDB string piece by piece as its bytes arrive, so that they need not all be in memory at once. */
export class StringPieces {
  /** The string's length after decompression. */
  readonly length: number;
  /** How many bytes of the string `next` has yet to return. */
  leftBytes: number;

  /** For a compressed string: its unread bytes in the input, and the recent output that back-references point into. */
  private packedBytes = 0;
  private readonly window: Buffer | undefined;
  private windowEnd = 0;

  /** Reads the string's header, so call it within `Input.once`. The string must not be encoded as an integer. */
  constructor(private readonly input: Input) {
    const tag = input.byte();
    if (tag === TAG.lzf) this.packedBytes = input.length();
    this.length = this.leftBytes = tag === TAG.lzf ? input.length() : input.length(tag);
    check(input.isPartial || (this.packedBytes || this.length) <= input.remaining, "the data ends too soon");
    if (tag !== TAG.lzf) return;
    check(this.length <= this.packedBytes * LZF_EXPANSION_MAX, LZF_FAULT);
    input.reserve?.(this.length);
    this.window = Buffer.allocUnsafe(LZF_DISTANCE_MAX + PIECE_BYTES_MAX);
  }

  /** `leftBytes` must be above 0. The piece must be used before the input is read again. */
  *next(): Reading<Buffer> {
    const { input, window } = this;
    const piece = yield* input.once(() =>
      window === undefined
        ? input.bytes(Math.min(this.leftBytes, Math.max(input.remaining, 1), PIECE_BYTES_MAX))
        : this.expand(window),
    );
    this.leftBytes -= piece.length;
    return piece;
  }

  private expand(window: Buffer): Buffer {
    const { input, windowEnd } = this;
    const packed = input.bytes(Math.min(this.packedBytes, Math.max(input.remaining, LZF_RUN_BYTES_MAX)));
    const start = Math.min(windowEnd, LZF_DISTANCE_MAX);
    window.copyWithin(0, windowEnd - start, windowEnd);
    const { readBytes, end } = expandRuns(packed, window.subarray(0, start + this.leftBytes), start);
    input.at -= packed.length - readBytes;
    this.packedBytes -= readBytes;
    this.windowEnd = end;
    check(readBytes > 0 && (this.packedBytes === 0) === (end - start === this.leftBytes), LZF_FAULT);
    return window.subarray(start, end);
  }
}
