import type { Database } from "../../keyspace/database.js";
import type { Client } from "../../lane/client.js";
import { SYNTAX, wrongArity } from "../../protocol/errors.js";
import { OK } from "../../protocol/reply.js";
import { foundKeys, keyRange, oneKey } from "../../table/key-specs.js";
import { keyword } from "../../text/bytes.js";
import type { Int64 } from "../../text/integers.js";
import { isString, readString, storedString, textOf } from "../../types/string.js";
import { int64Arg, Options } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { type ExpiryUnit, expireAt, invalidExpiry, isExpiryUnit, persist, toExpiryMs } from "../expiry-times.js";

const EXPIRY_SYNTAX = "EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds";

interface SetOptions {
  condition?: "nx" | "xx";
  returnsPrevious?: boolean;
  lifetime?: ExpiryUnit | "keepttl" | "persist";
  amount?: string;
}

/** The options of SET and GETEX. Repeating one is allowed, and contradicting one is not. */
function parseOptions(options: Options, command: "set" | "getex"): SetOptions {
  const parsed: SetOptions = {};
  while (options.remaining > 0) {
    const word = options.keyword();
    const isLifetime = isExpiryUnit(word) || word === (command === "set" ? "keepttl" : "persist");
    if (isLifetime && (parsed.lifetime ?? word) === word) {
      parsed.lifetime = word;
      if (isExpiryUnit(word)) parsed.amount = options.next();
    } else if (command === "set" && (word === "nx" || word === "xx") && (parsed.condition ?? word) === word) {
      parsed.condition = word;
    } else if (command === "set" && word === "get") {
      parsed.returnsPrevious = true;
    } else {
      throw SYNTAX;
    }
  }
  return parsed;
}

function expiryOf({ lifetime, amount }: SetOptions, { lane }: Client, command: string): Int64 | undefined {
  if (lifetime === undefined || !isExpiryUnit(lifetime) || amount === undefined) return undefined;
  const value = int64Arg(amount);
  const atMs = value > 0 ? toExpiryMs(value, lifetime, lane.nowMs) : undefined;
  if (atMs === undefined) throw invalidExpiry(command);
  return atMs;
}

/** What a command that also writes the key has in common with GET. */
function getBeforeWrite(db: Database, key: string): string | null {
  db.countRead(key);
  return readString(db, key);
}

function store(db: Database, key: string, value: string, expiry?: "keep"): void {
  db.set(key, storedString(value), expiry);
  db.notify("string", "set", key);
}

function storeUntil(client: Client, key: string, value: string, atMs: Int64): void {
  const { db } = client;
  db.set(key, storedString(value), atMs);
  db.notify("string", "set", key);
  db.notify("generic", "expire", key);
  if (db.shared.journal.isRecording) client.journalAs("SET", [key, value, "PXAT", String(atMs)]);
}

function setWithOptions(client: Client, args: string[]) {
  const { db } = client;
  const [key, value] = args;
  const options = parseOptions(new Options(args, 2), "set");
  const atMs = expiryOf(options, client, "set");
  const previous = options.returnsPrevious ? getBeforeWrite(db, key) : null;
  if (options.condition !== undefined && (db.get(key) !== undefined) === (options.condition === "nx")) return previous;
  if (atMs === undefined) store(db, key, value, options.lifetime === "keepttl" ? "keep" : undefined);
  else storeUntil(client, key, value, atMs);
  return options.returnsPrevious ? previous : OK;
}

const setExpiring = (name: string, lifetime: ExpiryUnit, unit: string): CommandSpec => ({
  name,
  summary: `Sets a string that expires after some ${unit}.`,
  syntax: `key ${unit} value`,
  arity: 4,
  flags: ["write", "denyoom"],
  keys: oneKey("OW update"),
  run(client, [key, amount, value]) {
    storeUntil(client, key, value, expiryOf({ lifetime, amount }, client, name) as Int64);
    return OK;
  },
});

