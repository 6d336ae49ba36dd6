import { performance } from "node:perf_hooks";
import { type Exploration, type ExploreOptions, type Plan, planFor } from "./options.js";
import type { Failure, Gap, Order } from "./order.js";
import { RaceError } from "./race-error.js";
import { formatTranscript } from "./transcript.js";

const TOKEN_SEPARATOR = ".";
/** After a failure, up to this many more orders are tried, in case one fails with a shorter transcript. */
const SHORTENING_ORDERS_MAX = 50;

const GAP_REASONS: Record<Gap, string> = {
  polling: "a client polls, which it can do any number of times",
  impatience: "a client was left behind while it awaited something else (see patienceMs)",
  chance: "the clients did not send the same commands each time",
};

/** An order that has yet to run: the first `length` moves of an earlier order, followed by the move `other`. */
interface Branch {
  readonly moves: readonly string[];
  readonly length: number;
  readonly other?: string;
}

/** The orders that have yet to run, by their cost. */
class Frontier {
  private readonly byCost: Branch[][] = [];

  get lowestCost(): number | undefined {
    const cost = this.byCost.findIndex((branches) => branches?.length > 0);
    return cost < 0 ? undefined : cost;
  }

  add(cost: number, branch: Branch): void {
    this.byCost[cost] ??= [];
    this.byCost[cost].push(branch);
  }

  take(cost: number): string[] {
    const { moves, length, other } = this.byCost[cost].shift() as Branch;
    return other === undefined ? [] : [...moves.slice(0, length), other];
  }
}

function raceError(order: Order, { reason, cause }: Failure, orders: number): RaceError {
  const token = order.taken.join(TOKEN_SEPARATOR);
  return new RaceError(reason, formatTranscript(order.transcript), token, orders, cause === undefined ? {} : { cause });
}

async function replay(plan: Plan, token: string): Promise<Exploration> {
  const { Order } = await import("./order.js");
  const order = new Order(plan, token.split(TOKEN_SEPARATOR).filter(Boolean));
  const failure = await order.run();
  if (failure !== undefined) throw raceError(order, failure, 1);
  return { orders: 1, isExhaustive: false, summary: "Tried the one order of the token." };
}

function report(orders: number, reasons: readonly string[]): Exploration {
  const tried = `Tried ${orders} ${orders === 1 ? "order" : "orders"}`;
  const summary =
    reasons.length === 0 ? `${tried}, and there is no other.` : `${tried}, and not all: ${reasons.join("; ")}.`;
  return { orders, isExhaustive: reasons.length === 0, summary };
}

/**
 * Runs functions through the possible orders of their commands, those with the fewest switches first, each on a new
 * engine. Rejects with a `RaceError` for the shortest order that fails.
 */
export async function explore<Result>(options: ExploreOptions<Result>): Promise<Exploration> {
  const plan = planFor(options as ExploreOptions);
  if (plan.replay !== undefined) return replay(plan, plan.replay);
  const { Order } = await import("./order.js");
  const endMs = performance.now() + plan.durationMsMax;
  const frontier = new Frontier();
  const reasons = new Set<string>();
  let shortest: { order: Order; failure: Failure; cost: number } | undefined;
  let [orders, ordersMax] = [0, plan.ordersMax];

  frontier.add(0, { moves: [], length: 0 });
  for (let cost = frontier.lowestCost; cost !== undefined; cost = frontier.lowestCost) {
    if (shortest !== undefined && (cost > shortest.cost || shortest.failure.isSlow)) break;
    if (orders >= ordersMax || (orders > 0 && performance.now() > endMs)) {
      const bound = orders >= ordersMax ? "ordersMax" : "durationMsMax";
      reasons.add(`${bound} was reached among the orders with ${cost} ${cost === 1 ? "switch" : "switches"}`);
      break;
    }
    const order = new Order(plan, frontier.take(cost));
    const failure = await order.run();
    orders++;
    for (const gap of order.gaps) reasons.add(GAP_REASONS[gap]);
    for (const [length, moves] of order.untaken) {
      for (const move of moves) frontier.add(cost + move.cost, { moves: order.taken, length, other: move.name });
    }
    if (failure === undefined || order.transcript.length >= (shortest?.order.transcript.length ?? Infinity)) continue;
    shortest = { order, failure, cost };
    ordersMax = Math.min(ordersMax, orders + SHORTENING_ORDERS_MAX);
  }
  if (shortest !== undefined) throw raceError(shortest.order, shortest.failure, orders);
  return report(orders, [...reasons]);
}
