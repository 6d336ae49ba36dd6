/** Thrown when an index outgrows the heap. The index is then in no state to be used, and must be dropped whole. */
export const OUT_OF_ROOM = Symbol("out of room");

const BYTES_PER_CHECK = 1024 * 1024;

/** An estimate of the memory that one index holds. */
export class Account {
  bytes = 0;
  private uncheckedBytes = 0;

  constructor(private readonly hasRoomFor: (bytes: number) => boolean) {}

  /** Takes a negative number for what has been freed. */
  add(bytes: number): void {
    this.bytes += bytes;
    this.uncheckedBytes = Math.max(this.uncheckedBytes + bytes, 0);
    if (this.uncheckedBytes < BYTES_PER_CHECK) return;
    if (!this.hasRoomFor(this.uncheckedBytes)) throw OUT_OF_ROOM;
    this.uncheckedBytes = 0;
  }
}
