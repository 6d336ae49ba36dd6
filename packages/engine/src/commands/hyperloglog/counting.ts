import { OK } from "../../base/protocol/reply.js";
import { INT64_MAX, type Int64, toInt64 } from "../../base/text/integers.js";
import { encodeDense } from "../../data/hyperloglog/dense.js";
import { COUNT_AT, cachedCount, encodeCount, isDense } from "../../data/hyperloglog/header.js";
import { estimate, type Observation, observe, REGISTER_COUNT } from "../../data/hyperloglog/registers.js";
import { addToDense, addToSparse, readSketch, registersOf, storeSketch } from "../../data/hyperloglog/sketch.js";
import { EMPTY_SKETCH } from "../../data/hyperloglog/sparse.js";
import type { Database } from "../../data/keyspace/database.js";
import { StringEditor } from "../../data/types/string.js";
import { writeRefusal } from "../../lane/dispatch/admission.js";
import type { Client } from "../../lane/dispatch/client.js";
import { keyAt, keyRange, oneKey } from "../../lane/table/key-specs.js";
import { defineCommands } from "../define.js";

const sparseBytesMax = ({ lane }: Client) => lane.settings.values["hll-sparse-max-bytes"];

/** A sketch that a client has written by hand can give any estimate, even an infinite one, so the count is capped. */
const countOf = (registers: Uint8Array): Int64 => toInt64(BigInt(Math.min(estimate(registers), 2 ** 63))) ?? INT64_MAX;

function unionOf(db: Database, keys: string[]): { registers: Uint8Array; hasDense: boolean } {
  const registers = new Uint8Array(REGISTER_COUNT);
  let hasDense = false;
  for (const key of new Set(keys)) {
    const sketch = readSketch(db, key) ?? EMPTY_SKETCH;
    hasDense ||= isDense(sketch);
    registersOf(sketch, registers);
  }
  return { registers, hasDense };
}

function observationsOf(registers: Uint8Array): Observation[] {
  const observations: Observation[] = [];
  for (let index = 0; index < REGISTER_COUNT; index++) {
    if (registers[index] > 0) observations.push({ index, rank: registers[index] });
  }
  return observations;
}

/** Caches the count in the sketch's header. GET can see that change, so it is journalled. */
function countAndRemember(client: Client, key: string): Int64 {
  const sketch = readSketch(client.db, key) ?? EMPTY_SKETCH;
  const cached = cachedCount(sketch);
  if (cached !== undefined) return cached;
  const count = countOf(registersOf(sketch));
  if (client.role === "replay" || writeRefusal(client.lane) === undefined) {
    client.db.shared.countsLookups = false; // The key has been counted as a hit already.
    new StringEditor(client.db, key).write(COUNT_AT, encodeCount(count));
    client.journalAs("PFCOUNT", [key]);
  }
  return count;
}

export const hyperLogLogCommands = defineCommands("hyperloglog", [
  {
    name: "pfadd",
    summary: "Adds elements to a HyperLogLog, and says whether it changed.",
    syntax: "key [element]...",
    arity: -2,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW insert"),
    run(client, args) {
      const [key] = args;
      const sketch = readSketch(client.db, key);
      const observations = args.slice(1).map(observe);
      if (sketch !== undefined && isDense(sketch)) return addToDense(client.db, key, observations) ? 1 : 0;
      const before = sketch?.slice();
      const after = addToSparse(before ?? EMPTY_SKETCH, observations, sparseBytesMax(client));
      if (after === before) return 0;
      storeSketch(client.db, key, after);
      return 1;
    },
  },
  {
    name: "pfcount",
    summary: "Estimates how many distinct elements were added to one or more HyperLogLogs.",
    syntax: "key...",
    arity: -2,
    flags: ["readonly", "may_replicate"],
    keys: [keyRange(1, -1, "RW access")],
    run: (client, keys) =>
      keys.length === 1 ? countAndRemember(client, keys[0]) : countOf(unionOf(client.db, keys).registers),
  },
  {
    name: "pfmerge",
    summary: "Adds the elements of other HyperLogLogs to one.",
    syntax: "destination [source]...",
    arity: -2,
    flags: ["write", "denyoom"],
    keys: [keyAt(1, "RW access insert"), keyRange(2, -1, "RO access")],
    run(client, keys) {
      const { registers, hasDense } = unionOf(client.db, keys);
      client.db.shared.countsLookups = false; // The destination has been counted among the sources.
      const before = readSketch(client.db, keys[0]) ?? EMPTY_SKETCH;
      const after = hasDense
        ? encodeDense(before, registers)
        : addToSparse(before.slice(), observationsOf(registers), sparseBytesMax(client));
      storeSketch(client.db, keys[0], after);
      return OK;
    },
  },
]);
