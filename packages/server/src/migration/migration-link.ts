import { MessageChannel, receiveMessageOnPort, type Worker } from "node:worker_threads";
import { startThread } from "@onelane/persist/internal";
import { Doorbell } from "../channel/doorbell.js";
import type { Answer, Order, Outcome, SocketThreadStart, Step } from "./protocol.js";
import socketThread from "./socket-thread.js?thread";

/** Starting the thread does not count towards a command's time-out, which may be far shorter than that takes. */
const START_MS_MAX = 10_000;
const STOP_POLL_MS = 50;
/** Once the server is asked to stop, a transfer has this long to finish, since one cut short can leave a key on both sides. */
const STOP_GRACE_MS = 1000;

/** The thread of the sockets, as the engine's thread sees it: each step blocks until it has been taken. */
export class MigrationLink {
  /** Once the thread has ended, all its sockets are closed too. */
  hasEnded = false;

  private readonly channel = new MessageChannel();
  private readonly doorbell = new Doorbell();
  private readonly thread: Worker;
  private hasStarted = false;
  private serial = 0;
  private stopDeadlineMs = Infinity;

  constructor(private readonly isStopWaiting: () => boolean) {
    const workerData: SocketThreadStart = { port: this.channel.port2, doorbell: this.doorbell.memory };
    this.thread = startThread(socketThread, { workerData, transferList: [workerData.port] });
    // The thread holds no data, so its failure costs only the command that was waiting for it.
    for (const event of ["error", "exit"]) this.thread.on(event, () => void this.end());
  }

  /** Has the thread take a step, and waits for its outcome. Returns undefined if the time runs out. */
  take(step: Step, timeoutMs: number): Outcome | undefined {
    this.hasStarted ||= this.call({ type: "start" }, START_MS_MAX) !== undefined;
    return this.hasStarted ? this.call(step, timeoutMs) : undefined;
  }

  /** Has the thread take a step, without waiting for its outcome. */
  order(step: Step): void {
    if (!this.hasEnded) this.channel.port1.postMessage({ serial: ++this.serial, step } satisfies Order);
  }

  async end(): Promise<void> {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.channel.port1.close();
    await this.thread.terminate();
  }

  private call(step: Step, timeoutMs: number): Outcome | undefined {
    if (this.hasEnded || this.msUntilStop() <= 0) return undefined;
    const deadlineMs = performance.now() + timeoutMs;
    this.order(step);
    for (;;) {
      this.doorbell.clear();
      const answer: Answer | undefined = receiveMessageOnPort(this.channel.port1)?.message;
      if (answer?.serial === this.serial) return answer.outcome;
      if (answer !== undefined) continue;
      const leftMs = Math.min(deadlineMs - performance.now(), this.msUntilStop());
      if (leftMs <= 0) return undefined;
      this.doorbell.waitSync(Math.min(leftMs, STOP_POLL_MS));
    }
  }

  private msUntilStop(): number {
    const nowMs = performance.now();
    this.stopDeadlineMs = this.isStopWaiting() ? Math.min(this.stopDeadlineMs, nowMs + STOP_GRACE_MS) : Infinity;
    return this.stopDeadlineMs - nowMs;
  }
}
