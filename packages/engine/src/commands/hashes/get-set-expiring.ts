import { err, SYNTAX, wrongArity } from "../../base/protocol/errors.js";
import { HashEditor } from "../../data/types/hash/editor.js";
import type { Client } from "../../lane/dispatch/client.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { EXPIRY_SYNTAX, EXPIRY_UNITS } from "../expiry-times.js";
import { expireFields, fieldExpiryArg, journalValues, persistFields, reserveExpiries } from "./expiry-changes.js";
import { type FieldsSyntax, fieldsAmongOptions } from "./fields.js";

const GETTING: FieldsSyntax = {
  width: 1,
  badCount: err("invalid number of fields"),
  cutShort: wrongArity("hgetex"),
  wordsMin: 1,
};
const SETTING: FieldsSyntax = { ...GETTING, width: 2, cutShort: wrongArity("hsetex") };

/** Reads the option that says what happens to the fields' expiry: a time, or `ownWord` (PERSIST or KEEPTTL). */
class ExpiryOption {
  atMs: number | undefined;
  hasOwnWord = false;

  constructor(
    private readonly client: Client,
    private readonly command: string,
    private readonly ownWord: "persist" | "keepttl",
  ) {}

  /** Returns false, and takes nothing, if the next argument is not such an option. */
  take(options: Options): boolean {
    const unit = EXPIRY_UNITS.find((word) => options.accept(word));
    if (unit === undefined && !options.accept(this.ownWord)) return false;
    if (this.atMs !== undefined || this.hasOwnWord) {
      throw err(`Only one of EX, PX, EXAT, PXAT or ${this.ownWord.toUpperCase()} arguments can be specified`);
    }
    if (unit === undefined) this.hasOwnWord = true;
    else if (options.remaining === 0) throw err("missing expire time");
    else this.atMs = fieldExpiryArg(this.client, options.next(), unit, this.command);
    return true;
  }
}

function getAndExpire(client: Client, args: string[]) {
  const hash = new HashEditor(client.db, args[0], args);
  const options = new Options(args, 1);
  const expiry = new ExpiryOption(client, "hgetex", "persist");
  const fields = fieldsAmongOptions(options, GETTING, () => expiry.take(options));
  const { atMs } = expiry;
  const values = fields.map((field) => hash.current?.get(field) ?? null);
  if (expiry.hasOwnWord) persistFields(client, hash, fields);
  if (atMs === undefined) return values;
  reserveExpiries(client, fields);
  const outcomes = expireFields(client, hash, fields, atMs);
  // If the time is in the past, a field that is named twice has been deleted by its second mention.
  return values.map((value, at) => (outcomes[at] < 0 ? null : value));
}

function parseSetting(client: Client, args: string[]) {
  const options = new Options(args, 1);
  const expiry = new ExpiryOption(client, "hsetex", "keepttl");
  let condition: "fnx" | "fxx" | undefined;
  // NX and XX come from Valkey, which lets either be repeated.
  let keyCondition: "nx" | "xx" | undefined;
  const pairs = fieldsAmongOptions(options, SETTING, () => {
    const keyWord = (["nx", "xx"] as const).find((name) => options.accept(name));
    if (keyWord !== undefined) {
      if ((keyCondition ?? keyWord) !== keyWord) throw SYNTAX;
      keyCondition = keyWord;
      return true;
    }
    const word = (["fnx", "fxx"] as const).find((name) => options.accept(name));
    if (word === undefined) return expiry.take(options);
    if (condition !== undefined) throw err("Only one of FXX or FNX arguments can be specified");
    condition = word;
    return true;
  });
  return { pairs, keyCondition, condition, atMs: expiry.atMs, keepsExpiries: expiry.hasOwnWord };
}

function setAndExpire(client: Client, args: string[]) {
  const { pairs, keyCondition, condition, atMs, keepsExpiries } = parseSetting(client, args);
  const fields = pairs.filter((_, at) => at % 2 === 0);
  const hash = new HashEditor(client.db, args[0], fields);
  if (keyCondition === (hash.current === undefined ? "xx" : "nx")) return 0;
  const exists = (field: string) => hash.current?.get(field) !== undefined;
  if ((condition === "fnx" && fields.some(exists)) || (condition === "fxx" && !fields.every(exists))) return 0;
  if (atMs !== undefined) reserveExpiries(client, fields);

  for (const [at, field] of fields.entries()) hash.set(field, pairs[2 * at + 1], keepsExpiries ? "keep" : undefined);
  hash.finish("hset");
  journalValues(client, hash, pairs);
  if (atMs !== undefined) expireFields(client, hash, fields, atMs);
  return 1;
}

export const expiringFieldCommands = defineCommands("hash", [
  {
    name: "hgetex",
    summary: "Reads fields of a hash, and sets or clears their expiry times.",
    syntax: `key [${EXPIRY_SYNTAX} | PERSIST] FIELDS numfields field...`,
    arity: -5,
    flags: ["write", "fast"],
    keys: oneKey("RW access update"),
    run: getAndExpire,
  },
  {
    name: "hsetex",
    summary: "Sets fields of a hash with their expiry times, perhaps depending on whether they or the key exist.",
    syntax: `key [NX | XX] [FNX | FXX] [${EXPIRY_SYNTAX} | KEEPTTL] FIELDS numfields <field value>...`,
    arity: -6,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW update"),
    run: setAndExpire,
  },
]);
