import { FLAG } from "../table/command.js";
import type { Client } from "./client.js";

type PauseScope = "writes" | "all";

/**
 * "client" is CLIENT PAUSE. "backlog" and "snapshot" mean that the store or a snapshot has fallen too far behind. In
 * "failover" the server waits for a replica, and in "shutdown" the host is stopping.
 */
type PauseCause = "client" | "backlog" | "snapshot" | "failover" | "shutdown";

interface Pause {
  readonly scope: PauseScope;
  untilMs: number;
}

interface PostponedRequest {
  readonly client: Client;
  readonly name: string;
  readonly args: string[];
}

/** Holds requests back for a while, in order of arrival. While writes are paused, nothing expires or is evicted. */
export class Pauses {
  private readonly active = new Map<PauseCause, Pause>();
  private readonly postponed = new Map<Client, PostponedRequest>();
  /** Requests that a test has delayed. Each waits until its own time, regardless of the pauses. */
  private readonly delayed = new Map<Client, PostponedRequest & { untilMs: number }>();
  private hasLifted = false;

  get isActive(): boolean {
    return this.active.size > 0;
  }

  get postponedCount(): number {
    return this.postponed.size;
  }

  /** When `takeReleased` next has work. */
  get nextChangeMs(): number {
    if (this.hasLifted) return 0;
    return this.isActive || this.delayed.size > 0 ? this.earliestEndMs() : Infinity;
  }

  /** A second pause for the same cause can only widen and lengthen the first. */
  begin(cause: PauseCause, scope: PauseScope, untilMs = Infinity): void {
    const earlier = this.active.get(cause) ?? { scope, untilMs };
    this.active.set(cause, {
      scope: earlier.scope === "all" ? "all" : scope,
      untilMs: Math.max(earlier.untilMs, untilMs),
    });
  }

  end(cause: PauseCause): void {
    if (this.active.delete(cause)) this.hasLifted = true;
  }

  /** Whether a request with these FLAG bits must wait. */
  holds(flags: number): boolean {
    const mayWrite = (flags & (FLAG.write | FLAG.may_replicate)) !== 0;
    for (const { scope } of this.active.values()) {
      if (mayWrite || scope === "all") return true;
    }
    return false;
  }

  postpone(request: PostponedRequest): void {
    this.postponed.set(request.client, request);
    request.client.isWaiting = true;
  }

  delay(request: PostponedRequest, untilMs: number): void {
    this.delayed.set(request.client, { ...request, untilMs });
    request.client.isWaiting = true;
  }

  endDelays(): void {
    for (const request of this.delayed.values()) request.untilMs = 0;
  }

  forget(client: Client): void {
    if (this.postponed.delete(client) || this.delayed.delete(client)) client.isWaiting = false;
  }

  shiftTimes(byMs: number): void {
    for (const timed of [...this.active.values(), ...this.delayed.values()]) timed.untilMs += byMs;
  }

  /** Ends the pauses and delays that are due, and returns the requests that are to be tried again. */
  takeReleased(nowMs: number): PostponedRequest[] {
    return [...this.takePostponed(nowMs), ...this.takeDelayed(nowMs)];
  }

  private takeDelayed(nowMs: number): PostponedRequest[] {
    const due = [...this.delayed.values()].filter(({ untilMs }) => untilMs <= nowMs);
    for (const { client } of due) this.delayed.delete(client);
    return due.sort((a, b) => a.untilMs - b.untilMs);
  }

  private takePostponed(nowMs: number): PostponedRequest[] {
    for (const [cause, { untilMs }] of this.active) {
      if (untilMs <= nowMs) this.end(cause);
    }
    if (!this.hasLifted) return [];
    this.hasLifted = false;
    const released = [...this.postponed.values()];
    this.postponed.clear();
    return released;
  }

  private earliestEndMs(): number {
    return Math.min(...[...this.active.values(), ...this.delayed.values()].map(({ untilMs }) => untilMs));
  }
}
