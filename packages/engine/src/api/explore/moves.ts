// Which client may go next, and what choosing it costs.
import type { Wire } from "./wire.js";

/** Two equal reads may be a comparison. From the third on, the client is taken to be polling. */
const POLLING_FROM = 2;
/** A client that goes on polling gets this many tries in a row, to find a loop that gives up. Then the others must move. */
const POLLS_IN_A_ROW_MAX = 10;
/** For a loop that writes, and so does not look like polling: after this many commands, the others are tried first. */
const STREAK_MAX = 32;

export const TIME = "t";
export const LOSING = "!";

/** What may happen next. Its name is a wire's, with `LOSING` if the reply is lost, or is `TIME`. */
export interface Move {
  readonly name: string;
  /** 1 for a switch away from a client that could have gone on, a lost reply, or time that need not have passed. */
  readonly cost: number;
}

export const hasTriesLeft = (wire: Wire) => wire.futileCount < POLLS_IN_A_ROW_MAX;

/** A loop that polls has no end of orders. Of those, it either yields at once or goes on for `POLLS_IN_A_ROW_MAX` tries. */
export function eligibleOf(ready: readonly Wire[], last: Wire | undefined): Wire[] {
  const unspent = ready.filter(hasTriesLeft);
  const isInsisting = last !== undefined && unspent.includes(last) && last.futileCount > POLLING_FROM;
  if (isInsisting) return [last];
  // If all have used their tries, they take turns.
  return unspent.length > 0 ? unspent : ready.toSorted((a, b) => a.futileCount - b.futileCount).slice(0, 1);
}

/** The last to move normally goes on for free. One that polls, or has had a long streak, is expected to yield instead. */
export function movesOf(eligible: readonly Wire[], last: Wire | undefined, streak: number): Move[] {
  const others = eligible.filter((wire) => wire !== last);
  if (last === undefined || others.length === eligible.length) return others.map(({ name }) => ({ name, cost: 0 }));
  const shouldYield = others.length > 0 && (last.futileCount >= POLLING_FROM || streak >= STREAK_MAX);
  const [stayCost, switchCost] = shouldYield ? [1, 0] : [0, 1];
  return [{ name: last.name, cost: stayCost }, ...others.map(({ name }) => ({ name, cost: switchCost }))];
}
