import { ABSENT, Dict } from "../../base/structures/dict.js";
import type { ReadonlySortedSet, ScoredMember } from "../../data/types/sorted-set.js";

/** What a union, intersection or difference needs of an input, which may also be a plain set. */
export type Source = Pick<ReadonlySortedSet, "size" | "scoreOf" | "entryAt">;

export interface Input {
  readonly source: Source;
  readonly weight: number;
}

export type Merge = (total: number, score: number) => number;

/** Infinities of opposite signs add up to 0 in Redis, and so does an infinity with a weight of 0. */
const zeroForNaN = (score: number) => (Number.isNaN(score) ? 0 : score);

export const MERGES = {
  sum: (total, score) => zeroForNaN(total + score),
  min: (total, score) => (Number.isNaN(score) || total <= score ? total : score),
  max: (total, score) => (Number.isNaN(score) || total >= score ? total : score),
} satisfies Record<string, Merge>;

/** Redis merges its inputs smallest first, and the order affects how a sum is rounded. */
const smallestFirst = (inputs: readonly Input[]) => inputs.toSorted((a, b) => a.source.size - b.source.size);

const entriesOf = (scores: Dict<number>): ScoredMember[] =>
  Array.from({ length: scores.size }, (_, row) => ({ member: scores.keyAt(row), score: scores.valueAt(row) }));

export function union(inputs: readonly Input[], merge: Merge): ScoredMember[] {
  const totals = new Dict<number>();
  for (const { source, weight } of smallestFirst(inputs)) {
    for (let at = 0; at < source.size; at++) {
      const { member, score } = source.entryAt(at);
      const weighted = zeroForNaN(score * weight);
      const row = totals.find(member);
      if (row === ABSENT) totals.append(member, weighted);
      else totals.setValueAt(row, merge(totals.valueAt(row), weighted));
    }
  }
  return entriesOf(totals);
}

export function intersection(inputs: readonly Input[], merge: Merge, limit = Infinity): ScoredMember[] {
  const [smallest, ...others] = smallestFirst(inputs);
  const entries: ScoredMember[] = [];
  for (let at = 0; at < smallest.source.size && entries.length < limit; at++) {
    const { member, score } = smallest.source.entryAt(at);
    let total = zeroForNaN(score * smallest.weight);
    const isInAll = others.every(({ source, weight }) => {
      const other = source.scoreOf(member);
      if (other !== undefined) total = merge(total, other * weight);
      return other !== undefined;
    });
    if (isInAll) entries.push({ member, score: total });
  }
  return entries;
}

/** Each step iterates over the smaller of the two sets, so that the cost is linear in the total size. */
export function difference([first, ...others]: readonly Input[]): ScoredMember[] {
  const left = new Dict<number>();
  for (let at = 0; at < first.source.size; at++) {
    const { member, score } = first.source.entryAt(at);
    left.append(member, score);
  }
  for (const { source } of others) {
    if (source.size < left.size) {
      for (let at = 0; at < source.size; at++) {
        const row = left.find(source.entryAt(at).member);
        if (row !== ABSENT) left.removeAt(row);
      }
    } else {
      for (let row = left.size - 1; row >= 0; row--) {
        if (source.scoreOf(left.keyAt(row)) !== undefined) left.removeAt(row);
      }
    }
  }
  return entriesOf(left);
}
