// Which client may go next, and what choosing it costs.
import type { Wire } from "./wire.js";

/** A client that repeats a request this often, with nothing changed, is polling. One repeat may be a comparison. */
const POLLING_FROM = 2;
/** A polling client may try this many times in a row, in case its loop gives up. Then another client must move. */
const POLLS_IN_A_ROW_MAX = 10;
/** After this many commands in a row, other clients go first. This catches a loop that writes as it waits. */
const STREAK_MAX = 32;

export const TIME = "t";
export const LOSING = "!";

/** What may happen next. The name is `TIME`, or a wire's name, followed by `LOSING` if the reply gets lost. */
export interface Move {
  readonly name: string;
  /** Switching from a client that could go on, losing a reply and letting time pass needlessly each cost 1. */
  readonly cost: number;
}

export const hasTriesLeft = (wire: Wire) => wire.futileCount < POLLS_IN_A_ROW_MAX;

/**
 * Chooses the wires that may move. A polling loop allows endless orders, so only two kinds are tried: the loop yields
 * at once, or it goes on for `POLLS_IN_A_ROW_MAX` tries.
 */
export function eligibleOf(ready: readonly Wire[], last: Wire | undefined): Wire[] {
  const unspent = ready.filter(hasTriesLeft);
  const isInsisting = last !== undefined && unspent.includes(last) && last.futileCount > POLLING_FROM;
  if (isInsisting) return [last];
  // If all have used their tries, they take turns.
  return unspent.length > 0 ? unspent : ready.toSorted((a, b) => a.futileCount - b.futileCount).slice(0, 1);
}

/** Staying with the client that moved last is free, unless it polls or has had a long streak. Then switching is. */
export function movesOf(eligible: readonly Wire[], last: Wire | undefined, streak: number): Move[] {
  const others = eligible.filter((wire) => wire !== last);
  if (last === undefined || others.length === eligible.length) return others.map(({ name }) => ({ name, cost: 0 }));
  const shouldYield = others.length > 0 && (last.futileCount >= POLLING_FROM || streak >= STREAK_MAX);
  const [stayCost, switchCost] = shouldYield ? [1, 0] : [0, 1];
  return [{ name: last.name, cost: stayCost }, ...others.map(({ name }) => ({ name, cost: switchCost }))];
}
