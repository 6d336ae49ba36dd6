import { err, wrongArity } from "../../base/protocol/errors.js";
import { LentBytes, OK } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { formatInteger, type Int64 } from "../../base/text/integers.js";
import type { Database } from "../../data/keyspace/database.js";
import {
  BUFFERED_BYTES_MAX,
  BUFFERED_BYTES_MIN,
  isString,
  type MutableString,
  textOf,
  viewBytes,
  viewString,
  writeString,
} from "../../data/types/string.js";
import type { Client } from "../../lane/dispatch/client.js";
import { countedKeys, foundKeys, type KeyUse, keyRange, oneKey } from "../../lane/table/key-specs.js";
import { Options, rangedArg } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { EXPIRY_SYNTAX, type ExpiryUnit, expireAt, expireOnArrival, expiryArg, persist } from "../expiry-times.js";
import { COMPARISON_SYNTAX, isComparison, passes } from "./comparisons.js";
import { expiryOf, parseSetOptions, type SetOptions } from "./set-options.js";

const BAD_KEY_COUNT = err("invalid numkeys value");
const KEY_COUNT_MAX = 2 ** 31 - 1;

/** A script or a transaction could write to the buffer before the reply is sent, so those get a copy. */
function stringReply(
  client: Client,
  value: string | MutableString | undefined,
  lentBytesMin = BUFFERED_BYTES_MIN,
): string | LentBytes | null {
  if (typeof value !== "object") return value ?? null;
  const mayLend = value.length >= lentBytesMin && client.connection.encodesAtOnce && !client.isInExec;
  return mayLend ? new LentBytes(viewBytes(value)) : textOf(client.db, value);
}

/** Reads the old value for a command that then writes the key. The command must not change that value in place. */
function getBeforeWrite(client: Client, key: string): string | LentBytes | null {
  client.db.countRead(key);
  // The write may reuse the buffer of a shorter value, which therefore cannot be lent.
  return stringReply(client, viewString(client.db, key), BUFFERED_BYTES_MAX);
}

function store(db: Database, key: string, value: string, expiry?: Int64 | "keep"): void {
  writeString(db, key, value, expiry);
  db.notify("string", "set", key);
}

function storeUntil(client: Client, key: string, value: string, atMs: Int64): void {
  const { db } = client;
  store(db, key, value, atMs);
  db.notify("generic", "expire", key);
  if (db.shared.journal.isRecording) client.journalAs("SET", [key, value, "PXAT", formatInteger(atMs)]);
}

function maySet(db: Database, key: string, { condition, comparison, operand = "" }: SetOptions): boolean {
  if (condition !== undefined && (db.get(key) !== undefined) === (condition === "nx")) return false;
  if (comparison === undefined) return true;
  db.countRead(key);
  return passes(viewString(db, key), comparison, operand);
}

function setWithOptions(client: Client, args: string[]) {
  const { db } = client;
  const [key, value] = args;
  const options = parseSetOptions(new Options(args, 2), "set");
  const atMs = expiryOf(options, client, "set");
  const previous = options.returnsPrevious ? getBeforeWrite(client, key) : null;
  if (!maySet(db, key, options)) return previous;
  if (atMs === undefined) {
    const keepsExpiry = options.lifetime === "keepttl";
    store(db, key, value, keepsExpiry ? "keep" : undefined);
    if (options.comparison !== undefined) client.journalAs("SET", keepsExpiry ? [key, value, "KEEPTTL"] : [key, value]);
  } else if (db.isPast(atMs)) {
    expireOnArrival(client, key);
  } else {
    storeUntil(client, key, value, atMs);
  }
  return options.returnsPrevious ? previous : OK;
}

function useOfSetKey(args: readonly string[]): KeyUse {
  const words = args.slice(2).map(keyword);
  if (words.includes("get")) return "RW access update";
  return words.some(isComparison) ? "RW update" : "OW update";
}

