// Decides what may happen next, and what happens by default.
import type { Plan } from "../options.js";
import type { Move } from "../search/steps.js";
import {
  type Action,
  call,
  counting,
  crash,
  deliver,
  fire,
  giveResult,
  loseReply,
  passTime,
  run,
  start,
} from "./actions.js";
import type { Actor } from "./actor.js";
import { type Alarm, Alarms } from "./alarms.js";
import { Polls } from "./polls.js";
import type { World } from "./world.js";

/** After this many steps in a row, other clients go first. This catches a loop that writes as it waits. */
const STREAK_MAX = 64;

export interface Option extends Move {
  readonly action: Action;
}

export class Schedule {
  crashed: Actor | undefined;
  private readonly polls: Polls;
  private readonly alarms: Alarms;
  private hasHeldExpiry = false;
  private hasEnded = false;
  private lossCount = 0;
  private last: Actor | undefined;
  private streak = 0;

  constructor(
    private readonly world: World,
    private readonly plan: Plan,
  ) {
    this.polls = new Polls(world);
    this.alarms = new Alarms(world, plan.passTime === true);
  }

  /** Whether `passTime` would have allowed more. */
  get hasHeldTime(): boolean {
    return this.hasHeldExpiry || this.alarms.hasHeldTimer;
  }

  /** Whether some client is polling in vain, and has been stopped. */
  get isPollingInVain(): boolean {
    return this.due().length > 0;
  }

  /** Returns nothing if the order has ended or is stuck. The first option is the default. */
  options(awaited: readonly Actor[]): Option[] {
    const due = this.due();
    // The function of a slow `step` must finish before any time can pass.
    if (due.length === 0 && this.world.hasRunningCall) return [];
    const isOver = due.length === 0 && awaited.every(({ state }) => state === "done");
    this.alarms.noteStep(isOver);
    if (isOver && (this.hasEnded || !this.world.ledger.isRacing)) return [];
    const eager = due.filter((action) => !this.polls.isSpent(action));
    const alarms = this.alarms.list();
    const needed =
      eager.length > 0
        ? this.inTurn(eager)
        : isOver
          ? [this.alarms.leftover(alarms) ?? this.end()]
          : this.whenIdle(due, alarms);
    if (needed.length === 0) return [];
    if (due.some(({ name }) => !needed.some((action) => action.name === name))) this.world.ledger.noteGap("polling");
    const isInterrupting = needed[0].actor === this.last && eager.length > 0;
    const mishaps = this.world.ledger.isRacing ? this.mishaps(alarms) : [];
    const optional = mishaps.filter(({ name }) => !needed.some((action) => action.name === name));
    return [...needed, ...optional].map((action, at) => {
      const isOptional = at >= needed.length;
      const cost = Number(isOptional || (at > 0 && isInterrupting));
      return {
        name: action.name,
        actor: action.actor.name,
        signature: action.signature ?? "",
        cost,
        isOptional,
        action,
      };
    });
  }

  noteTaken({ actor }: Action): void {
    this.streak = actor === this.last ? this.streak + 1 : 1;
    this.last = actor;
  }

  /** All that will happen without any time passing. For each actor, what arrives comes before what it has sent. */
  private due(): Action[] {
    const { world, plan } = this;
    const due: Action[] = [];
    for (const wire of world.wires) if (wire.incoming.length > 0) due.push(deliver(world, wire, wire.incoming[0]));
    for (const actor of world.actors) {
      for (const made of actor.calls) {
        if (made.state === "returning") due.push(giveResult(actor, made));
        if (made.state === "waiting") due.push(call(world, actor, made, plan.patienceMs));
      }
    }
    for (const wire of world.wires) if (wire.due) due.push(this.polls.watch(wire, wire.due, run(wire, wire.due)));
    const mayStart = !plan.isSerial || (due.length === 0 && world.actors.every(({ state }) => state !== "running"));
    for (const actor of mayStart ? world.actors : []) if (actor.state === "new") due.push(start(actor));
    return due;
  }

  /** Ending is a step, since a timer that is still set could fire first. */
  private end(): Action {
    const take = () => {
      this.hasEnded = true;
    };
    return { name: "end", actor: this.world.app, freedom: "last", take };
  }

  /** The client that moved last goes on, and then the others in rotation, so that two cannot starve a third. */
  private inTurn(actions: Action[]): Action[] {
    const { actors } = this.world;
    const first = Math.max(actors.indexOf(this.last as Actor), 0) + Number(this.streak >= STREAK_MAX);
    const distance = ({ actor }: Action) => (actors.indexOf(actor) - first + actors.length) % actors.length;
    return actions.sort((a, b) => distance(a) - distance(b));
  }

  /** Nothing is left but the passing of time, and clients that poll. */
  private whenIdle(polling: Action[], alarms: Alarm[]): Action[] {
    const { world, plan } = this;
    const isTimerNear = alarms.length > 0 && (this.alarms.isHarmless(alarms[0]) || alarms[0].timer.atMs <= world.nowMs);
    const poll = isTimerNear ? undefined : this.polls.nextInVain(polling);
    if (poll !== undefined) return [poll];
    const [timerMs, tickMs] = [alarms[0]?.timer.atMs ?? Infinity, world.servers.nextTickMs];
    if (tickMs <= timerMs) return tickMs === Infinity ? [] : [passTime(world, plan.passTime ? "timed" : "last")];
    return alarms.filter(({ timer }) => timer.atMs === timerMs).map(({ actor, timer }) => fire(world, actor, timer));
  }

  /** A function that has returned may still have work going on. */
  private isAtWork(actor: Actor): boolean {
    const { app, wires } = this.world;
    const hasWork =
      actor.calls.size > 0 || actor.timers.next?.isAwaited || wires.some((wire) => wire.isAwaitedBy(actor));
    return actor !== app && (actor.state === "running" || hasWork === true);
  }

  private mishaps(alarms: Alarm[]): Action[] {
    const { world, plan } = this;
    const mishaps = alarms.flatMap((alarm) => this.alarms.early(alarm));
    if (world.servers.nextTickMs < Infinity) {
      if (plan.passTime) mishaps.push(passTime(world, "timed"));
      else this.hasHeldExpiry = true;
    }
    for (const wire of this.lossCount < plan.lossesMax ? world.wires : []) {
      const [arrival] = wire.incoming;
      if (arrival?.line && !arrival.actor.isDead && wire.isOpen)
        mishaps.push(counting(loseReply(world, wire, arrival), () => this.lossCount++));
    }
    // Among the serial orders, a crash stands for a function that has had no effect.
    const mortal = plan.crashes && !this.crashed ? world.actors : [];
    for (const actor of mortal.filter((actor) => (plan.isSerial ? actor.state === "new" : this.isAtWork(actor)))) {
      mishaps.push(counting(crash(world, actor), () => Object.assign(this, { crashed: actor })));
    }
    return mishaps;
  }
}
