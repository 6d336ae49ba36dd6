import { SYNTAX } from "../../protocol/errors.js";
import { Double, OK, recordReply } from "../../protocol/reply.js";
import { ABSENT } from "../../structures/dict.js";
import { keyAt } from "../../table/key-specs.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";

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
    syntax: "",
    arity: 2,
    flags: [],
    isReversible: true,
    run({ lane: { memory, keyspace } }) {
      const { usedBytes, peakBytes } = memory;
      const keys = keyspace.databases.reduce((count, db) => count + db.table.size, 0);
      const residentBytes = process.memoryUsage.rss();
      return recordReply({
        "peak.allocated": peakBytes,
        "total.allocated": usedBytes,
        "overhead.total": memory.overheadBytes,
        "keys.count": keys,
        "keys.bytes-per-key": keys === 0 ? 0 : Math.floor(keyspace.bytes / keys),
        "dataset.bytes": keyspace.bytes,
        "dataset.percentage": new Double((100 * keyspace.bytes) / usedBytes),
        "peak.percentage": new Double((100 * usedBytes) / peakBytes),
        "allocator.allocated": memory.policy.measuredBytes,
        fragmentation: new Double(residentBytes / usedBytes),
        "fragmentation.bytes": residentBytes - usedBytes,
      });
    },
  },
  {
    name: "memory|purge",
    summary: "Collects garbage now. Every client waits until that is done.",
    syntax: "",
    arity: 2,
    flags: [],
    isReversible: true,
    run({ lane }) {
      lane.memory.policy.collectGarbage();
      return OK;
    },
  },
]);
