// Decides when the actors' timers may fire.
import { type Action, counting, fire } from "./actions.js";
import type { Actor } from "./actor.js";
import type { Timer } from "./timers.js";
import type { World } from "./world.js";

/** A timer this long is a time-out, unless its client is doing nothing but sleep. */
const TIME_OUT_MS_MIN = 1000;
/** A client that sleeps and tries again could otherwise use up all its tries while another takes a single step. */
const EARLY_TIMERS_MAX = 3;
/** Work that sets its own timer again would otherwise keep an order from ending. */
const LEFTOVER_TIMERS_MAX = 10;

export interface Alarm {
  readonly actor: Actor;
  readonly timer: Timer;
}

export class Alarms {
  /** Whether a timer was kept from firing early because `passTime` is off. */
  hasHeldTimer = false;
  private leftoverCount = 0;
  /** The time before a leftover timer, which is put back if that timer has turned out to do nothing. */
  private timeBeforeLeftover: number | undefined;

  constructor(
    private readonly world: World,
    private readonly passesTime: boolean,
  ) {}

  /** Each live actor's next timer, the soonest first. */
  list(): Alarm[] {
    return this.world.actors
      .flatMap((actor) => {
        const timer = actor.isDead ? undefined : actor.timers.next;
        return timer ? [{ actor, timer }] : [];
      })
      .sort((a, b) => a.timer.atMs - b.timer.atMs);
  }

  /** Whether a timer can fire ahead of other steps without being a time-out, and without making a key expire. */
  isHarmless({ actor, timer }: Alarm): boolean {
    const { wires, servers } = this.world;
    if (timer.atMs >= servers.nextTickMs) return false;
    const isAsleep =
      actor.state === "running" && actor.calls.size === 0 && !wires.some((wire) => wire.isAwaitedBy(actor));
    return isAsleep || (timer.delayMs < TIME_OUT_MS_MIN && !timer.isClients);
  }

  early(alarm: Alarm): Action[] {
    const { actor, timer } = alarm;
    if (!this.passesTime && !this.isHarmless(alarm)) {
      this.hasHeldTimer = true;
      return [];
    }
    if (actor.earlyTimerCount < EARLY_TIMERS_MAX)
      return [counting(fire(this.world, actor, timer), () => actor.earlyTimerCount++)];
    this.world.ledger.noteGap("polling");
    return [];
  }

  /** Call it after each step. A time-out that nobody has cleared must not make the check see a later time. */
  noteStep(isOver: boolean): void {
    if (isOver) this.world.ledger.nowMs = this.timeBeforeLeftover ?? this.world.nowMs;
    this.timeBeforeLeftover = undefined;
  }

  /** Once the functions have returned, the timers that would keep a process alive still fire, apart from intervals. */
  leftover(alarms: readonly Alarm[]): Action | undefined {
    const { world } = this;
    const alarm = alarms.find(
      ({ actor, timer }) => actor !== world.app && timer.isAwaited && timer.atMs < world.servers.nextTickMs,
    );
    if (alarm === undefined) return undefined;
    if (this.leftoverCount === LEFTOVER_TIMERS_MAX) return void world.ledger.noteGap("polling");
    return counting(fire(world, alarm.actor, alarm.timer), () => {
      this.leftoverCount++;
      this.timeBeforeLeftover = world.nowMs;
    });
  }
}
