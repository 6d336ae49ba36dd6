import { invalidOption } from "../coded-error.js";
import type { Plan } from "./options.js";
import type { Line } from "./transcript.js";
import type { Wire } from "./wire.js";
import { World } from "./world.js";

/** Two equal reads may be a comparison. From the third on, the client is taken to be polling. */
const POLLING_FROM = 2;
/** A client that goes on polling gets this many tries in a row, to find a loop that gives up. Then the others must move. */
const POLLS_IN_A_ROW_MAX = 10;
/** With nobody else to change anything, this many mean that it will never end. */
const POLLS_MAX = 100;
/** For a loop that writes, and so does not look like polling: after this many commands, the others are tried first. */
const STREAK_MAX = 32;
const MOVES_MAX = 5000;
/** How much longer than `patienceMs` to wait once nobody else can move. */
const LAST_PATIENCE_FACTOR = 4;

const TIME = "t";
const LOSING = "!";

/** What may happen next. Its name is a wire's, with `LOSING` if the reply is lost, or is `TIME`. */
export interface Move {
  readonly name: string;
  /** 1 for a switch away from a client that could have gone on, a lost reply, or time that need not have passed. */
  readonly cost: number;
}

export interface Failure {
  readonly reason: string;
  readonly cause?: unknown;
  /** Finding another would take as long again. */
  readonly isSlow?: boolean;
}

/** Why some orders cannot be reached. */
export type Gap = "polling" | "impatience" | "chance";

const messageOf = (thrown: unknown) => String((thrown as Error | undefined)?.message ?? thrown);

/** One run of the user's functions. It follows the moves that it is given, and from there on takes the cheapest. */
export class Order {
  readonly taken: string[] = [];
  /** For each move that it chose itself, the others that it could have chosen. */
  readonly untaken = new Map<number, Move[]>();
  readonly gaps = new Set<Gap>();

  private readonly world: World;
  private last: Wire | undefined;
  private streak = 0;
  private lossCount = 0;

  constructor(
    private readonly plan: Plan,
    private given: readonly string[],
  ) {
    this.world = new World(plan);
  }

  get transcript(): readonly Line[] {
    return this.world.transcript;
  }

  /** What the set-up throws is no failure of an order, and is thrown on. */
  async run(): Promise<Failure | undefined> {
    const { plan, world } = this;
    if (plan.setup) await world.runAlone(plan.setup);
    world.startActors();
    const failure = await this.runActors();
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
      if (this.taken.length === MOVES_MAX) return this.endless(`after ${MOVES_MAX} commands`);
      const name = (await this.nextGiven()) ?? this.choose();
      if (name !== undefined) this.take(name);
      else if (this.unfinished.length === 0) return undefined;
      else if (this.ready.length > 0) return this.endless(`after ${POLLS_MAX} tries in which nothing has changed`);
      else if (!(await this.awaitStragglers())) return this.deadlock();
    }
  }

  private get ready(): Wire[] {
    return this.world.wires.filter(({ pending }) => pending !== undefined);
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
    const mayBecomeSo = () => !isPossible() && this.unfinished.some(({ isLeftBehind }) => isLeftBehind);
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

  private choose(): string | undefined {
    const [first, ...others] = this.moves().sort((a, b) => a.cost - b.cost);
    if (others.length > 0) this.untaken.set(this.taken.length, others);
    return first?.name;
  }

  private moves(): Move[] {
    const { world, plan, ready } = this;
    const wires = this.eligible(ready);
    if (wires.length === 0) {
      const mayHelp = this.unfinished.length > 0 && (ready.length > 0 ? world.hasTimedEvent : world.hasTimedWait);
      return mayHelp ? [{ name: TIME, cost: 0 }] : [];
    }
    const current = wires.find((wire) => wire === this.last);
    const shouldYield =
      current !== undefined && wires.length > 1 && (current.futileCount >= POLLING_FROM || this.streak >= STREAK_MAX);
    const costOf = (wire: Wire) => (current === undefined ? 0 : Number((wire === current) === shouldYield));
    // Those after the last to move come first, so that clients who yield to each other starve no third.
    const start = world.wires.indexOf(this.last as Wire) + 1;
    const moves = [...world.wires.slice(start), ...world.wires.slice(0, start)]
      .filter((wire) => wires.includes(wire))
      .map((wire) => ({ name: wire.name, cost: costOf(wire) }));
    const losses = this.lossCount < plan.lossesMax ? moves : [];
    return [
      ...moves,
      ...losses.map(({ name, cost }) => ({ name: name + LOSING, cost: cost + 1 })),
      ...(plan.passTime && world.hasTimedEvent ? [{ name: TIME, cost: 1 }] : []),
    ];
  }

  /** A loop that polls has no end of orders. Of those, it either yields at once or goes on for `POLLS_IN_A_ROW_MAX` tries. */
  private eligible(ready: Wire[]): Wire[] {
    const hasTriesLeft = (wire: Wire) => wire.futileCount < POLLS_IN_A_ROW_MAX;
    const insisting = ready.filter(
      (wire) => wire === this.last && wire.futileCount > POLLING_FROM && hasTriesLeft(wire),
    );
    const unspent = ready.filter(hasTriesLeft);
    const fewest = ready.filter((wire) => wire.futileCount < POLLS_MAX).sort((a, b) => a.futileCount - b.futileCount);
    const eligible = [insisting, unspent].find(({ length }) => length > 0) ?? fewest.slice(0, 1);
    if (eligible.length < ready.length) this.gaps.add("polling");
    return eligible;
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

  /** For when nobody can move. False if none of the functions has come back by itself. */
  private async awaitStragglers(): Promise<boolean> {
    const { unfinished } = this;
    if (unfinished.every(({ wires }) => wires.every(({ isBlocked }) => isBlocked))) return false;
    const isQuiet = () => this.ready.length === 0 && this.unfinished.length === unfinished.length;
    const hasComeBack = await this.world.waitWhile(isQuiet, LAST_PATIENCE_FACTOR * this.plan.patienceMs);
    if (hasComeBack && this.world.actors.length > 1) this.gaps.add("impatience");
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
