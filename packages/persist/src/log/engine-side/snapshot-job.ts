import type { EngineCore, LogLevel, StartSnapshot } from "@onelane/engine/border";
import { Cancelled, messageOf } from "../../errors.js";

const RETRY_MS = 2000;
const RETRY_MS_MAX = 60_000;

/** Takes a line for whoever runs the engine. */
export type Report = (level: LogLevel, text: string) => void;

/** Work that needs a turn at the snapshot queue, with the record of it that INFO shows. */
export class SnapshotJob {
  runs = 0;
  consecutiveFailures = 0;
  lastSeconds = -1;

  private startedAtMs: number | undefined;
  private retryAtMs = 0;
  /** The size of the data at the last failure. */
  private failedDataBytes = 0;
  private scheduled: Promise<void> | undefined;
  private latest: Promise<void> = Promise.resolve();

  constructor(
    private readonly engine: EngineCore,
    private readonly report: Report,
    private readonly name: string,
    private readonly work: (start: StartSnapshot) => Promise<void>,
  ) {}

  get isRunning(): boolean {
    return this.startedAtMs !== undefined;
  }

  get isScheduled(): boolean {
    return this.scheduled !== undefined;
  }

  get currentSeconds(): number {
    return this.startedAtMs === undefined ? -1 : Math.floor((performance.now() - this.startedAtMs) / 1000);
  }

  /**
   * After a failure the job waits before it runs by itself again, and longer after each further one. It stops waiting
   * once half the data has been deleted, since a snapshot may then fit on the disk until the log grows again.
   */
  get mayRunByItself(): boolean {
    if (this.isRunning || this.isScheduled) return false;
    return performance.now() >= this.retryAtMs || 2 * this.engine.dataBytes < this.failedDataBytes;
  }

  /** Starts a run, or joins one that is scheduled and has not begun. Settles when that run ends. */
  run(): Promise<void> {
    if (this.scheduled !== undefined) return this.scheduled;
    let hasStarted = false;
    const outcome = this.engine.snapshots.run((start) => {
      hasStarted = true;
      this.scheduled = undefined;
      return this.attempt(start);
    });
    if (!hasStarted) this.scheduled = outcome;
    this.latest = outcome.catch(() => {});
    return outcome;
  }

  /** Like `run`, for a caller that leaves a failure to the log. */
  begin(): void {
    void this.run();
  }

  /** Resolves once the runs so far have ended, well or not. */
  settled(): Promise<void> {
    return this.latest;
  }

  private async attempt(start: StartSnapshot): Promise<void> {
    const startedAtMs = performance.now();
    this.startedAtMs = startedAtMs;
    this.runs++;
    const { dataBytes } = this.engine;
    try {
      await this.work(start);
      this.consecutiveFailures = this.retryAtMs = 0;
      this.report("notice", `${this.name} finished in ${Math.round(performance.now() - startedAtMs)} ms`);
    } catch (error) {
      if (error instanceof Cancelled) throw error;
      this.failedDataBytes = dataBytes;
      this.retryAtMs = performance.now() + Math.min(RETRY_MS * 2 ** this.consecutiveFailures++, RETRY_MS_MAX);
      this.report("warning", `${this.name} failed: ${messageOf(error)}`);
      throw error;
    } finally {
      this.lastSeconds = this.currentSeconds;
      this.startedAtMs = undefined;
      this.engine.wake();
    }
  }
}
