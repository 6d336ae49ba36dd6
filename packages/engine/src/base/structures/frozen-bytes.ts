const PAGE_BYTES = 64 * 1024;

/** Reads a buffer once, in pages, as it was when this was made. A page is copied only if it is overwritten first. */
export class FrozenBytes {
  private readonly copies = new Map<number, Buffer>();
  private nextPage = 0;

  constructor(private readonly bytes: Buffer) {}

  /** Call it before these bytes are overwritten. False once all have been read. */
  preserve(start: number, end: number): boolean {
    const first = Math.max(Math.floor(start / PAGE_BYTES), this.nextPage);
    for (let page = first; page * PAGE_BYTES < Math.min(end, this.bytes.length); page++) {
      if (!this.copies.has(page)) this.copies.set(page, Buffer.from(this.view(page)));
    }
    return this.hasMore;
  }

  /** A page must be used before the buffer is next written. */
  *[Symbol.iterator](): Generator<Buffer> {
    while (this.hasMore) {
      const page = this.nextPage++;
      const bytes = this.copies.get(page) ?? this.view(page);
      this.copies.delete(page);
      yield bytes;
    }
  }

  private get hasMore(): boolean {
    return this.nextPage * PAGE_BYTES < this.bytes.length;
  }

  private view(page: number): Buffer {
    return this.bytes.subarray(page * PAGE_BYTES, (page + 1) * PAGE_BYTES);
  }
}
