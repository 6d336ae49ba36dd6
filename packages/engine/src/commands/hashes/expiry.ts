import { err } from "../../base/protocol/errors.js";
import { HashEditor, readHash } from "../../data/types/hash/editor.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { Options } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { EXPIRY_CONDITIONS } from "../expiry-conditions.js";
import type { ExpiryUnit } from "../expiry-times.js";
import { expireFields, fieldExpiryArg, OUTCOME, persistFields, reserveExpiries } from "./expiry-changes.js";
import { type FieldsSyntax, fieldsAmongOptions, fieldsArg } from "./fields.js";

const FIELDS: FieldsSyntax = {
  width: 1,
  badCount: err("Parameter `numFields` should be greater than 0"),
  cutShort: err("FIELDS requires at least numfields and one field argument"),
  wordsMin: 2,
};

function parseFieldsAndCondition(args: readonly string[]) {
  const options = new Options(args, 2);
  const words = new Set<string>();
  const fields = fieldsAmongOptions(options, FIELDS, () => {
    const word = [...EXPIRY_CONDITIONS.keys()].find((name) => options.accept(name));
    if (word !== undefined) words.add(word);
    return word !== undefined;
  });
  if (words.size > 1) throw err("Multiple condition flags specified");
  return { fields, condition: EXPIRY_CONDITIONS.get([...words][0]) };
}

const setExpiry = (name: string, unit: ExpiryUnit, placeholder: string, when: string): CommandSpec => ({
  name,
  summary: `Makes fields of a hash expire ${when}.`,
  syntax: `key ${placeholder} [NX | XX | GT | LT] FIELDS numfields field...`,
  arity: -6,
  flags: ["write", "fast"],
  keys: oneKey("RW update"),
  run(client, args) {
    const hash = new HashEditor(client.db, args[0], args);
    const atMs = fieldExpiryArg(client, args[1], unit, name);
    const { fields, condition } = parseFieldsAndCondition(args);
    reserveExpiries(client, fields);
    return expireFields(client, hash, fields, atMs, condition && ((currentMs) => condition(atMs, currentMs)));
  },
});

const getExpiry = (name: string, unit: ExpiryUnit, what: string): CommandSpec => ({
  name,
  summary: `Gives ${what}.`,
  syntax: "key FIELDS numfields field...",
  arity: -5,
  flags: ["readonly", "fast"],
  keys: oneKey("RO access"),
  run({ db, lane }, args) {
    const hash = readHash(db, args[0]);
    return fieldsArg(args).map((field) => {
      if (hash?.get(field) === undefined) return OUTCOME.absent;
      const atMs = hash.expiryOf(field);
      if (atMs === undefined) return OUTCOME.persistent;
      const ms = unit === "ex" || unit === "px" ? atMs - lane.nowMs : atMs;
      // Unlike a key's, a field's time is rounded up.
      return unit === "ex" || unit === "exat" ? Math.ceil(ms / 1000) : ms;
    });
  },
});

export const fieldExpiryCommands = defineCommands("hash", [
  setExpiry("hexpire", "ex", "seconds", "after some seconds"),
  setExpiry("hpexpire", "px", "milliseconds", "after some milliseconds"),
  setExpiry("hexpireat", "exat", "unix-time-seconds", "at a Unix time in seconds"),
  setExpiry("hpexpireat", "pxat", "unix-time-milliseconds", "at a Unix time in milliseconds"),
  getExpiry("httl", "ex", "the seconds that fields of a hash have left"),
  getExpiry("hpttl", "px", "the milliseconds that fields of a hash have left"),
  getExpiry("hexpiretime", "exat", "the Unix times in seconds at which fields of a hash expire"),
  getExpiry("hpexpiretime", "pxat", "the Unix times in milliseconds at which fields of a hash expire"),
  {
    name: "hpersist",
    summary: "Lets fields of a hash live for ever.",
    syntax: "key FIELDS numfields field...",
    arity: -5,
    flags: ["write", "fast"],
    keys: oneKey("RW update"),
    run: (client, args) => persistFields(client, new HashEditor(client.db, args[0], args), fieldsArg(args)),
  },
]);
