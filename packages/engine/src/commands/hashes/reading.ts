import { mapReply, pairsReply, type Reply } from "../../base/protocol/reply.js";
import type { Database } from "../../data/keyspace/database.js";
import { readHash } from "../../data/types/hash/editor.js";
import type { ReadonlyHash } from "../../data/types/hash/live-fields.js";
import type { Client } from "../../lane/dispatch/client.js";
import { reserveItems, reserveWork } from "../../lane/memory/costs.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { sampleCountArg, samplePositions, wantsSamplePairs } from "../sampling.js";
import { scanCollection } from "../scanning.js";

/** `drawLive` remembers its draws in a `Set`, which holds no more than this. */
const DRAWS_MAX = 2 ** 24;

const listCommand = (name: string, part: "fields" | "values" | "both", summary: string): CommandSpec => ({
  name,
  summary,
  syntax: "key",
  arity: 2,
  flags: ["readonly"],
  keys: oneKey("RO access"),
  run({ db }, [key]) {
    const hash = readHash(db, key);
    reserveItems(db, (hash?.size ?? 0) * (part === "both" ? 2 : 1));
    const items: string[] = [];
    for (let at = 0; hash !== undefined && at < hash.size; at++) {
      if (!hash.isLiveAt(at)) continue;
      if (part !== "values") items.push(hash.keyAt(at));
      if (part !== "fields") items.push(hash.valueAt(at));
    }
    return part === "both" ? mapReply(items) : items;
  },
});

const livePairAt = (hash: ReadonlyHash, at: number) => (hash.isLiveAt(at) ? [hash.keyAt(at), hash.valueAt(at)] : []);

function drawLive(db: Database, hash: ReadonlyHash, count: number): number[] {
  reserveWork(db, Math.abs(count));
  const positions: number[] = [];
  const taken = new Set<number>();
  while (positions.length < Math.abs(count)) {
    const position = db.shared.randomBelow(hash.size);
    if (taken.has(position) || !hash.isLiveAt(position)) continue;
    positions.push(position);
    if (count > 0) taken.add(position);
  }
  return positions;
}

function sampleLive(db: Database, hash: ReadonlyHash, count: number): number[] {
  const { size, liveCount } = hash;
  if (liveCount === size) return samplePositions(db, size, count);
  if (liveCount === 0) return [];
  // If few fields are wanted, drawing again after hitting an expired one is quicker than a pass over the hash.
  if (Math.abs(count) < Math.min(liveCount / 2, DRAWS_MAX)) return drawLive(db, hash, count);
  reserveWork(db, size);
  const live = Array.from({ length: size }, (_, at) => at).filter((at) => hash.isLiveAt(at));
  return samplePositions(db, liveCount, count).map((nth) => live[nth]);
}

function sampleFields({ db }: Client, args: string[]): Reply {
  const count = sampleCountArg(args[1]);
  const wantsValues = wantsSamplePairs(args, "withvalues");
  const hash = readHash(db, args[0]);
  if (hash === undefined) return [];
  const positions = sampleLive(db, hash, count);
  if (!wantsValues) return positions.map((at) => hash.keyAt(at));
  return pairsReply(positions.flatMap((at) => [hash.keyAt(at), hash.valueAt(at)]));
}

export const hashReadCommands = defineCommands("hash", [
  {
    name: "hget",
    summary: "Reads a field of a hash.",
    syntax: "key field",
    arity: 3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run: ({ db }, [key, field]) => readHash(db, key)?.get(field) ?? null,
  },
  {
    name: "hmget",
    summary: "Reads several fields of a hash.",
    syntax: "key field...",
    arity: -3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run({ db }, args) {
      const hash = readHash(db, args[0]);
      const values = new Array<string | null>(args.length - 1);
      for (let at = 0; at < values.length; at++) values[at] = hash?.get(args[at + 1]) ?? null;
      return values;
    },
  },
  listCommand("hgetall", "both", "Reads all the fields and values of a hash."),
  listCommand("hkeys", "fields", "Lists the fields of a hash."),
  listCommand("hvals", "values", "Lists the values of a hash."),
  {
    name: "hlen",
    summary: "Counts the fields of a hash.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run: ({ db }, [key]) => readHash(db, key)?.liveCount ?? 0,
  },
  {
    name: "hexists",
    summary: "Says whether a hash has a field.",
    syntax: "key field",
    arity: 3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run: ({ db }, [key, field]) => (readHash(db, key)?.get(field) === undefined ? 0 : 1),
  },
  {
    name: "hstrlen",
    summary: "Gives the length of a field's value.",
    syntax: "key field",
    arity: 3,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run: ({ db }, [key, field]) => readHash(db, key)?.get(field)?.length ?? 0,
  },
  {
    name: "hrandfield",
    summary: "Gives fields of a hash at random.",
    syntax: "key [count [WITHVALUES]]",
    arity: -2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run(client, args) {
      if (args.length > 1) return sampleFields(client, args);
      const hash = readHash(client.db, args[0]);
      if (hash === undefined || hash.liveCount === 0) return null;
      return hash.keyAt(sampleLive(client.db, hash, -1)[0]);
    },
  },
  {
    name: "hscan",
    summary: "Lists the fields and values of a hash a few at a time.",
    syntax: "key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
    arity: -3,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: ({ db }, args) => scanCollection(db, args, readHash, livePairAt, true),
  },
]);
