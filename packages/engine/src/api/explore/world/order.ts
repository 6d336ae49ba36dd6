import type { RealRedis } from "../../ioredis/real.js";
import { raceHook } from "../../socket/race-hook.js";
import type { Plan } from "../options.js";
import { type Chooser, conflict, type Step } from "../search/steps.js";
import { TIME } from "./actions.js";
import { Actor, acting } from "./actor.js";
import type { NewClient } from "./given-client.js";
import { Ledger } from "./ledger.js";
import { nextTurn, settle } from "./real-time.js";
import { Schedule } from "./schedule.js";
import type { Servers } from "./servers.js";
import { type Failure, messageOf, Stepper } from "./stepper.js";
import { World } from "./world.js";

/** What all the orders of a search have in common. */
export interface Stage {
  readonly servers: Servers;
  readonly startMs: number;
  readonly newClient: NewClient;
  /** Whether the search must start again, with the given connections at another address. */
  isMisplaced(): boolean;
}

/**
 * Whether keys have expired without any client noticing. That is no race, and it would take keys from the check.
 * So such an order is not judged.
 */
function endsInIdleExpiry(steps: readonly Step[]): boolean {
  const at = steps.findLastIndex(({ name }) => name === TIME);
  if (at < 0) return false;
  const { footprint } = steps[at];
  const isNoticed = ({ footprint: later, causes }: Step) => causes.includes(at) || conflict(footprint, later, false);
  return !steps.slice(at + 1).some(isNoticed);
}

/** One run of the set-up, the functions and the check. */
export class Order {
  readonly ledger: Ledger;
  readonly schedule: Schedule;
  private readonly world: World;
  private readonly stepper: Stepper;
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
    this.stepper = new Stepper(this.world, this.schedule, plan, stage.isMisplaced);
  }

  get steps(): readonly Step[] {
    return this.stepper.steps;
  }

  get results(): unknown[] {
    return this.racers.map((actor) =>
      actor !== this.schedule.crashed && actor.outcome?.status === "fulfilled" ? actor.outcome.value : undefined,
    );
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
      const setUpFailure = await this.stepper.drive([world.app], (options) => options[0]);
      if (setUpFailure && this.stage.isMisplaced()) return undefined;
      if (setUpFailure) throw setUpFailure.cause ?? new Error(setUpFailure.reason);
      await this.addRacers();
      ledger.isRacing = true;
      const failure = await this.stepper.drive(this.racers, choose);
      Object.assign(ledger, { isRacing: false, position: -1 });
      // The others may hold locks in memory, which the next order needs.
      if (failure && !failure.isSlow) await this.stepper.letFinish(this.racers);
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
    const failure = await this.stepper.drive([actor], (options) => options[0]);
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
}
