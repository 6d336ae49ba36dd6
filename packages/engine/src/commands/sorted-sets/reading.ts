import { SYNTAX, wrongArity } from "../../base/protocol/errors.js";
import { Double, NULL_ARRAY, type Reply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { formatDouble } from "../../base/text/doubles.js";
import { readSortedSet } from "../../data/types/sorted-set.js";
import type { Client } from "../../lane/dispatch/client.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { sampleCountArg, samplePositions, wantsSamplePairs } from "../sampling.js";
import { scanCollection } from "../scanning.js";
import { entriesReply, scoreReply } from "./results.js";

function rankCommand(name: string, from: "lowest" | "highest"): CommandSpec {
  return {
    name,
    summary: `Gives a member's rank, counted from the ${from} score.`,
    syntax: "key member [WITHSCORE]",
    arity: -3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run({ db }, args) {
      if (args.length > 3) throw wrongArity(name);
      const [key, member, option] = args;
      const withScore = args.length === 3;
      if (withScore && keyword(option) !== "withscore") throw SYNTAX;
      const set = readSortedSet(db, key);
      const score = set?.scoreOf(member);
      if (set === undefined || score === undefined) return withScore ? NULL_ARRAY : null;
      const below = set.countWhile((other, its) => its < score || (its === score && other < member));
      const rank = from === "lowest" ? below : set.size - 1 - below;
      return withScore ? [rank, new Double(score)] : rank;
    },
  };
}

function sampleMembers({ db }: Client, args: string[]): Reply {
  const count = sampleCountArg(args[1]);
  const withScores = wantsSamplePairs(args, "withscores");
  const set = readSortedSet(db, args[0]);
  if (set === undefined) return [];
  const entries = samplePositions(db, set.size, count).map((at) => set.entryAt(at));
  return entriesReply(entries, withScores);
}

export const sortedSetReadCommands = defineCommands("sorted-set", [
  {
    name: "zcard",
    summary: "Counts the members of a sorted set.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run: ({ db }, [key]) => readSortedSet(db, key)?.size ?? 0,
  },
  {
    name: "zscore",
    summary: "Reads a member's score.",
    syntax: "key member",
    arity: 3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run: ({ db }, [key, member]) => scoreReply(readSortedSet(db, key)?.scoreOf(member)),
  },
  {
    name: "zmscore",
    summary: "Reads the scores of several members.",
    syntax: "key member...",
    arity: -3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run({ db }, args) {
      const set = readSortedSet(db, args[0]);
      return args.slice(1).map((member) => scoreReply(set?.scoreOf(member)));
    },
  },
  rankCommand("zrank", "lowest"),
  rankCommand("zrevrank", "highest"),
  {
    name: "zrandmember",
    summary: "Gives members of a sorted set at random.",
    syntax: "key [count [WITHSCORES]]",
    arity: -2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run(client, args) {
      if (args.length > 1) return sampleMembers(client, args);
      const set = readSortedSet(client.db, args[0]);
      return set?.entryAt(client.db.shared.randomBelow(set.size)).member ?? null;
    },
  },
  {
    name: "zscan",
    summary: "Lists the members and scores of a sorted set a few at a time.",
    syntax: "key cursor [MATCH pattern] [COUNT count]",
    arity: -3,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: ({ db }, args) =>
      scanCollection(db, args, readSortedSet, (set, at) => {
        const { member, score } = set.entryAt(at);
        return [member, formatDouble(score)];
      }),
  },
]);
