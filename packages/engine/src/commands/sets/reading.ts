import { SYNTAX } from "../../base/protocol/errors.js";
import { setReply } from "../../base/protocol/reply.js";
import { membersOf, readSet } from "../../data/types/set.js";
import { reserveItems } from "../../lane/memory/costs.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { defineCommands } from "../define.js";
import { sampleCountArg, samplePositions } from "../sampling.js";
import { scanCollection } from "../scanning.js";

export const setReadCommands = defineCommands("set", [
  {
    name: "scard",
    summary: "Counts the members of a set.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run: ({ db }, [key]) => readSet(db, key)?.size ?? 0,
  },
  {
    name: "sismember",
    summary: "Says whether a set has a member.",
    syntax: "key member",
    arity: 3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run: ({ db }, [key, member]) => (readSet(db, key)?.has(member) ? 1 : 0),
  },
  {
    name: "smismember",
    summary: "Says for each of several members whether a set has it.",
    syntax: "key member...",
    arity: -3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run({ db }, args) {
      const set = readSet(db, args[0]);
      return args.slice(1).map((member) => (set?.has(member) ? 1 : 0));
    },
  },
  {
    name: "smembers",
    summary: "Lists the members of a set.",
    syntax: "key",
    arity: 2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run({ db }, [key]) {
      const set = readSet(db, key);
      reserveItems(db, set?.size ?? 0);
      return setReply(membersOf(set));
    },
  },
  {
    name: "srandmember",
    summary: "Gives members of a set at random.",
    syntax: "key [count]",
    arity: -2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run({ db }, args) {
      if (args.length > 2) throw SYNTAX;
      const count = args.length === 2 ? sampleCountArg(args[1]) : undefined;
      const set = readSet(db, args[0]);
      if (count === undefined) return set?.keyAt(db.shared.randomBelow(set.size)) ?? null;
      return set === undefined ? [] : samplePositions(db, set.size, count).map((at) => set.keyAt(at));
    },
  },
  {
    name: "sscan",
    summary: "Lists the members of a set a few at a time.",
    syntax: "key cursor [MATCH pattern] [COUNT count]",
    arity: -3,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: ({ db }, args) => scanCollection(db, args, readSet, (set, at) => [set.keyAt(at)]),
  },
]);
