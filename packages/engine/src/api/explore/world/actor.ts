import { AsyncLocalStorage } from "node:async_hooks";
import { seededRandom } from "../../../base/structures/random.js";
import type { Ledger } from "./ledger.js";
import { Timers } from "./timers.js";

/** Tells whose code is running, across awaits, timers and listeners. */
export const acting = new AsyncLocalStorage<Actor | undefined>();

/** Set for the code inside a `step`, which sees the order's date. Its timers stay real, as its input and output are. */
export const stepping = new AsyncLocalStorage<Ledger>();

/** Runs our own code or another system's, for which time and chance are real. */
export const asNobody = <Result>(task: () => Result): Result => acting.run(undefined, task);

/** A call of `step`. */
export interface Call {
  readonly name: string;
  readonly task: () => unknown;
  readonly site: NodeJS.CallSite | undefined;
  /** The step that has made it, and later the one that has run it. */
  cause: number;
  state: "waiting" | "running" | "returning";
  outcome?: PromiseSettledResult<unknown>;
  finish(outcome: PromiseSettledResult<unknown>): void;
}

/** One of the user's functions as it runs, with all that it has started. The set-up and the check are actors too. */
export class Actor {
  state: "new" | "running" | "done" = "new";
  /** A dead actor's code never runs again. All actors die when their order ends. */
  isDead = false;
  outcome: PromiseSettledResult<unknown> | undefined;
  readonly timers: Timers;
  readonly calls = new Set<Call>();
  callCount = 0;
  /** How many of its timers have fired while something else was due. */
  earlyTimerCount = 0;
  /** The real input and output that it has started, by async ID. */
  readonly pendingIo = new Set<number>();
  /** The places of the commands that it has made in this step. */
  sites: NodeJS.CallSite[] = [];
  lastSite: NodeJS.CallSite | undefined;

  private readonly generators = new Map<string, () => number>();

  constructor(
    /** The name in a token: a number, or a letter for the set-up and the check. */
    readonly name: string,
    readonly label: string,
    readonly ledger: Ledger,
    private readonly task: () => unknown,
  ) {
    this.timers = new Timers(ledger, name);
  }

  /** Each actor has random numbers of its own, so that they do not depend on the order. */
  random(user: "code" | "engine"): number {
    const generator = this.generators.get(user) ?? seededRandom(Number.parseInt(user[0] + this.name, 36));
    this.generators.set(user, generator);
    return generator();
  }

  /** Runs code on this actor's behalf. An error that nothing can catch ends the actor, as it would end a process. */
  run(code: () => unknown): void {
    this.ledger.noteActivity(this.name);
    try {
      acting.run(this, code);
    } catch (reason) {
      this.fail(reason);
    }
  }

  fail(reason: unknown): void {
    if (!this.isDead && this.outcome?.status !== "rejected") this.outcome = { status: "rejected", reason };
  }

  start(): void {
    this.state = "running";
    this.run(async () => {
      const [outcome] = await Promise.allSettled([(async () => this.task())()]);
      if (this.isDead) return;
      this.ledger.noteActivity(this.name);
      this.state = "done";
      this.outcome ??= outcome;
    });
  }

  die(): void {
    this.isDead = true;
    this.state = "done";
    this.calls.clear();
  }
}
