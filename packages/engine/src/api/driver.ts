import { codedError } from "../coded-error.js";
import { EngineCore } from "../host/core.js";
import type { Client } from "../lane/client.js";
import type { Host } from "../lane/host.js";
import type { Lane, TickPace } from "../lane/lane.js";
import type { Settings } from "../settings/settings.js";
import { fromByteString } from "../text/bytes.js";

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

/** Does for an engine in a program what the loop does in a server: ticks it, and hands on its journal. */
export class Driver {
  readonly core: EngineCore;
  lane!: Lane;
  private timer: NodeJS.Timeout | undefined;
  private timerAtMs = Infinity;

  constructor(host: Host, settings: Settings) {
    this.core = new EngineCore({ ...host, wake: () => this.setTimerIfSooner() }, settings, (lane) => {
      this.lane = lane;
    });
  }

  execute(client: Client, name: string, args: string[]): void {
    const { lane } = this;
    this.checkUsable();
    checkName(name);
    lane.readClock();
    if (this.timerAtMs <= lane.preciseNowMs) this.tick();
    this.core.execute(client, name, args, true);
    if (lane.shared.journal.hasFinishedUnits) this.storeWrites();
    this.setTimerIfSooner();
  }

  /** A program that never yields gets this from its own calls, and one that is idle from a timer. */
  tick(pace?: TickPace): void {
    this.checkUsable();
    this.timerAtMs = Infinity;
    this.core.tick(pace);
    this.core.journal.flush();
    this.setTimerIfSooner();
  }

  /** Sets the timer afresh. The one before may have been a test's fake, and thrown away. */
  renewTimer(): void {
    this.timerAtMs = Infinity;
    this.setTimerIfSooner();
  }

  checkOpen(): void {
    if (this.lane.life.state === "closed") throw codedError("closed", "The engine is closed");
  }

  close(): void {
    this.core.close();
    clearTimeout(this.timer);
    for (const client of this.lane.clients.values()) this.core.disconnect(client);
  }

  /** A call whose own writes the store turns down must not return as if they were safe. */
  private storeWrites(): void {
    const { life } = this.lane;
    const errorBefore = life.writeError;
    this.core.journal.flush();
    if (life.writeError === undefined || errorBefore !== undefined) return;
    const reason = fromByteString(life.writeError.message);
    throw codedError(
      "in-doubt",
      `The command has run, but its writes will be stored only once the store is well: ${reason}`,
    );
  }

  private setTimerIfSooner(): void {
    if (this.lane.nextTickMs < this.timerAtMs) this.setTimer();
  }

  private setTimer(): void {
    if (this.lane.life.state === "closed") return;
    const { nextTickMs, preciseNowMs } = this.lane;
    clearTimeout(this.timer);
    this.timerAtMs = nextTickMs;
    const delayMs = Math.min(Math.max(nextTickMs - preciseNowMs, 0), TIMER_MS_MAX);
    // A fake `clearTimeout` leaves a real timer running, which must not throw where nobody can catch it.
    this.timer = setTimeout(() => this.isUsable && this.tick(), delayMs).unref();
  }

  private get isUsable(): boolean {
    const { life, current } = this.lane;
    return current === undefined && (life.state === "serving" || life.state === "loading");
  }

  private checkUsable(): void {
    if (!this.isUsable) this.refuse();
  }

  private refuse(): never {
    const { state, failure } = this.lane.life;
    this.checkOpen();
    if (state !== "broken") throw new Error("A command is running: call others through its context");
    const what = this.lane.current === undefined ? "its store could not be loaded:" : "a command was broken off by";
    throw codedError("broken", `The engine has stopped, since ${what} ${failure}`, Error, failure);
  }
}
