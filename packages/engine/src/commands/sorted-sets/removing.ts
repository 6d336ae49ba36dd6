import { SYNTAX } from "../../base/protocol/errors.js";
import { Double, NULL_ARRAY, type Reply } from "../../base/protocol/reply.js";
import { type ScoredMember, SortedSetEditor } from "../../data/types/sorted-set.js";
import type { Client } from "../../lane/dispatch/client.js";
import { reserveWork } from "../../lane/memory/costs.js";
import { countedKeys, keyRange, oneKey } from "../../lane/table/key-specs.js";
import { Wait } from "../../lane/table/wait.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { multiPopArgs, popCountArg } from "../multi-pop.js";
import { deadlineArg } from "../timeouts.js";
import { entriesReply } from "./results.js";
import { type RangeKind, rangeArgs, spanArgs } from "./spans.js";

const ENDS = ["min", "max"] as const;
type End = (typeof ENDS)[number];
const END_WORDS = { min: "lowest", max: "highest" };

interface Popped {
  readonly key: string;
  readonly entries: ScoredMember[];
}

/** Removing a range must work when memory is full, so its entries are listed in batches and never all at once. */
const REMOVAL_BATCH_SIZE = 1024;

const pairReply = ({ member, score }: ScoredMember) => [member, new Double(score)];
const multiPopReply = ({ key, entries }: Popped): Reply => [key, entries.map(pairReply)];

function removeAll(set: SortedSetEditor, entries: readonly ScoredMember[]): void {
  for (const { member, score } of entries) set.remove(member, score);
}

/** Pops from the first of the keys that exists. */
function pop(client: Client, keys: readonly string[], end: End, count: number): Popped | undefined {
  for (const key of keys) {
    const set = new SortedSetEditor(client.db, key);
    if (set.current === undefined) continue;
    const taken = Math.min(count, set.current.size);
    reserveWork(client.db, taken);
    const entries = end === "min" ? set.current.slice(0, taken) : set.current.slice(set.current.size - taken).reverse();
    removeAll(set, entries);
    set.finish(`zpop${end}`);
    if (taken > 0) client.journalAs(`ZPOP${end.toUpperCase()}`, taken === 1 ? [key] : [key, String(taken)]);
    return { key, entries };
  }
  return undefined;
}

const waitFor = (keys: readonly string[], deadlineMs: number) =>
  new Wait({ keys, type: "zset", deadlineMs, onTimeout: () => NULL_ARRAY });

function popCommands(end: End): CommandSpec[] {
  return [
    {
      name: `zpop${end}`,
      summary: `Removes and returns the members with the ${END_WORDS[end]} scores.`,
      syntax: "key [count]",
      arity: -2,
      flags: ["write", "fast"],
      keys: oneKey("RW access delete"),
      run(client, args) {
        if (args.length > 2) throw SYNTAX;
        const hasCount = args.length === 2;
        const entries = pop(client, [args[0]], end, hasCount ? popCountArg(args[1]) : 1)?.entries ?? [];
        return hasCount ? entriesReply(entries, true) : entries.flatMap(pairReply);
      },
    },
    {
      name: `bzpop${end}`,
      summary: `Removes and returns the member with the ${END_WORDS[end]} score, waiting for one if need be.`,
      syntax: "key... timeout",
      arity: -3,
      flags: ["write", "blocking", "fast"],
      keys: [keyRange(1, -2, "RW access delete")],
      run(client, args) {
        const keys = args.slice(0, -1);
        const deadlineMs = deadlineArg(client, args[keys.length], "seconds");
        const popped = pop(client, keys, end, 1);
        return popped ? [popped.key, ...pairReply(popped.entries[0])] : waitFor(keys, deadlineMs);
      },
    },
  ];
}

function removeRangeCommand(kind: RangeKind, summary: string, syntax: string): CommandSpec {
  const name = `zremrangeby${kind}`;
  return {
    name,
    summary,
    syntax,
    arity: 4,
    flags: ["write"],
    keys: oneKey("RW delete"),
    run(client, [key, from, to]) {
      const range = rangeArgs(kind, from, to);
      const set = new SortedSetEditor(client.db, key);
      if (set.current === undefined) return 0;
      const span = range(set.current);
      const count = Math.max(span.end - span.start, 0);
      for (let left = count; left > 0; left -= REMOVAL_BATCH_SIZE) {
        removeAll(set, set.current.slice(span.start, span.start + Math.min(left, REMOVAL_BATCH_SIZE)));
      }
      set.finish(name);
      if (kind === "lex" && count > 0) client.journalAs("ZREMRANGEBYRANK", [key, ...spanArgs(span)]);
      return count;
    },
  };
}

export const sortedSetRemoveCommands = defineCommands("sorted-set", [
  {
    name: "zrem",
    summary: "Removes members from a sorted set.",
    syntax: "key member...",
    arity: -3,
    flags: ["write", "fast"],
    keys: oneKey("RW delete"),
    run({ db }, args) {
      const set = new SortedSetEditor(db, args[0]);
      let removed = 0;
      for (let at = 1; at < args.length; at++) {
        const score = set.current?.scoreOf(args[at]);
        if (score === undefined) continue;
        set.remove(args[at], score);
        removed++;
      }
      set.finish("zrem");
      return removed;
    },
  },
  removeRangeCommand("rank", "Removes a range of ranks.", "key start stop"),
  removeRangeCommand("score", "Removes a range of scores.", "key min max"),
  removeRangeCommand("lex", "Removes a range of members that share one score.", "key min max"),
  ...ENDS.flatMap(popCommands),
  {
    name: "zmpop",
    summary: "Removes and returns members from one end of the first sorted set that has any.",
    syntax: "numkeys key... <MIN | MAX> [COUNT count]",
    arity: -4,
    flags: ["write"],
    keys: [countedKeys(1, "RW access delete")],
    run(client, args) {
      const { keys, end, count } = multiPopArgs(args, 0, ENDS);
      const popped = pop(client, keys, end, count);
      return popped ? multiPopReply(popped) : NULL_ARRAY;
    },
  },
  {
    name: "bzmpop",
    summary: "Like ZMPOP, but waits for a member if need be.",
    syntax: "timeout numkeys key... <MIN | MAX> [COUNT count]",
    arity: -5,
    flags: ["write", "blocking"],
    keys: [countedKeys(2, "RW access delete")],
    run(client, args) {
      const { keys, end, count } = multiPopArgs(args, 1, ENDS);
      const deadlineMs = deadlineArg(client, args[0], "seconds");
      const popped = pop(client, keys, end, count);
      return popped ? multiPopReply(popped) : waitFor(keys, deadlineMs);
    },
  },
]);
