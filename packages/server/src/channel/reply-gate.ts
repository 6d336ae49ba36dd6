const RELEASED = 0;
const ABANDONED = 1;
const APPENDED = 2;

/**
 * How the engine and the persister tell the I/O threads which replies may go. Each reply carries the journal position that it
 * depends on, so that nobody sees what a crash could take back. Ring the I/O threads' doorbells after a change.
 */
export class ReplyGate {
  private readonly positions: BigInt64Array;

  constructor(readonly memory = new SharedArrayBuffer(24)) {
    this.positions = new BigInt64Array(memory);
  }

  /** Replies up to this position may be sent. */
  get released(): number {
    return Math.max(Number(Atomics.load(this.positions, RELEASED)), Number(Atomics.load(this.positions, APPENDED)));
  }

  /** The persister's word: the store has the journal up to here. */
  set released(position: number) {
    Atomics.store(this.positions, RELEASED, BigInt(position));
  }

  /** The engine's word: the AOF has it up to here. */
  set appended(position: number) {
    Atomics.store(this.positions, APPENDED, BigInt(position));
  }

  /** Replies that are not released, up to this position, wait on a commit that failed. Their connections are closed. */
  get abandoned(): number {
    return Number(Atomics.load(this.positions, ABANDONED));
  }

  set abandoned(position: number) {
    Atomics.store(this.positions, ABANDONED, BigInt(position));
  }
}
