/**
 * Buffers of one size, to be used again. One that has been held for a while is freed only by a full collection, and a
 * steady stream of those made the collector the busiest part of a server that logs large values.
 */
export class BufferPool {
  /** The next full collection frees these, so a pool takes no memory for long after a burst. */
  private spare = new WeakRef<Buffer[]>([]);

  constructor(private readonly bytes: number) {}

  take(): Buffer {
    return this.spare.deref()?.pop() ?? Buffer.allocUnsafeSlow(this.bytes);
  }

  giveBack(buffer: Buffer): void {
    const spare = this.spare.deref();
    if (spare === undefined) this.spare = new WeakRef([buffer]);
    else spare.push(buffer);
  }
}
