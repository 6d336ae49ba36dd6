// Random priorities, after Burckhardt and others (2010). The client with the highest priority runs, and at a few random
// steps it drops to the lowest. A race that needs few switches is then likely to be hit, however deep in the order it is.
import { seededRandom } from "../../../base/structures/random.js";
import type { Chooser, Move } from "./steps.js";

const DROPS_MAX = 4;
/** How many optional moves an order gets on average, if there is always one to make. */
const MISHAPS = 1.5;
/** A client that has had this many steps in a row may be waiting for another in a loop. */
const STREAK_MAX = 200;

/** `stepCount` is about how many steps an order has. */
export function byPriorities(seed: number, stepCount: number): Chooser {
  const random = seededRandom(seed);
  const pick = (moves: readonly Move[]) => moves[Math.floor(random() * moves.length)];
  const drops = new Set(Array.from({ length: 1 + (seed % DROPS_MAX) }, () => Math.floor(random() * stepCount)));
  const priorities = new Map<string, number>();
  const priorityOf = ({ actor }: Move) => priorities.get(actor) ?? 0;
  let [last, streak] = ["", 0];

  return (moves, { length }) => {
    for (const { actor } of moves) if (!priorities.has(actor)) priorities.set(actor, random());
    if (drops.has(length) || streak > STREAK_MAX) priorities.set(last, -length);
    const optional = moves.filter(({ isOptional }) => isOptional);
    if (optional.length > 0 && random() * stepCount < MISHAPS) return pick(optional);
    const needed = moves.filter(({ isOptional }) => !isOptional);
    const highest = Math.max(...needed.map(priorityOf));
    const move = pick(needed.filter((move) => priorityOf(move) === highest));
    [last, streak] = [move.actor, move.actor === last ? streak + 1 : 0];
    return move;
  };
}
