// A client that asks the same thing again and again, without a sleep, allows endless orders. This bounds them.
import { type Action, counting } from "./actions.js";
import { pollOf } from "./requests.js";
import type { Sent, Wire } from "./wire.js";
import type { World } from "./world.js";

/** A client may try this many times in a row, in case its loop gives up. Then another client must move. */
const IN_A_ROW_MAX = 10;
/** When nobody else can move, time passes ever faster from this try on, in case the loop is waiting for it. */
const SLOW_FROM = 100;
/** A loop that has tried this often, with nothing changed, is taken to be endless. */
const TRIES_MAX = 1000;

export class Polls {
  /** How often each actor has sent each request since anything changed. */
  private readonly counts = new Map<string, number>();
  private changeCount = 0;
  private readonly tries = new WeakMap<Action, number>();

  constructor(private readonly world: World) {}

  /** Returns an action that runs the request, and counts it. */
  watch({ relay }: Wire, { request, actor, isPipelined }: Sent, action: Action): Action {
    const { counts, world } = this;
    if (this.changeCount !== world.ledger.changeCount) counts.clear();
    this.changeCount = world.ledger.changeCount;
    const poll = request && !isPipelined ? pollOf(relay.standIn.core, request) : undefined;
    if (poll === undefined) return action;
    const key = actor.name + poll;
    const tries = counts.get(key) ?? 0;
    const counted = counting(action, () => {
      counts.set(key, tries + 1);
      if (tries >= SLOW_FROM) world.passTime(world.nowMs + tries - SLOW_FROM);
    });
    this.tries.set(counted, tries);
    return counted;
  }

  isSpent(action: Action): boolean {
    return this.triesOf(action) >= IN_A_ROW_MAX;
  }

  /** When all the clients that can move are polling, they take turns. */
  nextInVain(polling: readonly Action[]): Action | undefined {
    const [next] = polling.toSorted((a, b) => this.triesOf(a) - this.triesOf(b));
    return next && this.triesOf(next) < TRIES_MAX ? next : undefined;
  }

  private triesOf(action: Action): number {
    return this.tries.get(action) ?? 0;
  }
}
