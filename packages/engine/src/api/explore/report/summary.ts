import type { Coverage, Exploration } from "../options.js";

const GAP_REASONS = {
  polling: "a client polls or sleeps in a loop, which it can do any number of times",
  io: "a client awaited something that cannot be ordered, such as real input or output (wrap it in step)",
  slow: "a step took longer than patienceMs, so other clients went on meanwhile",
  engine: "a client used an Engine of its own, whose commands cannot be ordered",
  stray: "commands came from outside the functions",
  chance: "the clients did not take the same steps each time (reset their state in setup)",
  keys: "the clients used other keys each time (make random names with Math.random, which is seeded)",
  serial: "not all the serial orders could be run, so some outcomes were not judged",
};

/** Why some orders cannot be reached. */
export type Gap = keyof typeof GAP_REASONS;

export interface Tally {
  readonly orders: number;
  readonly gaps: ReadonlySet<Gap>;
  /** How far the search has got, apart from any gaps. */
  readonly reach: Coverage;
  /** The option whose limit has ended the search, if any. */
  readonly limit: string | undefined;
  /** Whether `passTime` would have allowed more orders. */
  readonly hasHeldTime: boolean;
}

function explain({ gaps, reach, limit }: Tally): string {
  const reasons = [...gaps].map((gap) => GAP_REASONS[gap]);
  if (reach === "partial") reasons.push(`${limit} was reached`);
  if (reasons.length > 0) return `and not all: ${reasons.join("; ")}.`;
  if (reach === "all") return "and there is no other.";
  const why = limit ? `${limit} was reached` : "sharesMemory is false";
  return `and no other differs in Redis or in a step. Those that differ only in shared variables were not all tried, since ${why}.`;
}

export function summarize(tally: Tally): Exploration {
  const { orders, gaps, reach, hasHeldTime } = tally;
  const coverage = gaps.size > 0 ? "partial" : reach;
  const note = hasHeldTime ? " To let keys expire and time-outs end between any two steps, set passTime." : "";
  const summary = `Tried ${orders} ${orders === 1 ? "order" : "orders"}, ${explain(tally)}${note}`;
  return { orders, coverage, isExhaustive: coverage === "all", summary };
}
