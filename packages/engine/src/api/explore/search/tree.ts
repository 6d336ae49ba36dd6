// The orders that have been tried, as a tree of their steps, and the branches that are still to be tried.
import { Races } from "./races.js";
import { type Chooser, conflict, type Footprint, type Move, type Step } from "./steps.js";

/** A loop may be waiting for a client that is asleep, and would never end if that client were passed over for ever. */
const PASSES_IN_A_ROW_MAX = 2000;

class Node {
  /** In the order in which they were first tried. */
  readonly children = new Map<string, { readonly step: Step; readonly node: Node }>();
  /** The moves that have been tried here, or are due to be. */
  readonly wanted = new Set<string>();

  constructor(
    readonly cost: number,
    readonly origin?: { readonly parent: Node; readonly name: string },
  ) {}
}

/**
 * A move is asleep if every order that goes on with it is like one that an earlier branch covers. It was tried there in
 * place of a step of this order, and nothing that has happened since conflicts with it.
 */
type Sleepers = ReadonlyMap<string, Footprint>;

/** Why an order has not gone as the tree expected. */
export type Surprise = "chance" | "keys" | "polling";

/** An order that is still to run. `finish` takes its steps. */
export interface Branch {
  readonly cost: number;
  readonly choose: Chooser;
  finish(steps: readonly Step[]): Surprise | undefined;
}

const differ = (ours: readonly Move[], theirs: readonly Move[], field: "name" | "signature") =>
  ours.length !== theirs.length || ours.some((move, at) => move[field] !== theirs[at][field]);

export class Tree {
  private readonly root = new Node(0);
  private readonly orders: (readonly Step[])[] = [];
  /** The branches to try, by their cost. The first order of all has no move of its own. */
  private readonly frontier: { readonly node: Node; readonly name?: string }[][] = [[{ node: this.root }]];

  /** Without `sharesMemory`, two steps are tried in both orders only if they conflict in Redis or in a `step`. */
  constructor(private sharesMemory: boolean) {}

  /** The cost of the next branch, or undefined once every order has been covered. */
  get nextCost(): number | undefined {
    const cost = this.frontier.findIndex((branches) => branches?.length > 0);
    return cost < 0 ? undefined : cost;
  }

  /** From now on, any two steps that run the user's code conflict. The orders so far count towards that too. */
  includeMemory(): void {
    this.sharesMemory = true;
    for (const steps of this.orders) this.findBranches(steps, 0);
  }

  takeBranch(cost: number): Branch {
    const { node: start, name } = this.frontier[cost].shift() as { node: Node; name?: string };
    const path = name === undefined ? [] : [name];
    for (let { origin } = start; origin !== undefined; { origin } = origin.parent) path.push(origin.name);
    path.reverse();

    let [node, sleepers]: [Node | undefined, Sleepers] = [this.root, new Map()];
    let surprise: Surprise | undefined;
    let passes = 0;
    const choose: Chooser = (moves, steps) => {
      const last = steps.at(-1);
      if (last !== undefined) {
        sleepers = this.sleepersAfter(node, sleepers, last, moves);
        node = node?.children.get(last.name)?.node;
      }
      const expected = node?.children.values().next().value?.step.moves ?? moves;
      if (differ(expected, moves, "name")) surprise = "chance";
      else if (differ(expected, moves, "signature")) surprise ??= "keys";
      if (surprise === "chance" || passes > PASSES_IN_A_ROW_MAX) return moves[0];
      const given = path[steps.length];
      const move = moves.find(({ name }) => (given === undefined ? !sleepers.has(name) : name === given)) ?? moves[0];
      passes = move === moves[0] ? 0 : passes + 1;
      return move;
    };
    const finish = (steps: readonly Step[]) => {
      if (surprise === "chance" || steps.length < path.length) return "chance";
      this.orders.push(steps);
      this.findBranches(steps, Math.max(path.length - 1, 0));
      return passes > PASSES_IN_A_ROW_MAX ? "polling" : surprise;
    };
    return { cost, choose, finish };
  }

  private sleepersAfter(node: Node | undefined, sleepers: Sleepers, step: Step, next: readonly Move[]): Sleepers {
    const candidates = [...sleepers];
    for (const [name, child] of node?.children ?? []) {
      if (name === step.name) break;
      candidates.push([name, child.step.footprint]);
    }
    const staysAsleep = ([name, footprint]: [string, Footprint]) =>
      name !== step.name &&
      next.some((move) => move.name === name) &&
      !conflict(footprint, step.footprint, this.sharesMemory);
    return candidates.length === 0 ? sleepers : new Map(candidates.filter(staysAsleep));
  }

  /** Adds an order to the tree. Returns where each of its steps was taken, up to the first that was asleep. */
  private insert(steps: readonly Step[]): { node: Node; sleepers: Sleepers }[] {
    const places: { node: Node; sleepers: Sleepers }[] = [];
    let [node, sleepers]: [Node, Sleepers] = [this.root, new Map()];
    for (const [at, step] of steps.entries()) {
      const { name, moves } = step;
      if (places.length === at && !sleepers.has(name)) places.push({ node, sleepers });
      const cost = node.cost + (moves.find((move) => move.name === name)?.cost ?? 0);
      const child = node.children.get(name) ?? { step, node: new Node(cost, { parent: node, name }) };
      node.children.set(name, child);
      node.wanted.add(name);
      sleepers = this.sleepersAfter(node, sleepers, step, steps[at + 1]?.moves ?? []);
      node = child.node;
    }
    return places;
  }

  /** `from` is the position of the first step that no earlier order has in common with this one. */
  private findBranches(steps: readonly Step[], from: number): void {
    const places = this.insert(steps);
    const want = (at: number, names: readonly string[]) => {
      const { node, sleepers } = places[at];
      if (names.some((name) => node.wanted.has(name) || sleepers.has(name))) return;
      const move = names.flatMap((name) => steps[at].moves.filter((move) => move.name === name))[0];
      if (move === undefined) return;
      node.wanted.add(move.name);
      this.frontier[node.cost + move.cost] ??= [];
      this.frontier[node.cost + move.cost].push({ node, name: move.name });
    };
    const races = new Races(steps, this.sharesMemory);
    for (let at = from; at < places.length; at++) {
      for (const reversal of races.reversalsFor(at)) want(reversal.at, reversal.names);
      // A move that this step has made impossible never shows up in a race, so it must be tried here.
      const next = steps[at + 1]?.moves ?? [];
      for (const { name } of steps[at].moves) if (!next.some((move) => move.name === name)) want(at, [name]);
    }
  }
}
