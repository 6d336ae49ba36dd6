import type { RealRedis } from "../../ioredis/real.js";
import { raceHook } from "../../socket/race-hook.js";
import type { Plan } from "../options.js";
import { type Chooser, conflict, type Footprint, type Step } from "../search/steps.js";
import { TIME } from "./actions.js";
import { Actor, acting } from "./actor.js";
import type { NewClient } from "./given-client.js";
import { Ledger } from "./ledger.js";
import { nextTurn, settle, waitWhile } from "./real-time.js";
import { type Option, Schedule } from "./schedule.js";
import type { Servers } from "./servers.js";
import { World } from "./world.js";

const STEPS_MAX = 20_000;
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

/** What all the orders of a search have in common. */
export interface Stage {
  readonly servers: Servers;
  readonly startMs: number;
  readonly newClient: NewClient;
  /** Whether the search must start again, with the given connections at another address. */
  isMisplaced(): boolean;
}

export const messageOf = (thrown: unknown) => String((thrown as Error | undefined)?.message ?? thrown);
const capitalized = (text: string) => text[0].toUpperCase() + text.slice(1);

/** Whether keys have expired without any client noticing. That is no race, and would only take keys from the check. */
function endsInIdleExpiry(steps: readonly Step[]): boolean {
  const at = steps.findLastIndex(({ name }) => name === TIME);
  if (at < 0) return false;
  const { footprint } = steps[at];
  const isNoticed = ({ footprint: later, causes }: Step) => causes.includes(at) || conflict(footprint, later, false);
  return !steps.slice(at + 1).some(isNoticed);
}

/** One run of the set-up, the functions and the check. */
export class Order {
  readonly steps: Step[] = [];
  readonly ledger: Ledger;
  readonly schedule: Schedule;
  private readonly world: World;
  private racers: Actor[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly stage: Stage,
  ) {
    this.ledger = new Ledger(stage.startMs);
    const { setup } = plan;
    const app = new Actor("s", "the set-up", this.ledger, () => setup?.(this.newClient()));
    this.world = new World(this.ledger, stage.servers, app);
    this.schedule = new Schedule(this.world, plan);
  }

  get results(): unknown[] {
    return this.racers.map(({ outcome }) => (outcome?.status === "fulfilled" ? outcome.value : undefined));
  }

  get crashed(): number | undefined {
    return this.schedule.crashed && this.racers.indexOf(this.schedule.crashed);
  }

  /** `judge` is called if the race ends well. An error from the set-up is no failure of this order, so it is thrown. */
  async run(
    choose: Chooser,
    judge: () => Promise<Failure | undefined> | Failure | undefined,
  ): Promise<Failure | undefined> {
    const { world, ledger } = this;
    raceHook.set("current", world);
    try {
      const setUpFailure = await this.drive([world.app], (options) => options[0]);
      if (setUpFailure) throw setUpFailure.cause ?? new Error(setUpFailure.reason);
      await this.addRacers();
      ledger.isRacing = true;
      const failure = await this.drive(this.racers, choose);
      Object.assign(ledger, { isRacing: false, position: -1 });
      return failure ?? (endsInIdleExpiry(this.steps) || this.stage.isMisplaced() ? undefined : await judge());
    } finally {
      ledger.isRacing = false;
      world.end();
      await settle(ledger);
      raceHook.delete("current");
      await nextTurn();
    }
  }

  async check(check: (redis: RealRedis) => unknown): Promise<Failure | undefined> {
    const actor = new Actor("c", "the check", this.ledger, () => check(this.newClient()));
    this.world.actors.push(actor);
    const failure = await this.drive([actor], (options) => options[0]);
    if (actor.outcome?.status === "rejected")
      return { ...failure, reason: `The check failed: ${messageOf(failure?.cause)}` };
    return failure ?? (actor.outcome?.value === false ? { reason: "The check returned false." } : undefined);
  }

  private newClient(): RealRedis {
    return this.stage.newClient(this.stage.servers.main, this.plan.redisOptions);
  }

  private async addRacers(): Promise<void> {
    const { ledger, world } = this;
    this.racers = this.plan.clients.map((client, index) => {
      const actor = new Actor(String(index + 1), `client ${index + 1}`, ledger, () => client(redis, index));
      const redis: RealRedis = acting.run(actor, () => this.newClient());
      return actor;
    });
    world.actors.push(...this.racers);
    await settle(ledger);
  }

  /** Takes steps until these actors have finished and nothing is on its way. */
  private async drive(awaited: Actor[], choose: Chooser): Promise<Failure | undefined> {
    const { ledger, schedule, steps } = this;
    for (let count = 0; !this.stage.isMisplaced(); count++) {
      if (this.thrown) return this.thrown;
      if (count === (ledger.isRacing ? STEPS_MAX : ALONE.stepsMax))
        return this.endless(awaited, `after ${count} steps`);
      const options = schedule.options(awaited);
      if (options.length > 0) {
        await this.take(choose(options, steps) as Option, options);
        await this.awaitRealWork();
      } else if (schedule.isPollingInVain) {
        return this.endless(awaited, "trying, though nothing changes");
      } else if (awaited.every(({ state }) => state === "done")) {
        break;
      } else if (!(await this.awaitAnything(awaited))) {
        return this.deadlock(awaited);
      }
    }
    // Node reports a rejection that nothing has handled only once no tick is left.
    await nextTurn();
    return this.thrown;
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
    const raceLimitMs = plan.patienceMs * (isAllInRedis ? Number(!plan.isSerial) : LAST_PATIENCE_FACTOR);
    const { activity } = ledger;
    const hasWoken = await waitWhile(
      () => ledger.activity === activity,
      ledger.isRacing ? raceLimitMs : ALONE.patienceMs,
    );
    await settle(ledger);
    world.endStep();
    return hasWoken;
  }

  private deadlock(awaited: Actor[]): Failure {
    const { wires } = this.world;
    const states = awaited
      .filter(({ state }) => state === "running")
      .map((actor) => {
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
