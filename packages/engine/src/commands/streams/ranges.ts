import { SYNTAX } from "../../base/protocol/errors.js";
import { NULL_ARRAY } from "../../base/protocol/reply.js";
import { readStream } from "../../data/types/stream/stream.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { integerArg, Options } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { endArg, startArg } from "./arguments.js";
import { entriesReply } from "./replies.js";

const rangeCommand = (name: string, isReversed: boolean, summary: string): CommandSpec => ({
  name,
  summary,
  syntax: isReversed ? "key end start [COUNT count]" : "key start end [COUNT count]",
  arity: -4,
  flags: ["readonly"],
  keys: oneKey("RO access"),
  run({ db, lane }, args) {
    const start = startArg(args[isReversed ? 2 : 1]);
    const end = endArg(args[isReversed ? 1 : 2]);
    const options = new Options(args, 3);
    let count = Infinity;
    while (options.remaining > 0) {
      if (!options.accept("count")) throw SYNTAX;
      count = integerArg(options.next());
    }
    const stream = readStream(db, args[0]);
    if (stream === undefined) return [];
    if (count <= 0) return NULL_ARRAY;
    return entriesReply(lane, isReversed ? stream.reverseRange(start, end, count) : stream.range(start, end, count));
  },
});

export const streamRangeCommands = defineCommands("stream", [
  {
    name: "xlen",
    summary: "Counts the entries of a stream.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run: ({ db }, [key]) => readStream(db, key)?.size ?? 0,
  },
  rangeCommand("xrange", false, "Lists a stream's entries between two IDs."),
  rangeCommand("xrevrange", true, "Lists a stream's entries between two IDs, latest first."),
]);
