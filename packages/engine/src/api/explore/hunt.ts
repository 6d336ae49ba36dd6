import type { Coverage, Exploration, Plan } from "./options.js";
import { RaceError } from "./race-error.js";
import { describeConflict } from "./report/conflict.js";
import { mismatch, type Outcome, outcomeOf } from "./report/outcomes.js";
import { type Gap, summarize } from "./report/summary.js";
import { formatTranscript } from "./report/transcript.js";
import { byPriorities } from "./search/priorities.js";
import type { Chooser } from "./search/steps.js";
import { type readToken, tokenOf } from "./search/token.js";
import { Tree } from "./search/tree.js";
import { Order, type Stage } from "./world/order.js";
import { realMs } from "./world/real-time.js";
import type { Failure } from "./world/stepper.js";

/** After a failure, up to this many more orders are tried, in case one fails with a shorter transcript. */
const SHORTENING_ORDERS_MAX = 50;
/** If this share of the budget has not covered the orders that differ in Redis, every second order is a random one. */
const SYSTEMATIC_SHARE = 0.5;

/** One search, within its budget. */
export class Hunt {
  private orders = 0;
  private readonly gaps = new Set<Gap>();
  private readonly startMs = realMs();
  private hasHeldTime = false;
  private stepCount = 1;
  private serial: { readonly outcomes: Outcome[]; readonly isComplete: boolean } | undefined;
  private shortest: { order: Order; failure: Failure; cost: number; foundAt: number } | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly stage: Stage,
  ) {}

  async search(): Promise<Exploration> {
    await this.runSerialOrders();
    const tree = new Tree(false);
    let reach: Coverage = "partial";
    while (this.mayGoOn(tree.nextCost)) {
      const isRandom = reach === "partial" && !this.shortest && this.spent > SYSTEMATIC_SHARE && this.orders % 2 === 1;
      if (isRandom) await this.try(byPriorities(this.orders, this.stepCount), 0);
      else await this.tryBranch(tree);
      if (reach === "partial" && tree.nextCost === undefined) {
        reach = "keys";
        if (this.plan.sharesMemory !== false && !this.shortest) tree.includeMemory();
      }
    }
    this.throwFailure();
    const isFinished = tree.nextCost === undefined;
    if (isFinished && this.plan.sharesMemory !== false) reach = "all";
    const limit = isFinished ? undefined : this.orders >= this.plan.ordersMax ? "ordersMax" : "durationMsMax";
    return summarize({ orders: this.orders, gaps: this.gaps, reach, limit, hasHeldTime: this.hasHeldTime });
  }

  async replay({ choose, checkEnd }: ReturnType<typeof readToken>): Promise<Exploration> {
    await this.runSerialOrders();
    checkEnd((await this.try(choose, 0)).steps.length);
    this.throwFailure();
    return { orders: 1, coverage: "partial", isExhaustive: false, summary: "Tried the one order of the token." };
  }

  /** The share of the budget that is gone. */
  private get spent(): number {
    return Math.max(this.orders / this.plan.ordersMax, (realMs() - this.startMs) / this.plan.durationMsMax);
  }

  private mayGoOn(cost: number | undefined): boolean {
    const { shortest, orders } = this;
    if (cost === undefined || this.stage.isMisplaced() || (orders > 0 && this.spent >= 1)) return false;
    if (shortest === undefined) return true;
    return cost <= shortest.cost && !shortest.failure.isSlow && orders < shortest.foundAt + SHORTENING_ORDERS_MAX;
  }

  private async tryBranch(tree: Tree): Promise<void> {
    const { choose, cost, finish } = tree.takeBranch(tree.nextCost as number);
    const { steps } = await this.try(choose, cost);
    // Such a failure ends the search, and its order may be too long to study.
    const surprise = this.shortest?.failure.isSlow ? undefined : finish(steps);
    if (surprise !== undefined) this.gaps.add(surprise);
  }

  private async try(choose: Chooser, cost: number): Promise<Order> {
    const order = new Order(this.plan, this.stage);
    const failure = await order.run(choose, () => this.judge(order));
    const { ledger, schedule, steps } = order;
    this.orders++;
    this.stepCount = Math.max(steps.length, 1);
    this.hasHeldTime ||= schedule.hasHeldTime;
    for (const gap of ledger.gaps) this.gaps.add(gap);
    // After a failure, a deadlock may be due to what that failure has left behind.
    const isShorter =
      !this.shortest || (!failure?.isSlow && ledger.lines.length < this.shortest.order.ledger.lines.length);
    if (failure !== undefined && isShorter)
      this.shortest = { order, failure, cost, foundAt: this.shortest?.foundAt ?? this.orders };
    return order;
  }

  private async judge(order: Order): Promise<Failure | undefined> {
    const { check } = this.plan;
    const { results, crashed } = order;
    if (typeof check === "function") return order.check((redis) => check(redis, results, { crashed }));
    const reason = this.serial && mismatch(this.outcomeOf(order), this.serial.outcomes);
    if (reason && !this.serial?.isComplete) this.gaps.add("serial");
    return reason && this.serial?.isComplete ? { reason } : undefined;
  }

  private outcomeOf({ results, crashed }: Order): Outcome {
    return outcomeOf(this.stage.servers.contents(), results, crashed);
  }

  /** Finds all that can come of running the functions one after another. It may take half of the time. */
  private async runSerialOrders(): Promise<void> {
    const { plan, stage } = this;
    if (plan.check !== "serial") return;
    const [tree, outcomes] = [new Tree(true), [] as Outcome[]];
    let isComplete = true;
    for (let count = 0; tree.nextCost !== undefined && !stage.isMisplaced(); count++) {
      if (count > 0 && (count >= plan.ordersMax || this.spent > SYSTEMATIC_SHARE)) break;
      const { choose, finish } = tree.takeBranch(tree.nextCost);
      const order = new Order({ ...plan, isSerial: true, lossesMax: 0 }, stage);
      await order.run(choose, () => void outcomes.push(this.outcomeOf(order)));
      if (finish(order.steps) === "chance") isComplete = false;
    }
    this.serial = { outcomes, isComplete: isComplete && tree.nextCost === undefined };
  }

  private throwFailure(): void {
    if (this.shortest === undefined || this.stage.isMisplaced()) return;
    const { order, failure } = this.shortest;
    const { lines } = order.ledger;
    const token = tokenOf(order.steps, this.stage.servers.address);
    const options = "cause" in failure ? { cause: failure.cause } : {};
    throw new RaceError(failure.reason, describeConflict(lines), formatTranscript(lines), token, this.orders, options);
  }
}
