import { err } from "../../base/protocol/errors.js";
import type { Reply } from "../../base/protocol/reply.js";
import { dataTypeOf } from "../../data/catalog/all.js";
import type { Database } from "../../data/keyspace/database.js";
import type { Value } from "../../data/keyspace/value.js";
import { keyAt } from "../../lane/table/key-specs.js";
import { type CommandSpec, defineCommands } from "../define.js";

const untracked = (cause: string) =>
  err(
    `An LFU maxmemory policy is ${cause} not tracked. Please note that when switching between policies at runtime ` +
      "LRU and LFU data will take some time to adjust.",
  );

export const encodingOf = (value: Value): string => dataTypeOf(value).encoding(value);

function inspection(name: string, summary: string, inspect: (db: Database, row: number) => Reply): CommandSpec {
  return {
    name: `object|${name}`,
    summary,
    syntax: "key",
    arity: 3,
    flags: ["readonly"],
    keys: [keyAt(2, "RO")],
    run: ({ db }, [key]) => (db.has(key) ? inspect(db, db.locate(key)) : null),
  };
}

export const objectCommands = defineCommands("generic", [
  inspection("encoding", "Names the Redis encoding nearest to how a value is held.", ({ table }, row) =>
    encodingOf(table.valueAt(row)),
  ),
  inspection("refcount", "Counts the keys that hold a value, which is always one.", () => 1),
  inspection("idletime", "Tells the seconds since a key was last used.", ({ table, shared: { access } }, row) => {
    if (access.countsFrequency) throw untracked("selected, idle time");
    return Math.floor(access.idleMs(table.accessAt(row)) / 1000);
  }),
  inspection("freq", "Tells how often a key is used, on a logarithmic scale.", ({ table, shared: { access } }, row) => {
    if (!access.countsFrequency) throw untracked("not selected, access frequency");
    return access.frequency(table.accessAt(row));
  }),
]);
