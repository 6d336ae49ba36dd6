import { err, SYNTAX } from "../base/protocol/errors.js";
import { keyword } from "../base/text/bytes.js";
import { INT64_MAX } from "../base/text/integers.js";
import type { Database } from "../data/keyspace/database.js";
import { reserveWork } from "../lane/memory/costs.js";
import { rangedArg } from "./arguments.js";

/** A negative count allows repeats, so the collection's size does not bound the reply and this limit must. */
const REPEATED_SAMPLES_MAX = 2 ** 24;
const OUT_OF_RANGE = err("value is out of range");

/** The count of SRANDMEMBER, HRANDFIELD and ZRANDMEMBER. */
export function sampleCountArg(text: string): number {
  const count = rangedArg(text, -INT64_MAX, INT64_MAX);
  if (count < -REPEATED_SAMPLES_MAX) throw OUT_OF_RANGE;
  return count;
}

/** Whether `args`, which are `key count [option]`, end with the option that asks for pairs. */
export function wantsSamplePairs(args: readonly string[], option: string): boolean {
  if (args.length === 2) return false;
  if (args.length > 3 || keyword(args[2]) !== option) throw SYNTAX;
  if (Number(args[1]) > 2 ** 62) throw OUT_OF_RANGE;
  return true;
}

/** Random positions below `size`: up to `count` distinct ones, or, for a negative count, that many with repeats. */
export function samplePositions(db: Database, size: number, count: number): number[] {
  const { shared } = db;
  reserveWork(db, count < 0 ? -count : Math.min(count, size));
  if (count < 0) return Array.from({ length: -count }, () => shared.randomBelow(size));
  if (count >= size) return Array.from({ length: size }, (_, position) => position);

  // This runs the first `count` steps of a Fisher-Yates shuffle. A small sample stores only the positions that moved.
  const isDense = count > size / 16;
  const dense = new Uint32Array(isDense ? size : 0).map((_, position) => position);
  const moved = new Map<number, number>();
  const entryAt = (position: number) => (isDense ? dense[position] : (moved.get(position) ?? position));
  return Array.from({ length: count }, (_, taken) => {
    const position = taken + shared.randomBelow(size - taken);
    const picked = entryAt(position);
    if (isDense) dense[position] = dense[taken];
    else moved.set(position, entryAt(taken));
    return picked;
  });
}
