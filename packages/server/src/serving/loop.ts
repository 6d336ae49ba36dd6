import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import type { EngineCore, TickPace } from "@onelane/engine/border";
import type { Doorbell } from "../channel/doorbell.js";
import type { Connections } from "./connections.js";
import type { ServerClock } from "./server-clock.js";
import type { Service } from "./service.js";

/** Under load the thread waits on the doorbell, which wakes it faster, and runs its event loop only this often. */
const SLICE_MS = 2;
const TIMER_MS_MAX = 60_000;

/** Thrown through a running script, to stop the server without it. */
const ABANDONED = new Error("The running script was abandoned");

/** The engine thread's life: take requests, run them, hand on the journal and the replies, and sleep. */
export class Loop {
  private isAbandoning = false;

  constructor(
    private readonly engine: EngineCore,
    private readonly connections: Connections,
    private readonly services: readonly Service[],
    private readonly clock: ServerClock,
    private readonly doorbell: Doorbell,
    /** Runs between receiving requests and running them, so that a test's earlier orders apply to its requests. */
    private readonly beforeTurns: () => void,
  ) {}

  async run(): Promise<never> {
    for (;;) {
      if (this.runSlice()) {
        await setImmediate();
        continue;
      }
      const timer = setTimeout(() => this.doorbell.ring(), Math.min(this.msUntilTick(), TIMER_MS_MAX));
      await this.doorbell.wait();
      clearTimeout(timer);
    }
  }

  /** Called from inside a long script. Once the script is over its time limit, other clients get their turns. */
  serveWhileBusy(): void {
    if (this.engine.busyError !== undefined) {
      this.publish();
      this.connections.receive();
      this.connections.takeTurns(this.publish);
      this.publish();
    }
    if (this.isAbandoning) throw ABANDONED;
  }

  /** Abandons the running script at its next check. Its unit never ends, so none of its writes is stored. */
  abandonScript(): void {
    this.isAbandoning = true;
  }

  /** Brings the lane's time up to date, unless a script is running or was abandoned. */
  tick(pace?: TickPace): void {
    try {
      if (this.engine.current === undefined && !this.isHalted) this.engine.tick(pace);
    } catch (error) {
      if (error !== ABANDONED) throw error;
    }
    this.doorbell.ring();
  }

  /** Once the engine is closed, or broken by an abandoned script, the loop only sends the last replies. */
  private get isHalted(): boolean {
    const { state } = this.engine.life;
    return state === "broken" || state === "closed";
  }

  /** Runs passes for up to `SLICE_MS`. Returns false if it ran out of work. */
  private runSlice(): boolean {
    const endMs = performance.now() + SLICE_MS;
    do {
      this.doorbell.clear();
      if (!this.pass() && !this.connections.idling.wait(Math.min(this.msUntilTick(), SLICE_MS))) return false;
    } while (performance.now() < endMs);
    return true;
  }

  /** True if there is more to do at once. */
  private pass(): boolean {
    const { connections, engine } = this;
    let hasMore = false;
    if (!this.isHalted) {
      try {
        connections.receive();
        this.beforeTurns();
        connections.takeTurns(this.publish);
        if (this.msUntilTick() === 0) engine.tick();
        this.publish();
        for (const service of this.services) hasMore = service.step?.() || hasMore;
        hasMore ||= connections.hasWork || this.msUntilTick() === 0;
      } catch (error) {
        if (error !== ABANDONED) throw error;
      }
    }
    this.publish();
    return hasMore;
  }

  /** The journal goes first, since a reply may have to wait for it. */
  readonly publish = () => {
    this.engine.journal.flush();
    for (const service of this.services) service.publish?.();
    this.connections.publish();
  };

  private msUntilTick(): number {
    const { nextTickMs } = this.engine;
    if (nextTickMs === Infinity || this.isHalted) return Infinity;
    return this.clock.msUntil(nextTickMs);
  }
}
