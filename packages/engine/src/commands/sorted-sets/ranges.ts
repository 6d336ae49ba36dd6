import { err, SYNTAX } from "../../base/protocol/errors.js";
import { readSortedSet } from "../../data/types/sorted-set.js";
import type { Client } from "../../lane/dispatch/client.js";
import { reserveWork } from "../../lane/memory/costs.js";
import { keyAt, oneKey } from "../../lane/table/key-specs.js";
import { integerArg, Options } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { entriesReply, storeEntries } from "./results.js";
import { limitSpan, type Range, type RangeKind, rangeArgs, spanArgs } from "./spans.js";

/** The options that a command's name implies. Whatever is undefined here can be chosen by its arguments. */
interface Preset {
  readonly kind?: RangeKind;
  readonly isReversed?: boolean;
  readonly isStoring?: boolean;
}

interface Query {
  readonly kind: RangeKind;
  readonly range: Range;
  readonly isReversed: boolean;
  readonly withScores: boolean;
}

/** `args` are `key from to [options]`. */
function parseQuery(args: readonly string[], preset: Preset): Query {
  let { kind, isReversed } = preset;
  let withScores = false;
  let offset = 0;
  let count = -1;
  for (const options = new Options(args, 3); options.remaining > 0; ) {
    const option = options.keyword();
    if (option === "withscores" && !preset.isStoring) withScores = true;
    else if (option === "rev" && isReversed === undefined) isReversed = true;
    else if (option === "byscore" && kind === undefined) kind = "score";
    else if (option === "bylex" && kind === undefined) kind = "lex";
    else if (option === "limit" && options.remaining >= 2) {
      offset = integerArg(options.next());
      count = integerArg(options.next());
    } else throw SYNTAX;
  }
  kind ??= "rank";
  if (kind === "rank" && count !== -1) {
    throw err("syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
  }
  if (kind === "lex" && withScores) throw err("syntax error, WITHSCORES not supported in combination with BYLEX");
  const fromTop = isReversed ?? false;
  const whole = rangeArgs(kind, args[1], args[2], fromTop);
  const range: Range = kind === "rank" ? whole : (set) => limitSpan(whole(set), offset, count, fromTop);
  return { kind, range, isReversed: fromTop, withScores };
}

function rangeCommand(name: string, summary: string, syntax: string, preset: Preset): CommandSpec {
  return {
    name,
    summary,
    syntax,
    arity: -4,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run({ db }, args) {
      const { range, isReversed, withScores } = parseQuery(args, preset);
      const set = readSortedSet(db, args[0]);
      if (set === undefined) return [];
      const { start, end } = range(set);
      reserveWork(db, end - start);
      const entries = set.slice(start, end);
      return entriesReply(isReversed ? entries.reverse() : entries, withScores);
    },
  };
}

function storeRange(client: Client, args: string[]): number {
  const [destination, source] = args;
  const { kind, range } = parseQuery(args.slice(1), { isStoring: true });
  const set = readSortedSet(client.db, source);
  if (set === undefined) return storeEntries(client.db, destination, [], "zrangestore");
  const span = range(set);
  reserveWork(client.db, span.end - span.start);
  const stored = storeEntries(client.db, destination, set.slice(span.start, span.end), "zrangestore");
  if (kind === "lex") client.journalAs("ZRANGESTORE", [destination, source, ...spanArgs(span)]);
  return stored;
}

const countCommand = (name: string, kind: RangeKind, summary: string): CommandSpec => ({
  name,
  summary,
  syntax: "key min max",
  arity: 4,
  flags: ["readonly", "fast"],
  keys: oneKey("RO access"),
  run({ db }, [key, min, max]) {
    const range = rangeArgs(kind, min, max);
    const set = readSortedSet(db, key);
    if (set === undefined) return 0;
    const { start, end } = range(set);
    return end - start;
  },
});

const LIMIT = "[LIMIT offset count]";

export const sortedSetRangeCommands = defineCommands("sorted-set", [
  rangeCommand(
    "zrange",
    "Reads a range of a sorted set, by rank, score or member.",
    `key start stop [BYSCORE | BYLEX] [REV] ${LIMIT} [WITHSCORES]`,
    {},
  ),
  rangeCommand("zrevrange", "Reads a range of ranks, counted from the highest score.", "key start stop [WITHSCORES]", {
    kind: "rank",
    isReversed: true,
  }),
  rangeCommand("zrangebyscore", "Reads a range of scores, lowest first.", `key min max [WITHSCORES] ${LIMIT}`, {
    kind: "score",
    isReversed: false,
  }),
  rangeCommand("zrevrangebyscore", "Reads a range of scores, highest first.", `key max min [WITHSCORES] ${LIMIT}`, {
    kind: "score",
    isReversed: true,
  }),
  rangeCommand("zrangebylex", "Reads a range of members that share one score.", `key min max ${LIMIT}`, {
    kind: "lex",
    isReversed: false,
  }),
  rangeCommand("zrevrangebylex", "Reads a range of members that share one score, last first.", `key max min ${LIMIT}`, {
    kind: "lex",
    isReversed: true,
  }),
  {
    name: "zrangestore",
    summary: "Stores a range of a sorted set in another key.",
    syntax: `destination source start stop [BYSCORE | BYLEX] [REV] ${LIMIT}`,
    arity: -5,
    flags: ["write", "denyoom"],
    keys: [keyAt(1, "OW update"), keyAt(2, "RO access")],
    run: storeRange,
  },
  countCommand("zcount", "score", "Counts the members in a range of scores."),
  countCommand("zlexcount", "lex", "Counts a range of members that share one score."),
]);
