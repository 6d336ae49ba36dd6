import { err, SYNTAX } from "../../base/protocol/errors.js";
import { INT64_MAX } from "../../base/text/integers.js";
import { ListEditor, type ReadonlyList, readList } from "../../data/types/list.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { choiceArg, Options, rangedArg } from "../arguments.js";
import { defineCommands } from "../define.js";

const NEGATIVE_COUNT = err("COUNT can't be negative");
const NEGATIVE_MAXLEN = err("MAXLEN can't be negative");
const ZERO_RANK = err(
  "RANK can't be zero: use 1 to start from the first match, 2 from the second ... " +
    "or use negative to start from the end of the list",
);

interface Search {
  /** The number of the first match to return, counted from 1. A negative rank searches from the end. */
  rank: number;
  /** The most matches to find, or 0 for all. The default is 1. */
  count?: number;
  /** The most elements to look at, or 0 for all. */
  reach?: number;
}

/** The indexes of an element, in the order in which the search meets them. */
function search(list: ReadonlyList | undefined, element: string, { rank, count = 1, reach }: Search): number[] {
  const indexes: number[] = [];
  if (list === undefined) return indexes;
  const { size } = list;
  const steps = Math.min(reach || size, size);
  let toSkip = Math.abs(rank) - 1;
  for (let step = 0; step < steps; step++) {
    const index = rank > 0 ? step : size - 1 - step;
    if (list.at(index) !== element || toSkip-- > 0) continue;
    if (indexes.push(index) === count) break;
  }
  return indexes;
}

function searchOptions(options: Options): Search {
  const wanted: Search = { rank: 1 };
  while (options.remaining > 0) {
    if (options.accept("rank")) wanted.rank = rangedArg(options.next(), -INT64_MAX, INT64_MAX);
    else if (options.accept("count")) wanted.count = rangedArg(options.next(), 0, INT64_MAX, NEGATIVE_COUNT);
    else if (options.accept("maxlen")) wanted.reach = rangedArg(options.next(), 0, INT64_MAX, NEGATIVE_MAXLEN);
    else throw SYNTAX;
    if (wanted.rank === 0) throw ZERO_RANK;
  }
  return wanted;
}

export const listSearchCommands = defineCommands("list", [
  {
    name: "lpos",
    summary: "Finds the indexes of an element in a list.",
    syntax: "key element [RANK rank] [COUNT count] [MAXLEN length]",
    arity: -3,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run({ db }, args) {
      const wanted = searchOptions(new Options(args, 2));
      const indexes = search(readList(db, args[0]), args[1], wanted);
      return wanted.count === undefined ? (indexes[0] ?? null) : indexes;
    },
  },
  {
    name: "linsert",
    summary: "Adds an element next to another in a list.",
    syntax: "key <BEFORE | AFTER> pivot element",
    arity: 5,
    flags: ["write", "denyoom"],
    keys: oneKey("RW insert"),
    run({ db }, [key, side, pivot, element]) {
      const isAfter = choiceArg(side, ["before", "after"]) === "after";
      const list = new ListEditor(db, key);
      if (list.size === 0) return 0;
      const [index] = search(list.current, pivot, { rank: 1 });
      if (index === undefined) return -1;
      list.insert(isAfter ? index + 1 : index, element);
      list.finish("linsert");
      return list.size;
    },
  },
  {
    name: "lrem",
    summary: "Removes the first, the last or all occurrences of an element from a list.",
    syntax: "key count element",
    arity: 4,
    flags: ["write"],
    keys: oneKey("RW delete"),
    run({ db }, [key, text, element]) {
      const count = rangedArg(text, -INT64_MAX, INT64_MAX);
      const list = new ListEditor(db, key);
      const indexes = search(list.current, element, { rank: count < 0 ? -1 : 1, count: Math.abs(count) });
      list.removeEqual(count < 0 ? indexes.reverse() : indexes);
      list.finish("lrem");
      return indexes.length;
    },
  },
]);