function storePairs(db: Database, args: string[]): void {
  for (let i = 0; i < args.length; i += 2) store(db, args[i], args[i + 1]);
}

export const getSetCommands = defineCommands("string", [
  {
    name: "get",
    summary: "Reads a string.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run: ({ db }, args) => readString(db, args[0]),
  },
  {
    name: "set",
    summary: "Stores a string in place of whatever the key held.",
    syntax: `key value [NX | XX] [GET] [${EXPIRY_SYNTAX} | KEEPTTL]`,
    arity: -3,
    flags: ["write", "denyoom"],
    keys: [
      foundKeys(
        "RW access update",
        (args) => [{ position: 1, use: args.slice(2).map(keyword).includes("get") ? "RW access update" : "OW update" }],
        1,
      ),
    ],
    run(client, args) {
      if (args.length > 2) return setWithOptions(client, args);
      store(client.db, args[0], args[1]);
      return OK;
    },
  },
  setExpiring("setex", "ex", "seconds"),
  setExpiring("psetex", "px", "milliseconds"),
  {
    name: "setnx",
    summary: "Stores a string unless the key exists.",
    syntax: "key value",
    arity: 3,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("OW insert"),
    run({ db }, [key, value]) {
      if (db.get(key) !== undefined) return 0;
      store(db, key, value);
      return 1;
    },
  },
  {
    name: "getset",
    summary: "Stores a string and returns the one before it.",
    syntax: "key value",
    arity: 3,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW access update"),
    run(client, [key, value]) {
      const previous = getBeforeWrite(client.db, key);
      store(client.db, key, value);
      client.journalAs("SET", [key, value]);
      return previous;
    },
  },
  {
    name: "getdel",
    summary: "Reads a string and deletes its key.",
    syntax: "key",
    arity: 2,
    flags: ["write", "fast"],
    keys: oneKey("RW access delete"),
    run({ db }, [key]) {
      const value = getBeforeWrite(db, key);
      if (db.delete(key)) db.notify("generic", "del", key);
      return value;
    },
  },
  {
    name: "getex",
    summary: "Reads a string and changes when it expires.",
    syntax: `key [${EXPIRY_SYNTAX} | PERSIST]`,
    arity: -2,
    flags: ["write", "fast"],
    keys: oneKey("RW access update"),
    run(client, args) {
      const [key] = args;
      const options = parseOptions(new Options(args, 1), "getex");
      const value = getBeforeWrite(client.db, key);
      if (value === null) return null;
      const atMs = expiryOf(options, client, "getex");
      if (atMs !== undefined) expireAt(client, key, atMs);
      else if (options.lifetime === "persist" && persist(client, key)) client.journalAs("PERSIST", [key]);
      return value;
    },
  },
  {
    name: "mget",
    summary: "Reads several strings.",
    syntax: "key...",
    arity: -2,
    flags: ["readonly", "fast"],
    keys: [keyRange(1, -1, "RO access")],
    run: ({ db }, keys) =>
      keys.map((key) => {
        const value = db.get(key);
        return value !== undefined && isString(value) ? textOf(db, value) : null;
      }),
  },
  {
    name: "mset",
    summary: "Stores several strings.",
    syntax: "<key value>...",
    arity: -3,
    flags: ["write", "denyoom"],
    keys: [keyRange(1, -1, "OW update", 2)],
    run({ db }, args) {
      if (args.length % 2 !== 0) throw wrongArity("mset");
      storePairs(db, args);
      return OK;
    },
  },
  {
    name: "msetnx",
    summary: "Stores several strings, or none if any of the keys exists.",
    syntax: "<key value>...",
    arity: -3,
    flags: ["write", "denyoom"],
    keys: [keyRange(1, -1, "OW insert", 2)],
    run({ db }, args) {
      if (args.length % 2 !== 0) throw wrongArity("msetnx");
      if (args.some((key, i) => i % 2 === 0 && db.has(key))) return 0;
      storePairs(db, args);
      return 1;
    },
  },
]);
