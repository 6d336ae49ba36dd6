const AWAKE = 0;
const RUNG = 1;
const ASLEEP = 2;

/** Wakes one thread. Ringing costs a system call only if that thread is asleep. */
export class Doorbell {
  private readonly state: Int32Array;

  constructor(readonly memory = new SharedArrayBuffer(4)) {
    this.state = new Int32Array(memory);
  }

  get hasRung(): boolean {
    return Atomics.load(this.state, 0) === RUNG;
  }

  ring(): void {
    if (Atomics.exchange(this.state, 0, RUNG) === ASLEEP) Atomics.notify(this.state, 0);
  }

  /** The owner calls this before it looks for work, so that no later ring is lost. */
  clear(): void {
    Atomics.store(this.state, 0, AWAKE);
  }

  /** Blocks the thread, event loop included. False if the time ran out. */
  waitSync(timeoutMs: number): boolean {
    Atomics.compareExchange(this.state, 0, AWAKE, ASLEEP);
    return Atomics.wait(this.state, 0, ASLEEP, timeoutMs) !== "timed-out";
  }

  /** Lets the event loop run at least once. It does not keep the thread alive. */
  wait(): Promise<unknown> {
    Atomics.compareExchange(this.state, 0, AWAKE, ASLEEP);
    const waiting = Atomics.waitAsync(this.state, 0, ASLEEP);
    return waiting.async ? waiting.value : new Promise(setImmediate);
  }
}
