import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import type { TickPace } from "@onelane/engine/internal";
import type { Doorbell } from "../channel/doorbell.js";
import type { Service, ServiceContext } from "./service.js";

/** Under load the thread sleeps on the doorbell alone, which wakes faster. Its event loop then runs this often. */
const SLICE_MS = 2;
const TIMER_MS_MAX = 60_000;

/** Thrown through a running script, to stop the server without it. */
const ABANDONED = new Error("The running script was abandoned");

/** The engine thread's life: take requests, run them, hand on the journal and the replies, and sleep. */
export class Loop {
  readonly services: Service[] = [];
  private isAbandoning = false;
  private isHalted = false;

  constructor(
    private readonly context: ServiceContext,
    private readonly doorbell: Doorbell,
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

  /** A pass from inside a script that is over its time limit. */
  serveWhileBusy(): void {
    const { connections } = this.context;
    this.publish();
    connections.receive();
    connections.takeTurns(this.publish);
    this.publish();
    if (this.isAbandoning) throw ABANDONED;
  }

  /** Leaves the running script at its next check. Its unit never ends, so none of its writes is stored. */
  abandonScript(): void {
    this.isAbandoning = true;
  }

  /** Brings the lane's time up to date, unless a script is running or was abandoned. */
  tick(pace?: TickPace): void {
    const { lane } = this.context;
    try {
      if (lane.current === undefined) lane.tick(pace);
    } catch (error) {
      this.haltIfAbandoned(error);
    }
    this.doorbell.ring();
  }

  private haltIfAbandoned(error: unknown): void {
    if (error !== ABANDONED) throw error;
    this.isHalted = true;
  }

  /** False if it ran out of work. */
  private runSlice(): boolean {
    const endMs = performance.now() + SLICE_MS;
    do {
      this.doorbell.clear();
      if (!this.pass() && !this.context.connections.idling.wait(Math.min(this.msUntilTick(), SLICE_MS))) return false;
    } while (performance.now() < endMs);
    return true;
  }

  /** True if there is more to do at once. */
  private pass(): boolean {
    const { connections, lane } = this.context;
    let hasMore = false;
    if (!this.isHalted) {
      try {
        connections.receive();
        connections.takeTurns(this.publish);
        if (this.msUntilTick() === 0) lane.tick();
        this.publish();
        for (const service of this.services) hasMore = service.step?.() || hasMore;
        hasMore ||= connections.hasWork || this.msUntilTick() === 0;
      } catch (error) {
        this.haltIfAbandoned(error);
      }
    }
    this.publish();
    return hasMore;
  }

  private readonly publish = () => {
    this.context.feed.flush();
    for (const service of this.services) service.publish?.();
    this.context.connections.publish();
  };

  private msUntilTick(): number {
    const { nextTickMs, host } = this.context.lane;
    if (nextTickMs === Infinity || this.isHalted) return Infinity;
    return Math.max(nextTickMs - host.clock.unixMs(host.clock.monotonicMs()), 0);
  }
}
