import { err, SYNTAX } from "../../base/protocol/errors.js";
import type { Reply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import type { Database } from "../../data/keyspace/database.js";
import { SortedSetEditor } from "../../data/types/sorted-set.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { doubleArg } from "../arguments.js";
import { defineCommands } from "../define.js";
import { scoreReply } from "./results.js";

type Flag = "nx" | "xx" | "gt" | "lt" | "ch" | "incr";
type Flags = Readonly<Record<Flag, boolean>>;

const NO_FLAGS: Flags = { nx: false, xx: false, gt: false, lt: false, ch: false, incr: false };
const INCREMENTING: Flags = { ...NO_FLAGS, incr: true };
const LETTER_A = 65;

/** Most words here are scores. Testing the first character avoids lower-casing them. */
const isFlag = (word: string) => word.charCodeAt(0) >= LETTER_A && Object.hasOwn(NO_FLAGS, keyword(word));

function checkFlags({ nx, xx, gt, lt, incr }: Flags, pairCount: number): void {
  if (pairCount === 0 || !Number.isInteger(pairCount)) throw SYNTAX;
  if (nx && xx) throw err("XX and NX options at the same time are not compatible");
  if ((nx && (gt || lt)) || (gt && lt)) throw err("GT, LT, and/or NX options at the same time are not compatible");
  if (incr && pairCount > 1) throw err("INCR option supports a single increment-element pair");
}

/** The score that a member is to have, or undefined if the flags leave it alone. */
function nextScore(flags: Flags, previous: number | undefined, given: number): number | undefined {
  if (previous === undefined) return flags.xx ? undefined : given;
  if (flags.nx) return undefined;
  const score = flags.incr ? previous + given : given;
  if (Number.isNaN(score)) throw err("resulting score is not a number (NaN)");
  return (flags.gt && score <= previous) || (flags.lt && score >= previous) ? undefined : score;
}

/** Does the work of ZADD, given its arguments. ZINCRBY and GEOADD use it too. */
export function addMembers(db: Database, args: readonly string[], presetFlags = NO_FLAGS): Reply {
  let flags = presetFlags;
  let first = 1;
  for (; first < args.length && isFlag(args[first]); first++) flags = { ...flags, [keyword(args[first])]: true };
  checkFlags(flags, (args.length - first) / 2);
  const scores = new Array<number>((args.length - first) / 2);
  for (let pair = 0; pair < scores.length; pair++) scores[pair] = doubleArg(args[first + 2 * pair]);

  const set = new SortedSetEditor(db, args[0]);
  let counted = 0;
  let score: number | undefined;
  for (let pair = 0; pair < scores.length; pair++) {
    const member = args[first + 2 * pair + 1];
    const previous = set.current?.scoreOf(member);
    score = nextScore(flags, previous, scores[pair]);
    if (score === undefined || score === previous) continue;
    if (previous === undefined) set.add(member, score);
    else set.move(member, previous, score);
    if (previous === undefined || flags.ch) counted++;
  }
  set.finish(flags.incr ? "zincr" : "zadd");
  return flags.incr ? scoreReply(score) : counted;
}

export const sortedSetAddCommands = defineCommands("sorted-set", [
  {
    name: "zadd",
    summary: "Adds members to a sorted set, or changes their scores.",
    syntax: "key [NX | XX] [GT | LT] [CH] [INCR] <score member>...",
    arity: -4,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW update"),
    run: ({ db }, args) => addMembers(db, args),
  },
  {
    name: "zincrby",
    summary: "Adds to a member's score.",
    syntax: "key amount member",
    arity: 4,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW access update"),
    run: ({ db }, args) => addMembers(db, args, INCREMENTING),
  },
]);
