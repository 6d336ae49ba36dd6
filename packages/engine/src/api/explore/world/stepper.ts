import type { Plan } from "../options.js";
import type { Chooser, Footprint, Step } from "../search/steps.js";
import type { Actor } from "./actor.js";
import type { Ledger } from "./ledger.js";
import { nextTurn, settle, waitWhile } from "./real-time.js";
import type { Option, Schedule } from "./schedule.js";
import type { World } from "./world.js";

const STEPS_MAX = 20_000;
const STEPS_AFTER_FAILURE_MAX = 1000;
/** The set-up and the check may be long, and may wait for a slow database. */
const ALONE = { stepsMax: 2_000_000, patienceMs: 30_000 };
/** How much longer than `patienceMs` to wait once nobody else can move. */
const LAST_PATIENCE_FACTOR = 4;

export interface Failure {
  readonly reason: string;
  readonly cause?: unknown;
  /** This failure took long to detect, so the search does not go on to look for a shorter one. */
  readonly isSlow?: boolean;
}

export const messageOf = (thrown: unknown) => String((thrown as Error | undefined)?.message ?? thrown);
const capitalized = (text: string) => text[0].toUpperCase() + text.slice(1);

/** Takes an order's steps, one at a time, and notices when no more can be taken. */
export class Stepper {
  /** Those of the race. */
  readonly steps: Step[] = [];
  private readonly ledger: Ledger;

  constructor(
    private readonly world: World,
    private readonly schedule: Schedule,
    private readonly plan: Plan,
    private readonly isMisplaced: () => boolean,
  ) {
    this.ledger = world.ledger;
  }

  /** Takes steps until these actors have finished and nothing is on its way. */
  async drive(awaited: Actor[], choose: Chooser): Promise<Failure | undefined> {
    const { ledger, schedule, steps } = this;
    for (let count = 0; ; count++) {
      if (this.thrown) return this.thrown;
      if (count === (ledger.isRacing ? STEPS_MAX : ALONE.stepsMax))
        return this.endless(awaited, `after ${count} steps`);
      const options = schedule.options(awaited);
      if (options.length > 0) {
        await this.take(choose(options, steps) as Option, options);
        await this.awaitRealWork();
      } else if (schedule.isPollingInVain) {
        return this.endless(awaited, "trying, though nothing changes");
      } else if (awaited.every(({ state }) => state === "done") && !this.world.hasRunningCall) {
        break;
      } else if (!(await this.awaitAnything(awaited))) {
        return this.deadlock(awaited);
      }
    }
    // Node reports a rejection that nothing has handled only once no tick is left.
    await nextTurn();
    return this.thrown;
  }

  /** After a failure, runs what can still run. */
  async letFinish(awaited: Actor[]): Promise<void> {
    for (let count = 0; count < STEPS_AFTER_FAILURE_MAX; count++) {
      const options = this.schedule.options(awaited);
      if (options.length === 0) return;
      await this.take(options[0], options);
    }
  }

  private get thrown(): Failure | undefined {
    const { label = "", outcome } = this.world.actors.find(({ outcome }) => outcome?.status === "rejected") ?? {};
    const cause = (outcome as PromiseRejectedResult | undefined)?.reason;
    return outcome && { reason: `${capitalized(label)} threw: ${messageOf(cause)}`, cause };
  }

  private async take({ action }: Option, options: readonly Option[]): Promise<void> {
    const { ledger, steps } = this;
    const { name, cause = -1, freedom = "free" } = action;
    const footprint: Footprint = new Map();
    Object.assign(ledger, { footprint, position: ledger.isRacing ? steps.length : -1 });
    this.schedule.noteTaken(action);
    await action.take();
    await settle(ledger);
    this.world.endStep();
    ledger.footprint = undefined;
    if (!ledger.isRacing) return;
    // The actions are left out, or the search would keep every order's clients alive.
    const moves = options.map(({ action: _action, ...move }) => move);
    steps.push({ name, moves, footprint, causes: cause < 0 ? [] : [cause], freedom });
  }

  /** Real input and output is given the time to finish, so that no virtual time-out can beat it. */
  private async awaitRealWork(): Promise<void> {
    const { ledger, world, plan } = this;
    for (const actor of world.actors) {
      if (actor.pendingIo.size === 0 || actor.state !== "running") continue;
      if (world.wires.some(({ outgoing }) => outgoing.some((sent) => sent.actor === actor))) continue;
      const { activity } = ledger;
      const limitMs = ledger.isRacing ? plan.patienceMs : ALONE.patienceMs;
      if (!(await waitWhile(() => actor.pendingIo.size > 0 && ledger.activity === activity, limitMs)))
        ledger.noteGap("io");
      actor.pendingIo.clear();
      await settle(ledger);
      world.endStep();
    }
  }

  /** Nothing that we control can happen. Returns false if nothing else happens either. */
  private async awaitAnything(awaited: Actor[]): Promise<boolean> {
    const { ledger, plan, world } = this;
    const isAllInRedis = awaited.every(
      (actor) => actor.state !== "running" || world.wires.some((wire) => wire.isAwaitedBy(actor)),
    );
    const isExpected = plan.isSerial || this.isMisplaced();
    const raceLimitMs = plan.patienceMs * (isAllInRedis ? Number(!isExpected) : LAST_PATIENCE_FACTOR);
    const { activity } = ledger;
    const hasWoken = await waitWhile(
      () => ledger.activity === activity,
      ledger.isRacing && !world.hasRunningCall ? raceLimitMs : ALONE.patienceMs,
    );
    await settle(ledger);
    world.endStep();
    return hasWoken;
  }

  private deadlock(awaited: Actor[]): Failure {
    const { wires } = this.world;
    const states = awaited
      .filter(({ state, calls }) => state === "running" || calls.size > 0)
      .map((actor) => {
        if (actor.calls.size > 0) return `${actor.label} has a step that does not end`;
        if (wires.some((wire) => wire.isBlocking(actor))) return `${actor.label} is blocked`;
        if (wires.some((wire) => wire.isAwaitedBy(actor))) return `${actor.label} is listening`;
        return `${actor.label} awaits something other than Redis (raise patienceMs if that is only slow)`;
      });
    return { reason: `Deadlock: ${states.join(", ")}, and nobody is left to act.`, isSlow: true };
  }

  private endless(awaited: Actor[], when: string): Failure {
    const names = awaited.flatMap(({ state, label }) => (state === "running" ? [label] : [])).join(" and ");
    return { reason: `No end: ${names || "a connection"} still goes on ${when}.`, isSlow: true };
  }
}
