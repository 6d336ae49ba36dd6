import { err, SYNTAX, WRONG_TYPE } from "../../base/protocol/errors.js";
import type { Database } from "../../data/keyspace/database.js";
import { MemberSet } from "../../data/types/set.js";
import { type ScoredMember, SortedSet } from "../../data/types/sorted-set.js";
import { leastSize, reserveWork, totalSize } from "../../lane/memory/costs.js";
import { countedKeys, keyAt } from "../../lane/table/key-specs.js";
import { choiceArg, doubleArg, integerArg, Options } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { limitArg } from "../multi-pop.js";
import { difference, type Input, intersection, MERGES, type Merge, type Source, union } from "./combining.js";
import { entriesReply, journalEntries, storeEntries } from "./results.js";

const EMPTY: Source = new SortedSet();
const BAD_WEIGHT = err("weight value is not a float");

type OptionName = "weights" | "aggregate" | "withscores" | "limit";

interface Request {
  inputs: Input[];
  merge: Merge;
  /** AGGREGATE COUNT: a member is worth the weights of the inputs that have it, whatever its scores. */
  counts: boolean;
  withScores: boolean;
  limit: number;
}

/** Every member of a plain set has the score 1. */
function readSource(db: Database, key: string): Source {
  const value = db.get(key);
  if (value === undefined || value instanceof SortedSet) return value ?? EMPTY;
  if (!(value instanceof MemberSet)) throw WRONG_TYPE;
  return {
    size: value.size,
    scoreOf: (member) => (value.has(member) ? 1 : undefined),
    entryAt: (position) => ({ member: value.keyAt(position), score: 1 }),
  };
}

const withScoresOfOne = (source: Source): Source => ({
  size: source.size,
  scoreOf: (member) => (source.scoreOf(member) === undefined ? undefined : 1),
  entryAt: (position) => ({ member: source.entryAt(position).member, score: 1 }),
});

function resultSizeMax(name: string, sources: readonly Source[]): number {
  if (name.startsWith("zunion")) return totalSize([...new Set(sources)]);
  return name.startsWith("zdiff") ? sources[0].size : leastSize(sources);
}

function setAggregate(request: Request, text: string): void {
  const aggregate = choiceArg(text, ["sum", "min", "max", "count"]);
  request.counts = aggregate === "count";
  request.merge = MERGES[aggregate === "count" ? "sum" : aggregate];
}

/** `args` are `numkeys key... [options]`. */
function parseRequest(db: Database, name: string, args: string[], allowed: readonly OptionName[]): Request {
  const keyCount = integerArg(args[0]);
  if (keyCount < 1) throw err(`at least 1 input key is needed for '${name}' command`);
  if (keyCount >= args.length) throw SYNTAX;
  const inputs = args.slice(1, 1 + keyCount).map((key) => ({ source: readSource(db, key), weight: 1 }));
  const request: Request = { inputs, merge: MERGES.sum, counts: false, withScores: false, limit: Infinity };
  for (const options = new Options(args, 1 + keyCount); options.remaining > 0; ) {
    const option = choiceArg(options.next(), allowed);
    if (option === "withscores") request.withScores = true;
    else if (option === "aggregate") setAggregate(request, options.next());
    else if (option === "limit") request.limit = limitArg(options.next());
    else if (options.remaining < keyCount) throw SYNTAX;
    else for (const input of inputs) input.weight = doubleArg(options.next(), BAD_WEIGHT);
  }
  const sources = inputs.map(({ source }) => source);
  reserveWork(db, Math.min(resultSizeMax(name, sources), request.limit));
  if (request.counts) for (const input of inputs) input.source = withScoresOfOne(input.source);
  return request;
}

const inOrder = (entries: ScoredMember[]) =>
  entries.sort((a, b) => a.score - b.score || (a.member < b.member ? -1 : 1));

/** The command that replies with a result, and the one that stores it. */
function operation(
  name: string,
  result: string,
  combine: (inputs: Input[], merge: Merge) => ScoredMember[],
  isWeighted: boolean,
): CommandSpec[] {
  const allowed: OptionName[] = isWeighted ? ["weights", "aggregate"] : [];
  const syntax = `numkeys key...${isWeighted ? " [WEIGHTS weight...] [AGGREGATE <SUM | MIN | MAX | COUNT>]" : ""}`;
  const storeName = `${name}store`;
  return [
    {
      name,
      summary: `Lists ${result}.`,
      syntax: `${syntax} [WITHSCORES]`,
      arity: -3,
      flags: ["readonly"],
      keys: [countedKeys(1, "RO access")],
      run({ db }, args) {
        const { inputs, merge, withScores } = parseRequest(db, name, args, [...allowed, "withscores"]);
        return entriesReply(inOrder(combine(inputs, merge)), withScores);
      },
    },
    {
      name: storeName,
      summary: `Stores ${result}.`,
      syntax: `destination ${syntax}`,
      arity: -4,
      flags: ["write", "denyoom"],
      keys: [keyAt(1, "OW update"), countedKeys(2, "RO access")],
      run(client, args) {
        const { inputs, merge, counts } = parseRequest(client.db, storeName, args.slice(1), allowed);
        const entries = combine(inputs, merge);
        const size = storeEntries(client.db, args[0], entries, storeName);
        // A replica older than Redis 8.8 does not know COUNT.
        if (counts) journalEntries(client, args[0], entries);
        return size;
      },
    },
  ];
}

export const sortedSetAlgebraCommands = defineCommands("sorted-set", [
  ...operation("zunion", "the members that any of several sorted sets has", union, true),
  ...operation("zinter", "the members that several sorted sets have in common", intersection, true),
  ...operation("zdiff", "the members of the first sorted set that none of the others has", difference, false),
  {
    name: "zintercard",
    summary: "Counts the members that several sorted sets have in common.",
    syntax: "numkeys key... [LIMIT limit]",
    arity: -3,
    flags: ["readonly"],
    keys: [countedKeys(1, "RO access")],
    run({ db }, args) {
      const { inputs, merge, limit } = parseRequest(db, "zintercard", args, ["limit"]);
      return intersection(inputs, merge, limit).length;
    },
  },
]);
