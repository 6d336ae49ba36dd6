// What a replica must know, beyond Redis 7.0, to apply a command of the stream. Redis skips a command that it lacks,
// with the rest of its transaction, and still acknowledges the offset. So such a command must never reach it.
import { RDB_TYPE, VALKEY_VERSION_MIN } from "@onelane/engine/border";
import { keyword } from "@onelane/engine/kit";

/** A set of `NEED`'s bits. */
export type Needs = number;

/**
 * A replica does not list its commands, but loading an RDB version proves that it has those of the matching release: 11
 * came with Redis 7.2, 12 with 7.4, 13 with 8.6 and 14 with 8.8. A command from between two counts as the later.
 */
export const NEED = {
  rdb11: 1 << 0,
  rdb12: 1 << 1,
  rdb13: 1 << 2,
  rdb14: 1 << 3,
  valkeyRdb: 1 << 4,
  /** Valkey 9 has these two, though it reads none of Redis's versions from 12 on. */
  fieldExpiry: 1 << 5,
  hsetex: 1 << 6,
  json: 1 << 7,
  onelane: 1 << 8,
  /** No full sync proves this, since Redis loads our files without their indexes. */
  search: 1 << 9,
} as const;

/**
 * A command with only these needs changes no key, so it may reach a replica that skips it. That does not hold inside a
 * transaction, where the replica would skip the other commands too.
 */
export const SKIPPABLE_NEEDS: Needs = NEED.search;

export const ALL_NEEDS: Needs = Object.values(NEED).reduce((all: Needs, need) => all | need, 0);

export const describeNeeds = (needs: Needs) =>
  Object.entries(NEED)
    .flatMap(([name, need]) => (needs & need ? [DESCRIPTIONS[name as keyof typeof NEED]] : []))
    .join(" and ");

const DESCRIPTIONS: Record<keyof typeof NEED, string> = {
  rdb11: "Redis 7.2",
  rdb12: "Redis 7.4",
  rdb13: "Redis 8.6",
  rdb14: "Redis 8.8",
  valkeyRdb: "Valkey 9",
  fieldExpiry: "expiring hash fields",
  hsetex: "HSETEX",
  json: "JSON",
  onelane: "Onelane's function flags",
  search: "search commands inside a transaction",
};

type Rule = Needs | ((args: readonly string[]) => Needs);

/** Stands for a long argument of a queued transaction, which has not been read and so could hold anything. */
const UNREAD = "";
const PAYLOAD_VERSION_FROM_END = 10;
const PAYLOAD_NEEDS: Record<number, Needs> = { 11: NEED.rdb11, 12: NEED.rdb12, 13: NEED.rdb13 };

/** A DUMP payload starts with its type, and ends with its version and a checksum. */
function payloadNeeds(payload = ""): Needs {
  if (payload === UNREAD) return NEED.rdb14 | NEED.json;
  const version = payload.charCodeAt(payload.length - PAYLOAD_VERSION_FROM_END);
  const ofType = payload.charCodeAt(0) === RDB_TYPE.module ? NEED.json : 0;
  if (version >= VALKEY_VERSION_MIN) return ofType | NEED.valkeyRdb;
  return ofType | (version >= 14 ? NEED.rdb14 : (PAYLOAD_NEEDS[version] ?? 0));
}

/** Searching the source for the flag may give a false match, but that only costs a full sync. */
const functionNeeds: Rule = (args) =>
  (keyword(args[0] ?? "") === "restore" ? payloadNeeds(args[1]) : 0) |
  (args.some((arg) => arg === UNREAD || /allow-key-locking/i.test(arg)) ? NEED.onelane : 0);

const NEWER_STREAM_OPTIONS = ["keepref", "delref", "acked", "idmp", "idmpauto"];
const PRECEDE_A_NUMBER = ["maxlen", "minid", "limit", "=", "~"];

/** XADD's options end at its ID, after which a field may be named like one. */
function streamOptionNeeds(args: readonly string[]): Needs {
  for (let at = 1, previous = ""; at < args.length; at++) {
    const word = keyword(args[at]);
    if (NEWER_STREAM_OPTIONS.includes(word)) return NEED.rdb13;
    if (word !== "nomkstream" && !PRECEDE_A_NUMBER.includes(word) && !PRECEDE_A_NUMBER.includes(previous)) break;
    previous = word;
  }
  return 0;
}

const COMPARISON = /^ifd?(?:eq|ne)$/i;
const setNeeds: Rule = (args) => (args.some((arg, at) => at > 1 && COMPARISON.test(arg)) ? NEED.rdb13 : 0);
const bitopNeeds: Rule = ([operation = ""]) => (/^(?:and|or|xor|not)$/i.test(operation) ? 0 : NEED.rdb13);
const aggregateNeeds: Rule = (args) =>
  args.some((arg, at) => at > 2 && keyword(arg) === "count" && keyword(args[at - 1]) === "aggregate") ? NEED.rdb14 : 0;

const all = (rule: Rule, names: string) => names.split(" ").map((name) => [name, rule] as const);

/** Our journal has few of these commands. The rest come from a Redis or Valkey primary, and are passed on. */
const RULES = new Map<string, Rule>([
  ...all(NEED.fieldExpiry, "HEXPIRE HPEXPIRE HEXPIREAT HPEXPIREAT HPERSIST"),
  ...all(NEED.hsetex, "HSETEX HGETEX HGETDEL"),
  ...all(NEED.rdb13, "XCFGSET XIDMPRECORD XDELEX XACKDEL DELEX MSETEX"),
  ...all(NEED.rdb14, "XNACK INCREX"),
  ...all(NEED.valkeyRdb, "DELIFEQ"),
  ...all((args) => payloadNeeds(args[2]), "RESTORE RESTORE-ASKING"),
  ...all(functionNeeds, "FUNCTION"),
  ...all(streamOptionNeeds, "XADD XTRIM"),
  ...all(setNeeds, "SET"),
  ...all(bitopNeeds, "BITOP"),
  ...all(aggregateNeeds, "ZUNIONSTORE ZINTERSTORE"),
]);

/** The name must be in capitals. */
export function needsOf(name: string, args: readonly string[]): Needs {
  const rule = RULES.get(name);
  if (rule !== undefined) return typeof rule === "number" ? rule : rule(args);
  if (name.startsWith("JSON.")) return NEED.json;
  return name.startsWith("FT.") ? NEED.search : 0;
}

/** Our journal follows each XTRIM ... ACKED with an XDEL of the same entries, so a replica may skip the XTRIM. */
export const needsOfEffect = (name: string, args: readonly string[]): Needs =>
  name === "XTRIM" ? 0 : needsOf(name, args);
