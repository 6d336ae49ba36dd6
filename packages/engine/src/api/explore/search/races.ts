// Finds the pairs of steps in one order that could have come the other way round, with another outcome. This is the core
// of dynamic partial order reduction, in the form with source sets (Abdulla, Aronis, Jonsson and Sagonas, 2014).
import { conflict, MEMORY, type Step } from "./steps.js";

/** To turn a race round, one of these moves must be made in place of the step at this position. */
export interface Reversal {
  readonly at: number;
  readonly names: readonly string[];
}

interface Links {
  /** The steps that this one needs: its causes, and the previous step of its name. */
  readonly needs: readonly number[];
  /** The latest steps with which it conflicts. */
  readonly rivals: readonly number[];
  /** Both of those. */
  readonly before: readonly number[];
}

function linksOf(steps: readonly Step[], sharesMemory: boolean): Links[] {
  const lastOfName = new Map<string, number>();
  const uses = new Map<string, { writer: number[]; readers: number[] }>();
  return steps.map(({ name, causes, footprint }, at) => {
    const previous = lastOfName.get(name);
    const needs = previous === undefined ? causes : [...causes, previous];
    lastOfName.set(name, at);
    const rivals = new Set<number>();
    for (const [resource, isChanged] of footprint) {
      if (resource === MEMORY && !sharesMemory) continue;
      const use = uses.get(resource) ?? { writer: [], readers: [] };
      for (const rival of isChanged && use.readers.length > 0 ? use.readers : use.writer) rivals.add(rival);
      if (!isChanged) use.readers.push(at);
      uses.set(resource, isChanged ? { writer: [at], readers: [] } : use);
    }
    return { needs, rivals: [...rivals], before: [...needs, ...rivals] };
  });
}

export class Races {
  private readonly links: readonly Links[];

  constructor(
    private readonly steps: readonly Step[],
    private readonly sharesMemory: boolean,
  ) {
    this.links = linksOf(steps, sharesMemory);
  }

  /** The ways to move the step at `later` in front of an earlier one with which it conflicts. */
  *reversalsFor(later: number): Generator<Reversal> {
    const { freedom } = this.steps[later];
    if (freedom === "last") return;
    for (const earlier of freedom === "timed" ? this.allRivals(later) : this.nearRivals(later)) {
      const { follows, names } = this.between(earlier, later);
      const others = this.links[later].before.filter((at) => at > earlier);
      // If another step has to stand between the two, it is the race with that step that must be turned round first.
      if (freedom === "free" && others.some((at) => follows.has(at))) continue;
      const canGoFirst = freedom === "free" ? others.length === 0 : names.length === 0;
      yield { at: earlier, names: canGoFirst ? [this.steps[later].name, ...names] : names };
    }
  }

  /** A rival that a needed step also had is left out at once, or a long loop would be searched again and again. */
  private nearRivals(later: number): number[] {
    const { needs, rivals } = this.links[later];
    return rivals.filter((rival) => needs.every((at) => at !== rival && !this.links[at].before.includes(rival)));
  }

  private allRivals(later: number): number[] {
    const needed = new Set(this.links[later].needs);
    const rivals: number[] = [];
    for (let at = later - 1; at >= 0; at--) {
      if (needed.has(at)) for (const before of this.links[at].before) needed.add(before);
      else if (conflict(this.steps[later].footprint, this.steps[at].footprint, this.sharesMemory)) rivals.push(at);
    }
    return rivals;
  }

  /** Of the steps between two, finds those that must follow the earlier, and the names of those that could replace it. */
  private between(earlier: number, later: number) {
    const follows = new Set([earlier]);
    const names: string[] = [];
    for (let at = earlier + 1; at < later; at++) {
      const { before } = this.links[at];
      if (before.some((other) => follows.has(other))) follows.add(at);
      else if (before.every((other) => other < earlier)) names.push(this.steps[at].name);
    }
    return { follows, names };
  }
}
