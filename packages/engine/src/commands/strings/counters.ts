import { err } from "../../base/protocol/errors.js";
import { INT64_MIN, type Int64 } from "../../base/text/integers.js";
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

const counter = (name: string, summary: string, syntax: string, stepOf: (args: string[]) => Int64): CommandSpec => ({
  name,
  summary,
  syntax,
  arity: 1 + syntax.split(" ").length,
  ...COUNTER,
  run({ db }, args) {
    const key = args[0];
    const step = stepOf(args);
    const sum = integerSum(int64Arg(readString(db, key) ?? "0"), step);
    db.set(key, String(sum), "keep");
    db.notify("string", "incrby", key);
    return sum;
  },
});

export const counterCommands = defineCommands("string", [
  counter("incr", "Adds one to an integer.", "key", () => 1),
  counter("decr", "Takes one from an integer.", "key", () => -1),
  counter("incrby", "Adds to an integer.", "key increment", (args) => int64Arg(args[1])),
  counter("decrby", "Takes from an integer.", "key decrement", (args) => {
    const decrement = int64Arg(args[1]);
    if (decrement === INT64_MIN) throw err("decrement would overflow");
    return -decrement;
  }),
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
