import { err } from "../../base/protocol/errors.js";
import { bisect } from "../../base/structures/bisect.js";
import type { EntryTest } from "../../base/structures/rank-tree.js";
import { parseLenientDouble } from "../../base/text/doubles.js";
import type { ReadonlySortedSet } from "../../data/types/sorted-set.js";
import { clampRange, integerArg } from "../arguments.js";

/** The ranks from `start` up to, but not including, `end`. Every kind of range is resolved to such a span. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export type RangeKind = "rank" | "score" | "lex";
/** A parsed range, which gives its span in any sorted set. */
export type Range = (set: ReadonlySortedSet) => Span;

/** Makes the test for entries that come before one end of a range. */
type BoundParser = (text: string, side: "min" | "max") => EntryTest;

const EMPTY: Span = { start: 0, end: 0 };

const scoreBound: BoundParser = (text, side) => {
  const isOpen = text[0] === "(";
  const digits = isOpen ? text.slice(1) : text;
  // Unlike a score, a bound may be empty or start with blanks in Redis 7.2.
  const bound = digits === "" ? 0 : parseLenientDouble(digits.replace(/^[ \t-\r]+/, ""));
  if (bound === undefined) throw err("min or max is not a float");
  return isOpen === (side === "min") ? (_, score) => score <= bound : (_, score) => score < bound;
};

/** As in Redis, ranges of members mean something only where all the scores are equal. */
const lexBound: BoundParser = (text, side) => {
  if (text === "-" || text === "+") return () => text === "+";
  if (text[0] !== "(" && text[0] !== "[") throw err("min or max not valid string range item");
  const bound = text.slice(1);
  return (text[0] === "(") === (side === "min") ? (member) => member <= bound : (member) => member < bound;
};

const entryOfRank = (set: ReadonlySortedSet, rank: number) => set.slice(rank, rank + 1)[0];

/**
 * If scores differ, the members are not in order, so a search of the tree would depend on its shape. A binary search
 * over the ranks depends only on the data, and so gives the same answer after a rollback or a restart.
 */
function countMembersWhile(set: ReadonlySortedSet, test: EntryTest): number {
  if (entryOfRank(set, 0).score === entryOfRank(set, set.size - 1).score) return set.countWhile(test);
  return bisect(set.size, (rank) => {
    const { member, score } = entryOfRank(set, rank);
    return test(member, score);
  });
}

function between(kind: "score" | "lex", min: string, max: string): Range {
  const parse = kind === "score" ? scoreBound : lexBound;
  const tests = [parse(min, "min"), parse(max, "max")];
  return (set) => {
    const [start, end] = tests.map((test) =>
      kind === "score" ? set.countWhile(test, false) : countMembersWhile(set, test),
    );
    return { start, end: Math.max(start, end) };
  };
}

function ranks(first: number, last: number, isReversed: boolean): Range {
  return ({ size }) => {
    const [start, end] = clampRange(first, last, size);
    return isReversed ? { start: size - end, end: size - start } : { start, end };
  };
}

/** A reversed range counts ranks from the top, and names its highest score or member first. */
export function rangeArgs(kind: RangeKind, from: string, to: string, isReversed = false): Range {
  if (kind === "rank") return ranks(integerArg(from), integerArg(to), isReversed);
  return isReversed ? between(kind, to, from) : between(kind, from, to);
}

/** Applies LIMIT. A negative offset selects nothing, and a negative count means no limit. */
export function limitSpan({ start, end }: Span, offset: number, count: number, isReversed: boolean): Span {
  const available = end - start - offset;
  if (offset < 0 || available <= 0) return EMPTY;
  const length = count < 0 ? available : Math.min(count, available);
  const first = isReversed ? end - offset - length : start + offset;
  return { start: first, end: first + length };
}

/**
 * Writes a span as the `start stop` of a range by rank. BYLEX ranges are journalled this way, because a Redis replica
 * could select other members if their scores differ.
 */
export const spanArgs = ({ start, end }: Span) => (start < end ? [String(start), String(end - 1)] : ["1", "0"]);
