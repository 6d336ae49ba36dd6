import { err } from "../../base/protocol/errors.js";
import { INT64_MIN, type Int64 } from "../../base/text/integers.js";
import type { Database } from "../../data/keyspace/database.js";
import { readString } from "../../data/types/string.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { int64Arg } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { decimalArg, decimalSum, integerSum } from "../increments.js";
import { INCREX_SYNTAX, incrementWithinBounds } from "./bounded-counter.js";

const COUNTER: Pick<CommandSpec, "flags" | "keys"> = {
  flags: ["write", "denyoom", "fast"],
  keys: oneKey("RW access update"),
};

function incrementBy(db: Database, key: string, increment: Int64): Int64 {
  const sum = integerSum(int64Arg(readString(db, key) ?? "0"), increment);
  db.set(key, String(sum), "keep");
  db.notify("string", "incrby", key);
  return sum;
}

export const counterCommands = defineCommands("string", [
  {
    name: "incr",
    summary: "Adds one to an integer.",
    syntax: "key",
    arity: 2,
    ...COUNTER,
    run: ({ db }, args) => incrementBy(db, args[0], 1),
  },
  {
    name: "decr",
    summary: "Takes one from an integer.",
    syntax: "key",
    arity: 2,
    ...COUNTER,
    run: ({ db }, args) => incrementBy(db, args[0], -1),
  },
  {
    name: "incrby",
    summary: "Adds to an integer.",
    syntax: "key increment",
    arity: 3,
    ...COUNTER,
    run: ({ db }, [key, increment]) => incrementBy(db, key, int64Arg(increment)),
  },
  {
    name: "decrby",
    summary: "Takes from an integer.",
    syntax: "key decrement",
    arity: 3,
    ...COUNTER,
    run({ db }, [key, text]) {
      const decrement = int64Arg(text);
      if (decrement === INT64_MIN) throw err("decrement would overflow");
      return incrementBy(db, key, -decrement);
    },
  },
  {
    name: "incrbyfloat",
    summary: "Adds to a decimal number.",
    syntax: "key amount",
    arity: 3,
    ...COUNTER,
    run(client, [key, increment]) {
      const { db } = client;
      const sum = decimalSum(decimalArg(readString(db, key) ?? "0"), decimalArg(increment));
      db.set(key, sum, "keep");
      db.notify("string", "incrbyfloat", key);
      client.journalAs("SET", [key, sum, "KEEPTTL"]);
      return sum;
    },
  },
  {
    name: "increx",
    summary: "Adds to a number within bounds, and sets when it expires. Returns the number and what was added.",
    syntax: INCREX_SYNTAX,
    arity: -2,
    ...COUNTER,
    run: incrementWithinBounds,
  },
]);
