import type { JournalBatch } from "../keyspace/journal.js";
import type { Client } from "../lane/client.js";
import type { Lane } from "../lane/lane.js";

const TIMER_MS_MAX = 60_000;

/** Does for an engine in a program what the loop does in a server: ticks the lane, and hands on its journal. */
export class Driver {
  private readonly journalListeners = new Set<(batch: JournalBatch) => void>();
  private timer: NodeJS.Timeout | undefined;
  private timerAtMs = Infinity;
  private isClosed = false;

  constructor(readonly lane: Lane) {}

  execute(client: Client, name: string, args: string[]): void {
    const { lane } = this;
    this.checkUsable();
    lane.readClock();
    if (this.timerAtMs <= lane.preciseNowMs) this.tick();
    lane.executeUnit(client, name, args);
    this.settle();
  }

  /** Does what is due. A program that never yields gets this from its own calls, and one that is idle from a timer. */
  tick(): void {
    this.checkUsable();
    this.timerAtMs = Infinity;
    this.lane.tick();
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
    this.timer = setTimeout(() => this.tick(), Math.min(Math.max(nextTickMs - preciseNowMs, 0), TIMER_MS_MAX)).unref();
  }

  private checkUsable(): void {
    if (this.isClosed) throw new Error("The engine is closed");
    if (this.lane.current !== undefined) throw new Error("A command is running: call others through its context");
  }
}
