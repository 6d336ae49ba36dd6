import { performance } from "node:perf_hooks";

const AWAKE = 0;
const RUNG = 1;
const ASLEEP = 2;

// A thread can wait in both ways at once. The blocked one wakes far more cheaply, so it takes the ring if it is there.
const BLOCKED = 0;
const IN_EVENT_LOOP = 1;

/** Wakes one thread, which then looks for work. Ringing costs a system call only if that thread is asleep. */
export class Doorbell {
  private readonly states: Int32Array;

  constructor(readonly memory = new SharedArrayBuffer(8)) {
    this.states = new Int32Array(memory);
  }

  get hasRung(): boolean {
    return Atomics.load(this.states, BLOCKED) === RUNG;
  }

  ring(): void {
    if (!this.wake(BLOCKED)) this.wake(IN_EVENT_LOOP);
  }

  /** Says that there is nothing to block for, and leaves the event loop asleep. */
  unblock(): void {
    this.wake(BLOCKED);
  }

  /** The owner calls this before it looks for work, so that no later ring is lost. */
  clear(): void {
    Atomics.store(this.states, BLOCKED, AWAKE);
  }

  /** Blocks the thread, event loop included. False if the time ran out. */
  waitSync(timeoutMs: number): boolean {
    Atomics.compareExchange(this.states, BLOCKED, AWAKE, ASLEEP);
    Atomics.wait(this.states, BLOCKED, ASLEEP, timeoutMs);
    return this.endBlocking();
  }

  /** Like `waitSync`, without giving up the core. */
  spin(timeoutMs: number): boolean {
    Atomics.compareExchange(this.states, BLOCKED, AWAKE, ASLEEP);
    const endMs = performance.now() + timeoutMs;
    while (!this.hasRung && performance.now() < endMs);
    return this.endBlocking();
  }

  /** Lets the event loop run at least once. It does not keep the thread alive. */
  wait(): Promise<unknown> {
    Atomics.store(this.states, IN_EVENT_LOOP, ASLEEP);
    const waiting = this.hasRung ? undefined : Atomics.waitAsync(this.states, IN_EVENT_LOOP, ASLEEP);
    return waiting?.async ? waiting.value : new Promise(setImmediate);
  }

  private endBlocking(): boolean {
    return Atomics.compareExchange(this.states, BLOCKED, ASLEEP, AWAKE) === RUNG;
  }

  private wake(waiter: number): boolean {
    if (Atomics.exchange(this.states, waiter, RUNG) !== ASLEEP) return false;
    Atomics.notify(this.states, waiter);
    return true;
  }
}
