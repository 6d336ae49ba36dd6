import { performance } from "node:perf_hooks";
import { invalidOption } from "../../base/coded-error.js";
import { eligibleOf, hasTriesLeft, LOSING, type Move, movesOf, TIME } from "./moves.js";
import type { Plan } from "./options.js";
import type { Line } from "./transcript.js";
import type { Wire } from "./wire.js";
import { World } from "./world.js";

/** When no other client can change anything, a loop that has tried this often is taken to be endless. */
const POLLS_MAX = 1000;
const MOVES_MAX = 5000;
/** How much longer than `patienceMs` to wait once nobody else can move. */
const LAST_PATIENCE_FACTOR = 4;

const WRONG_CONNECTION =
  "The clients must send their commands through the connection that each is given, and await them. Others cannot be ordered";

export interface Failure {
  readonly reason: string;
  readonly cause?: unknown;
  /** This failure took long to detect, so the search does not go on to look for a shorter one. */
  readonly isSlow?: boolean;
}

/** Why some orders cannot be reached. */
export type Gap = "polling" | "impatience" | "chance";

const messageOf = (thrown: unknown) => String((thrown as Error | undefined)?.message ?? thrown);

/** One run of the user's functions. It follows the given moves, and after those always takes the cheapest move. */
export class Order {
  readonly taken: string[] = [];
  /** The alternatives to each move that this order chose itself, by the index of that move. */
  readonly untaken = new Map<number, Move[]>();
  readonly gaps = new Set<Gap>();

  private readonly world: World;
  private last: Wire | undefined;
  private streak = 0;
  private lossCount = 0;
  /** The time since which every client that can move has only been polling. */
  private pollingSinceMs: number | undefined;

  constructor(
    private readonly plan: Plan,
    private given: readonly string[],
  ) {
    this.world = new World(plan);
  }

  get transcript(): readonly Line[] {
    return this.world.transcript;
  }

  /** An error from the set-up is not a failure of this order, so it is thrown and not returned. */
  async run(): Promise<Failure | undefined> {
    const { plan, world } = this;
    if (plan.setup) await world.runAlone(plan.setup);
    // Commands that the set-up has sent without awaiting them must run before the race.
    await world.settle();
    world.startActors();
    const failure = await this.runActors().finally(() => world.endRace());
    if (world.hasLostPatience) this.gaps.add("impatience");
    if (world.hasStrayCommand || (failure === undefined && this.taken.length === 0))
      throw invalidOption(WRONG_CONNECTION);
    if (failure !== undefined || plan.check === undefined) return failure;
    const results = world.actors.map(({ outcome }) => (outcome as PromiseFulfilledResult<unknown>).value);
    try {
      const verdict = await world.runAlone((redis) => plan.check?.(redis, results));
      return verdict === false ? { reason: "The check returned false." } : undefined;
    } catch (cause) {
      return { reason: `The check failed: ${messageOf(cause)}`, cause };
    }
  }

  private async runActors(): Promise<Failure | undefined> {
    const { world } = this;
    for (;;) {
      await world.settle();
      for (const { name, outcome } of world.actors) {
        if (outcome?.status !== "rejected") continue;
        return { reason: `Client ${name} threw: ${messageOf(outcome.reason)}`, cause: outcome.reason };
      }
      if (this.ready.length + this.unfinished.length === 0) return undefined;
      if (this.taken.length === MOVES_MAX) return this.endless(`after ${MOVES_MAX} commands`);
      const next = (await this.nextGiven()) ?? (await this.next());
      if (typeof next === "object") return next;
      if (next !== undefined) this.take(next);
    }
  }

  /** Returns a move, or why none is possible. Undefined means that a function woke meanwhile, so ask again. */
  private async next(): Promise<string | Failure | undefined> {
    const { world, ready, plan } = this;
    const lastPatienceMs = LAST_PATIENCE_FACTOR * plan.patienceMs;
    if (ready.some(hasTriesLeft)) {
      this.pollingSinceMs = undefined;
      return this.choose();
    }
    if (ready.length === 0) {
      if (world.hasTimedWait)
        return world.hasNewTimer && (await this.awaitStragglers(plan.patienceMs)) ? undefined : TIME;
      const isAllBlocked =
        !world.hasNewTimer && this.unfinished.every(({ wires }) => wires.some(({ isBlocked }) => isBlocked));
      return (await this.awaitStragglers(isAllBlocked ? plan.patienceMs : lastPatienceMs))
        ? undefined
        : this.deadlock();
    }
    if (this.pollingSinceMs === undefined) {
      const hasStraggler = this.unfinished.some(({ isLeftBehind }) => isLeftBehind);
      if (hasStraggler && (await this.awaitStragglers(lastPatienceMs))) return undefined;
      this.pollingSinceMs = performance.now();
    }
    const isHopeless =
      performance.now() - this.pollingSinceMs > lastPatienceMs || ready.every((wire) => wire.futileCount >= POLLS_MAX);
    if (!isHopeless) return this.choose();
    return world.hasTimedEvent ? TIME : this.endless("trying, though nothing changes");
  }