const setExpiring = (name: string, lifetime: ExpiryUnit, unit: string): CommandSpec => ({
  name,
  summary: `Sets a string that expires after some ${unit}.`,
  syntax: `key ${unit} value`,
  arity: 4,
  flags: ["write", "denyoom"],
  keys: oneKey("OW update"),
  run(client, [key, amount, value]) {
    storeUntil(client, key, value, expiryArg(amount, lifetime, client.lane.nowMs, name));
    return OK;
  },
});

const setSeveral = (name: "mset" | "msetnx", use: KeyUse, summary: string): CommandSpec => ({
  name,
  summary,
  syntax: "<key value>...",
  arity: -3,
  flags: ["write", "denyoom"],
  keys: [keyRange(1, -1, use, 2)],
  run({ db }, args) {
    if (args.length % 2 !== 0) throw wrongArity(name);
    if (name === "msetnx" && args.some((key, i) => i % 2 === 0 && db.has(key))) return 0;
    for (let i = 0; i < args.length; i += 2) store(db, args[i], args[i + 1]);
    return name === "mset" ? OK : 1;
  },
});

function setSeveralWithOptions(client: Client, args: string[]): number {
  const { db } = client;
  const end = 1 + 2 * rangedArg(args[0], 1, KEY_COUNT_MAX, BAD_KEY_COUNT);
  if (end > args.length) throw err("wrong number of key-value pairs");
  const options = parseSetOptions(new Options(args, end), "msetex");
  const atMs = expiryOf(options, client, "msetex");
  for (let i = 1; i < end; i += 2) if (!maySet(db, args[i], options)) return 0;
  const keepsExpiry = options.lifetime === "keepttl";
  const journalledOptions = atMs !== undefined ? ["PXAT", String(atMs)] : keepsExpiry ? ["KEEPTTL"] : [];
  for (let i = 1; i < end; i += 2) {
    writeString(db, args[i], args[i + 1], keepsExpiry ? "keep" : atMs);
    // Redis 8.8 sends these two notifications in the opposite order for SET.
    if (atMs !== undefined) db.notify("generic", "expire", args[i]);
    db.notify("string", "set", args[i]);
    client.journalAs("SET", [args[i], args[i + 1], ...journalledOptions]);
  }
  return 1;
}

export const getSetCommands = defineCommands("string", [
  {
    name: "get",
    summary: "Reads a string.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run: (client, args) => stringReply(client, viewString(client.db, args[0])),
  },
  {
    name: "set",
    summary: "Stores a string in place of whatever the key held.",
    syntax: `key value [NX | XX | ${COMPARISON_SYNTAX}] [GET] [${EXPIRY_SYNTAX} | KEEPTTL]`,
    arity: -3,
    flags: ["write", "denyoom"],
    keys: [foundKeys("RW access update", (args) => [{ position: 1, use: useOfSetKey(args) }], 1)],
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
      const previous = getBeforeWrite(client, key);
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
    run(client, [key]) {
      const { db } = client;
      const value = getBeforeWrite(client, key);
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
      const options = parseSetOptions(new Options(args, 1), "getex");
      const value = getBeforeWrite(client, key);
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
    run: (client, keys) =>
      keys.map((key) => {
        const value = client.db.get(key);
        return value !== undefined && isString(value) ? stringReply(client, value) : null;
      }),
  },
  setSeveral("mset", "OW update", "Stores several strings."),
  setSeveral("msetnx", "OW insert", "Stores several strings, or none if any of the keys exists."),
  {
    name: "msetex",
    summary: "Stores several strings with one expiry time, or none if any of the keys fails the condition.",
    syntax: `numkeys <key value>... [NX | XX] [${EXPIRY_SYNTAX} | KEEPTTL]`,
    arity: -4,
    flags: ["write", "denyoom"],
    keys: [countedKeys(1, "OW update", 2)],
    run: setSeveralWithOptions,
  },
]);
