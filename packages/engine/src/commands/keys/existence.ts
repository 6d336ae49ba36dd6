import { Status } from "../../base/protocol/reply.js";
import { ABSENT } from "../../base/structures/dict.js";
import { isKeyword } from "../../base/text/bytes.js";
import { matchesGlob } from "../../base/text/glob.js";
import type { Database } from "../../data/keyspace/database.js";
import { typeOf } from "../../data/keyspace/value.js";
import { reserveItems } from "../../lane/memory/costs.js";
import { keyRange, oneKey } from "../../lane/table/key-specs.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { cursorArg, scanOptions, scanRows } from "../scanning.js";

/** Where expired keys are only hidden, all keys may be expired. After this many tries, Redis returns one anyway. */
const RANDOM_KEY_TRIES = 100;

function countWhere(keys: string[], holds: (key: string) => boolean): number {
  let count = 0;
  for (const key of keys) {
    if (holds(key)) count++;
  }
  return count;
}

const deleteKeys = (name: string, flags: CommandSpec["flags"]): CommandSpec => ({
  name,
  summary: "Deletes keys.",
  syntax: "key...",
  arity: -2,
  flags,
  keys: [keyRange(1, -1, "RM delete")],
  run: ({ db }, keys) =>
    countWhere(keys, (key) => {
      const existed = db.delete(key);
      if (existed) db.notify("generic", "del", key);
      return existed;
    }),
});

function randomKey(db: Database): string | null {
  for (let tries = 0; db.table.size > 0; tries++) {
    const key = db.table.keyAt(db.shared.randomBelow(db.table.size));
    if (db.locate(key) !== ABSENT || (db.shared.expiryMode === "hide" && tries >= RANDOM_KEY_TRIES)) return key;
  }
  return null;
}

export const existenceCommands = defineCommands("generic", [
  deleteKeys("del", ["write"]),
  deleteKeys("unlink", ["write", "fast"]),
  {
    name: "exists",
    summary: "Counts how many of the keys exist.",
    syntax: "key...",
    arity: -2,
    flags: ["readonly", "fast"],
    keys: [keyRange(1, -1, "RO")],
    run: ({ db }, keys) => countWhere(keys, (key) => db.has(key)),
  },
  {
    name: "touch",
    summary: "Marks keys as just used, and counts those that exist.",
    syntax: "key...",
    arity: -2,
    flags: ["readonly", "fast"],
    keys: [keyRange(1, -1, "RO")],
    run({ db }, keys) {
      const { touchesKeys } = db.shared;
      db.shared.touchesKeys = true; // TOUCH works even under CLIENT NO-TOUCH.
      const count = countWhere(keys, (key) => db.get(key) !== undefined);
      db.shared.touchesKeys = touchesKeys;
      return count;
    },
  },
  {
    name: "type",
    summary: "Names the type of a key's value.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run({ db }, [key]) {
      const value = db.peek(key);
      return new Status(value === undefined ? "none" : typeOf(value));
    },
  },
  {
    name: "randomkey",
    summary: "Gives a key at random.",
    arity: 1,
    flags: ["readonly"],
    run: ({ db }) => randomKey(db),
  },
  {
    name: "keys",
    summary: "Lists all the keys that match a pattern.",
    syntax: "pattern",
    arity: 2,
    flags: ["readonly"],
    categories: ["keyspace", "dangerous"],
    run({ db }, [pattern]) {
      const keys: string[] = [];
      for (let row = 0; row < db.table.size; row++) {
        const key = db.table.keyAt(row);
        if (!matchesGlob(pattern, key) || db.hasExpiredAt(row)) continue;
        reserveItems(db, 1);
        keys.push(key);
      }
      return keys;
    },
  },
  {
    name: "scan",
    summary: "Lists keys a few at a time. With Upstash's WITHTYPE, each is followed by its type.",
    syntax: "cursor [MATCH pattern] [COUNT count] [TYPE type] [WITHTYPE]",
    arity: -2,
    flags: ["readonly"],
    run({ db }, args) {
      const { table } = db;
      const cursor = cursorArg(args[0]);
      const { count, type, hasTypes, matches } = scanOptions(args, 1, true);
      const keys: string[] = [];
      reserveItems(db, (hasTypes ? 2 : 1) * Math.min(count, table.size));
      const next = scanRows(table, cursor, count, (row) => {
        const key = table.keyAt(row);
        if (matches(key) && (type === undefined || isKeyword(typeOf(table.valueAt(row)), type))) keys.push(key);
      });
      // Expired keys are removed only after the scan, since removing a key moves rows.
      const live = keys.filter((key) => db.locate(key) !== ABSENT);
      return [next, hasTypes ? live.flatMap((key) => [key, typeOf(table.valueAt(table.find(key)))]) : live];
    },
  },
]);
