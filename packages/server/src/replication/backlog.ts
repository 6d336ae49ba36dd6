const BLOCK_BYTES = 16 * 1024;

/** The latest bytes of the replication stream. */
export class Backlog {
  length = 0;
  /** Every block but the last is full. */
  private blocks: Buffer[] = [];
  /** The blocks before this one have been given up, and are removed in bulk. */
  private first = 0;

  /** Drops old blocks for as long as at least `keptBytes` remain. */
  append(bytes: Uint8Array, keptBytes: number): void {
    for (let at = 0; at < bytes.length; ) {
      const filled = this.length % BLOCK_BYTES;
      if (filled === 0) this.blocks.push(Buffer.allocUnsafeSlow(BLOCK_BYTES));
      const piece = bytes.subarray(at, at + BLOCK_BYTES - filled);
      this.blocks[this.blocks.length - 1].set(piece, filled);
      at += piece.length;
      this.length += piece.length;
      while (this.length - BLOCK_BYTES >= keptBytes) this.dropBlock();
    }
  }

  *last(byteCount: number): Generator<Buffer> {
    for (let at = this.length - byteCount; at < this.length; ) {
      const start = at % BLOCK_BYTES;
      const piece = this.blocks[this.first + (at - start) / BLOCK_BYTES].subarray(start, start + this.length - at);
      at += piece.length;
      yield piece;
    }
  }

  private dropBlock(): void {
    this.length -= BLOCK_BYTES;
    if (8 * ++this.first < this.blocks.length) return;
    this.blocks = this.blocks.slice(this.first);
    this.first = 0;
  }
}
