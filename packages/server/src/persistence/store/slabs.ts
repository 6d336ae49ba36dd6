import { copyBytes } from "@onelane/engine/border";

const SLAB_BYTES = 512 * 1024;
/** Enough for one commit after another. What a longer backlog took is left to the collector. */
const SPARE_SLABS_MAX = 8;

/**
 * Holds the journal between the ring and the store. Bytes that came one after another lie side by side, so they become
 * a record without another copy, and the memory is used again instead of piling up as garbage.
 */
export class Slabs {
  private readonly full: { readonly slab: Buffer; readonly endBytes: number }[] = [];
  private readonly spare: Buffer[] = [];
  private slab: Buffer = Buffer.alloc(0);
  private usedBytes = 0;
  private totalBytes = 0;

  constructor(private readonly mayReuse: boolean) {}

  /** At most a ring's record. */
  copy(bytes: Buffer, start: number, end: number): Uint8Array {
    if (this.usedBytes + end - start > this.slab.length) {
      if (this.usedBytes > 0) this.full.push({ slab: this.slab, endBytes: this.totalBytes });
      this.slab = this.spare.pop() ?? Buffer.allocUnsafeSlow(SLAB_BYTES);
      this.usedBytes = 0;
    }
    const at = this.usedBytes;
    this.usedBytes += copyBytes(bytes, start, end, this.slab, at);
    this.totalBytes += end - start;
    return this.slab.subarray(at, this.usedBytes);
  }

  /** Says that nobody refers to any but the last `keptBytes`. Returns the bytes that have become garbage. */
  release(keptBytes: number): number {
    if (this.full.length === 0) return 0;
    const firstKept = this.full.findIndex(({ endBytes }) => endBytes > this.totalBytes - keptBytes);
    const freed = this.full.splice(0, firstKept < 0 ? this.full.length : firstKept);
    for (const { slab } of freed.splice(0, this.mayReuse ? SPARE_SLABS_MAX - this.spare.length : 0))
      this.spare.push(slab);
    return freed.length * SLAB_BYTES;
  }
}
