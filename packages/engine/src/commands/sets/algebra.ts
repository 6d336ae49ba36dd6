import { err } from "../../base/protocol/errors.js";
import { setReply } from "../../base/protocol/reply.js";
import type { Database } from "../../data/keyspace/database.js";
import { MemberSet, membersOf, type ReadonlyMemberSet, readSet } from "../../data/types/set.js";
import { leastSize, reserveWork, totalSize } from "../../lane/memory/costs.js";
import { countedKeys, keyAt, keyRange } from "../../lane/table/key-specs.js";
import { Options } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { keyCountArg, limitArg } from "../multi-pop.js";
import { storeResult } from "../storing.js";

const EMPTY: ReadonlyMemberSet = new MemberSet();

/** `workOf` bounds the number of members that the operation handles. */
function readSets(db: Database, keys: string[], workOf = totalSize): ReadonlyMemberSet[] {
  const sets = keys.map((key) => readSet(db, key) ?? EMPTY);
  reserveWork(db, workOf([...new Set(sets)]));
  return sets;
}

function setOf(distinctMembers: readonly string[]): MemberSet {
  const set = new MemberSet();
  for (const member of distinctMembers) set.append(member);
  return set;
}

function intersection(sets: ReadonlyMemberSet[], limit = Infinity): string[] {
  const [smallest, ...others] = [...new Set(sets)].sort((a, b) => a.size - b.size);
  const members: string[] = [];
  for (let at = 0; at < smallest.size && members.length < limit; at++) {
    const member = smallest.keyAt(at);
    if (others.every((set) => set.has(member))) members.push(member);
  }
  return members;
}

function union(sets: ReadonlyMemberSet[]): MemberSet {
  const result = new MemberSet();
  for (const set of new Set(sets)) {
    for (let at = 0; at < set.size; at++) {
      const member = set.keyAt(at);
      if (!result.has(member)) result.append(member);
    }
  }
  return result;
}

/** The sets that are smaller than the first are merged into one, so that the cost is linear in the total size. */
function difference([first, ...others]: ReadonlyMemberSet[]): MemberSet {
  const excluded = [...new Set(others)].filter((set) => set.size >= first.size);
  const smaller = others.filter((set) => set.size < first.size);
  excluded.push(smaller.length === 1 ? smaller[0] : union(smaller));
  return setOf(membersOf(first).filter((member) => !excluded.some((set) => set.has(member))));
}

const differenceWork = (sets: readonly { readonly size: number }[]) =>
  totalSize(sets.filter(({ size }) => size <= sets[0].size));

const listCommand = (name: string, which: string, list: (db: Database, keys: string[]) => string[]): CommandSpec => ({
  name,
  summary: `Lists the members ${which}.`,
  syntax: "key...",
  arity: -2,
  flags: ["readonly"],
  keys: [keyRange(1, -1, "RO access")],
  run: ({ db }, keys) => setReply(list(db, keys)),
});

const storeCommand = (name: string, which: string, make: (db: Database, keys: string[]) => MemberSet): CommandSpec => ({
  name,
  summary: `Stores the members ${which}.`,
  syntax: "destination key...",
  arity: -3,
  flags: ["write", "denyoom"],
  keys: [keyAt(1, "OW update"), keyRange(2, -1, "RO access")],
  run({ db }, [key, ...keys]) {
    const set = make(db, keys);
    storeResult(db, key, set, name);
    return set.size;
  },
});

const IN_ALL = "that several sets have in common";
const IN_ANY = "that any of several sets has";
const IN_FIRST = "of the first set that none of the others has";

export const setAlgebraCommands = defineCommands("set", [
  listCommand("sinter", IN_ALL, (db, keys) => intersection(readSets(db, keys, leastSize))),
  listCommand("sunion", IN_ANY, (db, keys) => membersOf(union(readSets(db, keys)))),
  listCommand("sdiff", IN_FIRST, (db, keys) => membersOf(difference(readSets(db, keys, differenceWork)))),
  storeCommand("sinterstore", IN_ALL, (db, keys) => setOf(intersection(readSets(db, keys, leastSize)))),
  storeCommand("sunionstore", IN_ANY, (db, keys) => union(readSets(db, keys))),
  storeCommand("sdiffstore", IN_FIRST, (db, keys) => difference(readSets(db, keys, differenceWork))),
  {
    name: "sintercard",
    summary: "Counts the members that several sets have in common.",
    syntax: "numkeys key... [LIMIT limit]",
    arity: -3,
    flags: ["readonly"],
    keys: [countedKeys(1, "RO access")],
    run({ db }, args) {
      const keysEnd = 1 + keyCountArg(args[0]);
      if (keysEnd > args.length) throw err("Number of keys can't be greater than number of args");
      const options = new Options(args, keysEnd);
      let limit = Infinity;
      while (options.accept("limit")) limit = limitArg(options.next());
      options.end();
      const sets = readSets(db, args.slice(1, keysEnd), (all) => Math.min(leastSize(all), limit));
      return intersection(sets, limit).length;
    },
  },
]);
