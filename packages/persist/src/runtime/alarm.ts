/** Taken now, since a test that fakes timers and runs them all would never come to the end of one that repeats. */
const { setInterval, clearInterval } = globalThis;

/** Runs a task again and again without keeping the process alive. Returns the way to stop. */
export function repeat(periodMs: number, task: () => void): () => void {
  const timer = setInterval(task, periodMs).unref();
  return () => clearInterval(timer);
}

/** A timer that is set at most once at a time, and keeps no process alive. */
export class Alarm {
  readonly #ring: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  get isSet(): boolean {
    return this.#timer !== undefined;
  }

  /** Does nothing if it is set already. */
  set(delayMs: number): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#ring();
    }, delayMs).unref();
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