  /** The wires with a request, starting after the last to move, so that two clients cannot starve a third. */
  private get ready(): Wire[] {
    const { wires } = this.world;
    const start = wires.indexOf(this.last as Wire) + 1;
    return [...wires.slice(start), ...wires.slice(0, start)].filter(({ pending }) => pending !== undefined);
  }

  private get unfinished() {
    return this.world.actors.filter(({ outcome }) => outcome === undefined);
  }

  private wireOf(move: string): Wire | undefined {
    return this.ready.find(({ name }) => name === move || name + LOSING === move);
  }

  private async nextGiven(): Promise<string | undefined> {
    const name: string | undefined = this.given[this.taken.length];
    if (name === undefined) return undefined;
    const isPossible = () => (name === TIME ? this.world.hasTimedEvent : this.wireOf(name) !== undefined);
    const mayBecomeSo = () =>
      !isPossible() && (this.world.hasNewTimer || this.unfinished.some(({ isLeftBehind }) => isLeftBehind));
    if (mayBecomeSo()) await this.world.waitWhile(mayBecomeSo, LAST_PATIENCE_FACTOR * this.plan.patienceMs);
    if (isPossible()) return name;
    if (this.plan.replay !== undefined) {
      throw invalidOption(
        `The token does not fit these functions: its move ${this.taken.length + 1} ('${name}') cannot be made`,
      );
    }
    this.gaps.add("chance");
    this.given = [];
    return undefined;
  }

  private choose(): string {
    const { world, plan, ready, last } = this;
    const eligible = eligibleOf(ready, last);
    if (eligible.length < ready.length) this.gaps.add("polling");
    const moves = movesOf(eligible, last, this.streak);
    const losses = this.lossCount < plan.lossesMax ? moves : [];
    const [first, ...others] = [
      ...moves,
      ...losses.map(({ name, cost }) => ({ name: name + LOSING, cost: cost + 1 })),
      ...(plan.passTime && world.hasTimedEvent ? [{ name: TIME, cost: 1 }] : []),
    ].sort((a, b) => a.cost - b.cost);
    if (others.length > 0) this.untaken.set(this.taken.length, others);
    return first.name;
  }

  private take(name: string): void {
    this.taken.push(name);
    const wire = this.wireOf(name);
    if (wire === undefined) return void this.world.passTime();
    this.streak = wire === this.last ? this.streak + 1 : 1;
    this.last = wire;
    if (name !== wire.name) this.lossCount++;
    this.world.step(wire, name !== wire.name);
  }

  /** Waits for any function to send something new or to end. Returns false if none does in time. */
  private async awaitStragglers(limitMs: number): Promise<boolean> {
    const { unfinished, ready } = this;
    const isQuiet = () => this.ready.length === ready.length && this.unfinished.length === unfinished.length;
    const hasComeBack = await this.world.waitWhile(isQuiet, limitMs);
    if (this.ready.length > ready.length && this.world.wires.length > 1) this.gaps.add("impatience");
    return hasComeBack;
  }

  private deadlock(): Failure {
    const states = this.unfinished.map(({ name, wires }) => {
      if (wires.some(({ isBlocked }) => isBlocked)) return `client ${name} is blocked`;
      if (wires.some(({ awaitsRedis }) => awaitsRedis)) return `client ${name} is listening`;
      return `client ${name} awaits something other than Redis (raise patienceMs if that is only slow)`;
    });
    return { reason: `Deadlock: ${states.join(", ")}, and nobody is left to act.`, isSlow: true };
  }

  private endless(when: string): Failure {
    const names = this.unfinished.map(({ name }) => `client ${name}`).join(" and ");
    return { reason: `No end: ${names || "a connection"} still goes on ${when}.`, isSlow: true };
  }
}
