import { Doorbell } from "./doorbell.js";

const STORED = 0;
const APPENDED = 1;
const ABANDONED = 2;
const IS_AWAITED = 3;

export const createGateMemory = () => new SharedArrayBuffer(8 * (IS_AWAITED + 1));

interface GateWiring {
  readonly replyGate: SharedArrayBuffer;
  /** Needed by whoever moves the gate. */
  readonly io?: readonly { readonly doorbell: SharedArrayBuffer }[];
}

/**
 * How the engine and the persister tell the I/O threads which replies may go. Each reply carries the journal position that it
 * depends on, so that nobody sees what a crash could take back.
 *
 * Either of the two can be the one that lets a waiting reply through, and need not send the I/O thread anything else.
 * So the gate itself wakes those that wait on it.
 */
export class ReplyGate {
  private readonly words: BigInt64Array;
  private readonly ioDoorbells: Doorbell[];

  constructor({ replyGate, io = [] }: GateWiring) {
    this.words = new BigInt64Array(replyGate);
    this.ioDoorbells = io.map(({ doorbell }) => new Doorbell(doorbell));
  }

  /** Replies up to this position may be sent. */
  get released(): number {
    return Math.max(this.read(STORED), this.read(APPENDED));
  }

  /** Replies that are not released, up to this position, wait on a commit that failed. Their connections are closed. */
  get abandoned(): number {
    return this.read(ABANDONED);
  }

  /** The persister's word: the store has the journal up to `stored`. */
  noteStored(stored: number, abandoned: number): void {
    Atomics.store(this.words, STORED, BigInt(Math.max(stored, this.read(STORED))));
    Atomics.store(this.words, ABANDONED, BigInt(abandoned));
    this.wakeWaiters();
  }

  /** The engine's word: the AOF has it up to here. */
  noteAppended(position: number): void {
    Atomics.store(this.words, APPENDED, BigInt(position));
    this.wakeWaiters();
  }

  /** Has the I/O threads woken at the next change. The caller must look again afterwards, for one that has just come. */
  wakeOnChange(): void {
    Atomics.store(this.words, IS_AWAITED, 1n);
  }

  private read(word: number): number {
    return Number(Atomics.load(this.words, word));
  }

  private wakeWaiters(): void {
    if (Atomics.exchange(this.words, IS_AWAITED, 0n) === 0n) return;
    for (const doorbell of this.ioDoorbells) doorbell.ring();
  }
}
