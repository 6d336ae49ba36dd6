import { err } from "../../../base/protocol/errors.js";
import {
  CHILDREN_MAX,
  forEachChild,
  isParent,
  type Json,
  JsonObject,
  type Parent,
  slotOf,
  slotsOf,
} from "../values/value.js";
import type { Effort } from "./effort.js";
import type { Operand } from "./operations.js";
import type { Expression, Selector, Step } from "./syntax.js";

/** A value that a path has found, and where it is. */
export interface Match {
  readonly value: Json;
  readonly parent: Parent;
  readonly place: number;
  /** The parent's match. The root has none: its parent is an array that holds it alone. */
  readonly above: Match | undefined;
  /** How many arrays and objects the value is inside. */
  readonly depth: number;
}

export function childMatch(above: Match, place: number): Match {
  const parent = above.value as Parent;
  return { value: slotsOf(parent)[slotOf(parent, place)] as Json, parent, place, above, depth: above.depth + 1 };
}

const TOO_MANY = err(`A path may find ${CHILDREN_MAX} values`);

/** A negative index counts back from the end. */
export const fromEnd = (index: number, length: number) => (index < 0 ? length + index : index);

class Selection {
  constructor(
    private readonly root: Match,
    private readonly effort: Effort,
  ) {}

  follow(start: Match, steps: readonly Step[]): Match[] {
    let matches = [start];
    for (let at = 0; at < steps.length && matches.length > 0; at++) {
      const found: Match[] = [];
      for (const match of matches) this.step(match, steps[at], found);
      matches = found;
    }
    return matches;
  }

  /**
   * Finds a value's children before their descendants. It descends with a loop, since nested filters already recurse,
   * and both together could overflow the stack.
   */
  private step(start: Match, step: Step, found: Match[]): void {
    const pending = isParent(start.value) ? [start] : [];
    while (pending.length > 0) {
      const match = pending.pop() as Match;
      const parent = match.value as Parent;
      for (const selector of step.selectors) {
        this.effort.spend(1);
        this.pick(match, parent, selector, (place) => {
          this.effort.spend(1);
          if (found.push(childMatch(match, place)) > CHILDREN_MAX) throw TOO_MANY;
        });
      }
      if (!step.isRecursive) return;
      const places: number[] = [];
      forEachChild(parent, (child, place) => this.effort.spend(1) && isParent(child) && places.push(place));
      for (const place of places.reverse()) pending.push(childMatch(match, place));
    }
  }

  private pick(match: Match, parent: Parent, selector: Selector, take: (place: number) => void): void {
    if (selector.kind === "all") {
      forEachChild(parent, (_child, place) => take(place));
    } else if (selector.kind === "filter") {
      forEachChild(parent, (_child, place) => this.holds(selector.test, childMatch(match, place)) && take(place));
    } else if (parent instanceof JsonObject) {
      const place = selector.kind === "name" ? parent.find(selector.name) : undefined;
      if (place !== undefined) take(place);
    } else if (selector.kind === "index") {
      const counted = fromEnd(selector.index, parent.length);
      const place = selector.isClamped ? Math.max(counted, 0) : counted;
      if (place >= 0 && place < parent.length) take(place);
    } else if (selector.kind === "slice") {
      const end = Math.min(fromEnd(selector.end, parent.length), parent.length);
      for (let place = Math.max(fromEnd(selector.start, parent.length), 0); place < end; place += selector.step)
        take(place);
    }
  }

  /** A query by itself asks whether it finds anything, even `false` or `null`. */
  private holds(test: Expression, current: Match): boolean {
    return test.kind === "query" ? this.matchesOf(test, current).length > 0 : this.evaluate(test, current) === true;
  }

  private matchesOf(expression: Expression, current: Match): Match[] {
    this.effort.spend(1);
    if (expression.kind !== "query") return [];
    return this.follow(expression.from === "$" ? this.root : current, expression.steps);
  }

  private valuesOf(expression: Expression, current: Match): Json[] {
    if (expression.kind === "query") return this.matchesOf(expression, current).map(({ value }) => value);
    const value = this.evaluate(expression, current);
    return value === undefined ? [] : [value];
  }

  private evaluate(expression: Exclude<Expression, { kind: "query" }>, current: Match): Operand {
    this.effort.spend(1);
    switch (expression.kind) {
      case "literal":
        return expression.value;
      case "count":
        return this.matchesOf(expression.of, current).length;
      case "not":
        return !this.holds(expression.operands[0], current);
      case "and":
        return expression.operands.every((operand) => this.holds(operand, current));
      case "or":
        return expression.operands.some((operand) => this.holds(operand, current));
      case "call":
        return expression.call(this.effort, ...expression.operands.map((operand) => this.valuesOf(operand, current)));
    }
  }
}

export const select = (root: Match, steps: readonly Step[], effort: Effort): Match[] =>
  new Selection(root, effort).follow(root, steps);

/** Removes repeated matches, which a path such as `$[0,0]` gives. */
export function distinct(matches: Match[]): Match[] {
  const seen = new Map<Parent, Set<number>>();
  return matches.filter(({ parent, place }) => {
    const places = seen.get(parent) ?? new Set();
    return !places.has(place) && seen.set(parent, places.add(place));
  });
}

/** Removes the matches that are inside other matches, since changing the outer one takes them away. */
export function outermost(matches: Match[]): Match[] {
  if (matches.length < 2) return matches;
  const parents = new Set(matches.map(({ value }) => value).filter(isParent));
  return matches.filter((match) => {
    let { above } = match;
    while (above !== undefined && !parents.has(above.value as Parent)) above = above.above;
    return above === undefined;
  });
}
