import { SYNTAX } from "../../base/protocol/errors.js";
import { OK } from "../../base/protocol/reply.js";
import { ABSENT } from "../../base/structures/dict.js";
import { memoryStats } from "../../lane/info/memory.js";
import { keyAt } from "../../lane/table/key-specs.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands, inquiry } from "../define.js";

export const memoryCommands = defineCommands("server", [
  {
    name: "memory|usage",
    summary: "Tells how many bytes a key and its value count for. Sizes are kept up to date, so nothing is sampled.",
    syntax: "key [SAMPLES count]",
    arity: -3,
    flags: ["readonly"],
    keys: [keyAt(2, "RO")],
    run({ db }, args) {
      for (const options = new Options(args, 1); options.remaining > 0; ) {
        if (!options.accept("samples") || integerArg(options.next()) < 0) throw SYNTAX;
      }
      const row = db.locate(args[0]);
      return row === ABSENT ? null : db.table.bytesAt(row);
    },
  },
  {
    name: "memory|stats",
    summary: "Breaks down the memory in use.",
    ...inquiry([]),
    run: ({ lane }) => memoryStats(lane),
  },
  {
    name: "memory|purge",
    summary: "Collects garbage now. Every client waits until that is done.",
    arity: 2,
    flags: [],
    isReversible: true,
    run({ lane }) {
      lane.memory.policy.collectGarbage();
      return OK;
    },
  },
]);
