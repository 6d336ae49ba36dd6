import { err, wrongArity } from "../../base/protocol/errors.js";
import { OK } from "../../base/protocol/reply.js";
import { HashEditor } from "../../data/types/hash/editor.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { int64Arg } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { decimalArg, decimalSum, integerSum } from "../increments.js";
import { journalValues } from "./expiry-changes.js";
import { fieldsArg } from "./fields.js";

const FIELD_NOT_INTEGER = err("hash value is not an integer");
const FIELD_NOT_FLOAT = err("hash value is not a float");

const setCommand = (name: "hset" | "hmset", summary: string): CommandSpec => ({
  name,
  summary,
  syntax: "key <field value>...",
  arity: -4,
  flags: ["write", "denyoom", "fast"],
  keys: oneKey("RW update"),
  run({ db }, args) {
    if (args.length % 2 === 0) throw wrongArity(name);
    const hash = new HashEditor(db, args[0], args);
    const added = hash.setAll(args, 1);
    hash.finish("hset");
    return name === "hset" ? added : OK;
  },
});

export const hashWriteCommands = defineCommands("hash", [
  setCommand("hset", "Sets fields of a hash, and counts the new ones."),
  setCommand("hmset", "Sets fields of a hash."),
  {
    name: "hsetnx",
    summary: "Sets a field of a hash unless it exists.",
    syntax: "key field value",
    arity: 4,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW insert"),
    run({ db }, [key, field, value]) {
      const hash = new HashEditor(db, key, [field]);
      if (hash.current?.get(field) !== undefined) return 0;
      hash.set(field, value);
      hash.finish("hset");
      return 1;
    },
  },
  {
    name: "hdel",
    summary: "Deletes fields of a hash.",
    syntax: "key field...",
    arity: -3,
    flags: ["write", "fast"],
    keys: oneKey("RW delete"),
    run({ db }, args) {
      const hash = new HashEditor(db, args[0], args);
      const deleted = args.slice(1).filter((field) => hash.delete(field));
      hash.finish("hdel");
      return deleted.length;
    },
  },
  {
    name: "hgetdel",
    summary: "Reads fields of a hash, and deletes them.",
    syntax: "key FIELDS numfields field...",
    arity: -5,
    flags: ["write", "fast"],
    keys: oneKey("RW access delete"),
    run(client, args) {
      const hash = new HashEditor(client.db, args[0], args);
      const deleted: string[] = [];
      const values = fieldsArg(args).map((field) => {
        const value = hash.current?.get(field) ?? null;
        if (hash.delete(field)) deleted.push(field);
        return value;
      });
      hash.finish("hdel");
      if (deleted.length > 0) client.journalAs("HDEL", [args[0], ...deleted]);
      return values;
    },
  },
  {
    name: "hincrby",
    summary: "Adds to an integer in a hash.",
    syntax: "key field increment",
    arity: 4,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW access update"),
    run({ db }, [key, field, text]) {
      const increment = int64Arg(text);
      const hash = new HashEditor(db, key, [field]);
      const sum = integerSum(int64Arg(hash.current?.get(field) ?? "0", FIELD_NOT_INTEGER), increment);
      hash.set(field, String(sum), "keep");
      hash.finish("hincrby");
      return sum;
    },
  },
  {
    name: "hincrbyfloat",
    summary: "Adds to a decimal number in a hash.",
    syntax: "key field amount",
    arity: 4,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW access update"),
    run(client, [key, field, text]) {
      const increment = decimalArg(text);
      if (increment === "infinite") throw err("value is NaN or Infinity");
      const hash = new HashEditor(client.db, key, [field]);
      const sum = decimalSum(decimalArg(hash.current?.get(field) ?? "0", FIELD_NOT_FLOAT), increment);
      hash.set(field, sum, "keep");
      hash.finish("hincrbyfloat");
      journalValues(client, hash, [field, sum]);
      return sum;
    },
  },
]);
