import { clip, err } from "../../base/protocol/errors.js";
import { keyword } from "../../base/text/bytes.js";
import { addInt64, type Int64, toInt64 } from "../../base/text/integers.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { int64Arg } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { EXPIRY_CONDITIONS, type ExpiryCondition } from "../expiry-conditions.js";
import { type ExpiryUnit, expireAt, invalidExpiry, persist, toExpiryMs } from "../expiry-times.js";

function parseConditions(options: string[]): ExpiryCondition[] {
  const conditions = options.map((option) => {
    const condition = EXPIRY_CONDITIONS.get(keyword(option));
    if (condition === undefined) throw err(`Unsupported option ${clip(option).replace(/[\r\n]+$/, "")}`);
    return condition;
  });
  const words = new Set(options.map(keyword));
  if (words.has("nx") && words.size > 1) throw err("NX and XX, GT or LT options at the same time are not compatible");
  if (words.has("gt") && words.has("lt")) throw err("GT and LT options at the same time are not compatible");
  return conditions;
}

const setExpiry = (name: string, unit: ExpiryUnit, placeholder: string, when: string): CommandSpec => ({
  name,
  summary: `Makes a key expire ${when}.`,
  syntax: `key ${placeholder} [NX | XX | GT | LT]`,
  arity: -3,
  flags: ["write", "fast"],
  keys: oneKey("RW update"),
  run(client, args) {
    const { db, lane } = client;
    const key = args[0];
    const conditions = args.length > 2 ? parseConditions(args.slice(2)) : undefined;
    const atMs = toExpiryMs(int64Arg(args[1]), unit, lane.nowMs);
    if (atMs === undefined) throw invalidExpiry(name);
    if (db.get(key) === undefined || conditions?.some((holds) => !holds(atMs, db.expiryOf(key)))) return 0;
    expireAt(client, key, atMs);
    return 1;
  },
});

function roundToSeconds(ms: Int64): Int64 {
  return toInt64((BigInt(ms) + 500n) / 1000n) as Int64;
}

const getExpiry = (name: string, unit: ExpiryUnit, what: string): CommandSpec => ({
  name,
  summary: `Gives ${what}.`,
  syntax: "key",
  arity: 2,
  flags: ["readonly", "fast"],
  keys: oneKey("RO access"),
  run({ db, lane }, [key]) {
    if (!db.has(key)) return -2;
    const atMs = db.expiryOf(key);
    if (atMs === undefined) return -1;
    const ms = unit === "ex" || unit === "px" ? (addInt64(atMs, -lane.nowMs) ?? 0) : atMs;
    return unit === "ex" || unit === "exat" ? roundToSeconds(ms) : ms;
  },
});

export const expiryCommands = defineCommands("generic", [
  setExpiry("expire", "ex", "seconds", "after some seconds"),
  setExpiry("pexpire", "px", "milliseconds", "after some milliseconds"),
  setExpiry("expireat", "exat", "unix-time-seconds", "at a Unix time in seconds"),
  setExpiry("pexpireat", "pxat", "unix-time-milliseconds", "at a Unix time in milliseconds"),
  getExpiry("ttl", "ex", "the seconds that a key has left"),
  getExpiry("pttl", "px", "the milliseconds that a key has left"),
  getExpiry("expiretime", "exat", "the Unix time in seconds at which a key expires"),
  getExpiry("pexpiretime", "pxat", "the Unix time in milliseconds at which a key expires"),
  {
    name: "persist",
    summary: "Lets a key live for ever.",
    syntax: "key",
    arity: 2,
    flags: ["write", "fast"],
    keys: oneKey("RW update"),
    run: (client, [key]) => (persist(client, key) ? 1 : 0),
  },
]);
