import type { JournalBatch } from "../keyspace/journal.js";
import type { Client } from "../lane/client.js";
import type { Lane, TickPace } from "../lane/lane.js";

const TIMER_MS_MAX = 60_000;

export function checkName(name: string): void {
  if (typeof name !== "string") throw new TypeError("A command's name must be a string, with its arguments after it");
}

/**
 * For listeners, which would break into a running command if they threw or called the engine.
 * Not `queueMicrotask`, which Jest's fake timers hold back.
 */
export function afterCall(task: () => void): void {
  void Promise.resolve().then(task);
}

/** Does for an engine in a program what the loop does in a server: ticks the lane, and hands on its journal. */
export class Driver {
  private readonly journalListeners = new Set<(batch: JournalBatch) => void>();
  private timer: NodeJS.Timeout | undefined;
  private timerAtMs = Infinity;
  private isClosed = false;
  /** What broke off a command, such as the end of the caller's stack. The data may then be half changed. */
  private failure: unknown;

  constructor(readonly lane: Lane) {}

  execute(client: Client, name: string, args: string[]): void {
    const { lane } = this;
    this.checkUsable();
    checkName(name);
    lane.readClock();
    if (this.timerAtMs <= lane.preciseNowMs) this.tick();
    try {
      lane.executeUnit(client, name, args);
    } catch (error) {
      this.failure = error;
      throw error;
    }
    this.settle();
  }

  /** A program that never yields gets this from its own calls, and one that is idle from a timer. */
  tick(pace?: TickPace): void {
    this.checkUsable();
    this.timerAtMs = Infinity;
    this.lane.tick(pace);
    this.settle();
  }

  /** Hands on the journal, and sets the timer for what is due next. */
  settle(): void {
    const { lane } = this;
    if (lane.shared.journal.hasFinishedUnits) this.handOnJournal();
    if (lane.nextTickMs < this.timerAtMs) this.setTimer();
  }

  onJournal(listener: (batch: JournalBatch) => void): () => void {
    const { journal } = this.lane.shared;
    this.journalListeners.add(listener);
    journal.isRecording = true;
    return () => {
      this.journalListeners.delete(listener);
      journal.isRecording = this.journalListeners.size > 0;
    };
  }

  /** Sets the timer afresh. The one before may have been a test's fake, and thrown away. */
  renewTimer(): void {
    this.timerAtMs = Infinity;
    this.settle();
  }

  checkOpen(): void {
    if (this.isClosed) throw new Error("The engine is closed");
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    for (const client of this.lane.clients.values()) this.lane.disconnect(client);
  }

  private handOnJournal(): void {
    const batch = this.lane.shared.journal.take();
    if (batch !== undefined) for (const listener of this.journalListeners) listener(batch);
  }

  private setTimer(): void {
    if (this.isClosed) return;
    const { nextTickMs, preciseNowMs } = this.lane;
    clearTimeout(this.timer);
    this.timerAtMs = nextTickMs;
    const delayMs = Math.min(Math.max(nextTickMs - preciseNowMs, 0), TIMER_MS_MAX);
    // A fake `clearTimeout` leaves a real timer running, which must not throw where nobody can catch it.
    this.timer = setTimeout(() => this.isClosed || this.lane.current !== undefined || this.tick(), delayMs).unref();
  }

  private checkUsable(): void {
    if (this.isClosed || this.lane.current !== undefined) this.refuse();
  }

  private refuse(): never {
    this.checkOpen();
    if (this.failure === undefined) throw new Error("A command is running: call others through its context");
    throw new Error(`The engine has stopped, since a command was broken off by ${this.failure}`, {
      cause: this.failure,
    });
  }
}
