import { err, NO_SUCH_KEY, SYNTAX } from "../../base/protocol/errors.js";
import { OK } from "../../base/protocol/reply.js";
import { ABSENT } from "../../base/structures/dict.js";
import { dataTypeOf } from "../../data/catalog/all.js";
import type { Database } from "../../data/keyspace/database.js";
import { bytesOf } from "../../data/keyspace/value.js";
import { forbidInCluster } from "../../lane/cluster/rules.js";
import { keyAt, oneKey } from "../../lane/table/key-specs.js";
import { databaseAt, databaseIndexArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";

const SAME_OBJECT = err("source and destination objects are the same");

/** False if nothing moved: the names are the same, or the new one is taken and may not be replaced. */
function rename(db: Database, from: string, to: string, mayReplace: boolean): boolean {
  const value = db.get(from);
  if (value === undefined) throw NO_SUCH_KEY;
  if (from === to || (!mayReplace && db.has(to))) return false;
  const expiry = db.expiryOf(from);
  const previous = db.typeBeforeOverwrite(to);
  db.delete(to);
  db.delete(from);
  db.set(to, value, expiry);
  db.notify("generic", "rename_from", from);
  db.notify("generic", "rename_to", to);
  db.notifyOverwrite(to, previous, value);
  return true;
}

export const movingCommands = defineCommands("generic", [
  {
    name: "rename",
    summary: "Renames a key, replacing any key of the new name.",
    syntax: "key newkey",
    arity: 3,
    flags: ["write"],
    keys: [keyAt(1, "RW access delete"), keyAt(2, "OW update")],
    run({ db }, [from, to]) {
      rename(db, from, to, true);
      return OK;
    },
  },
  {
    name: "renamenx",
    summary: "Renames a key unless the new name is taken.",
    syntax: "key newkey",
    arity: 3,
    flags: ["write", "fast"],
    keys: [keyAt(1, "RW access delete"), keyAt(2, "OW insert")],
    run: ({ db }, [from, to]) => (rename(db, from, to, false) ? 1 : 0),
  },
  {
    name: "move",
    summary: "Moves a key to another database, unless it exists there.",
    syntax: "key db",
    arity: 3,
    flags: ["write", "fast"],
    keys: oneKey("RW access update"),
    run(client, [key, index]) {
      forbidInCluster(client.lane, "MOVE");
      const { db } = client;
      const target = databaseAt(client, databaseIndexArg(index));
      if (target === db) throw SAME_OBJECT;
      const value = db.get(key);
      if (value === undefined || target.has(key)) return 0;
      const expiry = db.expiryOf(key);
      db.delete(key);
      target.set(key, value, expiry);
      db.notify("generic", "move_from", key);
      target.notify("generic", "move_to", key);
      return 1;
    },
  },
  {
    name: "copy",
    summary: "Copies a key's value and expiry time to another key.",
    syntax: "source destination [DB db] [REPLACE]",
    arity: -3,
    flags: ["write", "denyoom"],
    keys: [keyAt(1, "RO access"), keyAt(2, "OW update")],
    run(client, args) {
      const { db } = client;
      const [from, to] = args;
      const options = new Options(args, 2);
      let target = db;
      let mayReplace = false;
      while (options.remaining > 0) {
        if (options.accept("replace")) mayReplace = true;
        else if (options.accept("db")) target = databaseAt(client, databaseIndexArg(options.next()));
        else throw SYNTAX;
      }
      if (target === db && from === to) throw SAME_OBJECT;
      const value = db.get(from);
      if (value === undefined || (!mayReplace && target.locate(to) !== ABSENT)) return 0;
      client.lane.memory.reserveData(bytesOf(value));
      const previous = target.typeBeforeOverwrite(to);
      target.delete(to);
      target.set(to, dataTypeOf(value).copy(value), db.expiryOf(from));
      target.notify("generic", "copy_to", to);
      target.notifyOverwrite(to, previous, value);
      return 1;
    },
  },
]);
