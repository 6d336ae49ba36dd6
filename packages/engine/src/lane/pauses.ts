import { FLAG } from "../table/command.js";
import type { Client } from "./client.js";

type PauseScope = "writes" | "all";

/**
 * "client" is CLIENT PAUSE. Otherwise the store or a snapshot has fallen too far behind, FAILOVER waits for a replica,
 * or the host is stopping.
 */
type PauseCause = "client" | "backlog" | "snapshot" | "failover" | "shutdown";

interface Pause {
  readonly scope: PauseScope;
  readonly untilMs: number;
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
    return this.isActive ? this.earliestEndMs() : Infinity;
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

  forget(client: Client): void {
    if (this.postponed.delete(client)) client.isWaiting = false;
  }

  /** Ends the pauses that are due. If any has ended, returns the postponed requests, to be tried again. */
  takeReleased(nowMs: number): PostponedRequest[] {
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
    return Math.min(...Array.from(this.active.values(), ({ untilMs }) => untilMs));
  }
}
