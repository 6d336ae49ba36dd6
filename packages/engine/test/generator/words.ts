import fc from "fast-check";
import { PORTABLE_VERSION } from "../../src/data/codec/format.js";
import { dumpValue } from "../../src/data/rdb/payload.js";
import { newSession } from "../support/harness.js";
import { between, count, edgy, mostly, openOrClosed, pick } from "./arbitraries.js";
import { JSON_WORDS } from "./families/json.js";
import { SEARCH_WORDS } from "./families/search.js";
import { STREAM_WORDS } from "./families/streams.js";
import { STRING_WORDS } from "./families/strings.js";

// The values that stand in for the placeholders of a command's syntax. There are few, so that commands collide.

/** The keys that each group's commands mostly use. */
const HOME_KEYS = {
  string: ["s1", "s2"],
  bitmap: ["b1", "b2", "s1"],
  hyperloglog: ["p1", "p2"],
  hash: ["h1", "h2"],
  list: ["l1", "l2"],
  set: ["e1", "e2", "e3"],
  "sorted-set": ["z1", "z2", "z3"],
  geo: ["g1", "g2"],
  stream: ["x1", "x2"],
  json: ["j1", "j2"],
  search: ["h1", "j1"],
};
export const GROUPS = Object.keys(HOME_KEYS);
export const DATABASES = [0, 1, 2];

const anyKey = pick(...new Set(Object.values(HOME_KEYS).flat()), "", "k\xff\r\n");
const keyOf = (group) => (group in HOME_KEYS ? mostly(8, pick(...HOME_KEYS[group]), anyKey) : anyKey);

const index = edgy(mostly(5, between(-5, 5), between(-600, 600)));
const integer = edgy(between(-9, 300));
const fraction = mostly(3, between(-3, 6), pick(0.5, -2.25, 0.125, "1e3", "inf", "-inf"));
const score = mostly(5, fraction, pick(0.1, "1e-7", "1.5e300", "123456789.987654321", "0x10", "+inf", 2n ** 62n));
const member = mostly(
  3,
  pick("a", "b", "c", "d", 1, 2, 3),
  fc.oneof(
    between(-5, 520),
    between(0, 520).map((n) => `m${n}`),
    pick("", "\xfe\r\n", "long".repeat(20), 2n ** 63n - 1n),
  ),
);
const value = fc.oneof(member, integer, pick("10.5", "hello world", "\x00\xff\x0f"));

const scoreBound = (end) => mostly(3, openOrClosed(mostly(6, fraction, between(0, 130)), ""), pick(end));
const memberBound = (end) => mostly(3, openOrClosed(member, "["), pick(end));
const degrees = (limit, home) =>
  fc.oneof(
    { weight: 6, arbitrary: fc.integer({ min: -2e4, max: 2e4 }).map((offset) => String(home + offset / 1e4)) },
    { weight: 3, arbitrary: fc.integer({ min: -1e4, max: 1e4 }).map((part) => String((limit * part) / 1e4)) },
    { weight: 1, arbitrary: pick(0, limit, -limit, limit + 1) },
  );
const distance = pick(0, 1, 50, 120.5, 300, 4000, 20_000, 300_000, 1e8);

function payloads() {
  const { send, client } = newSession();
  const writes = ["SET k 7", "RPUSH k a 1", "SADD k 1 2", "HSET k a 1", "ZADD k 1.5 a 2 b", "XADD k 3-1 a 1"];
  return writes.map((write) => {
    send("DEL k");
    send(write);
    return dumpValue(client.db.get("k"), PORTABLE_VERSION);
  });
}

/** Blocking commands soon give up, so that a sequence can run on one connection. */
const briefly = (word) => mostly(10, pick(word), pick(-1, "soon"));

/** By placeholder. A name may follow a group, a command or the token before it, and the narrowest match wins. */
const WORDS = {
  db: mostly(10, pick(...DATABASES), pick(-1, 16)),
  value,
  member,
  element: member,
  pivot: member,
  field: member,
  count,
  limit: count,
  length: count,
  rank: index,
  index,
  start: index,
  stop: index,
  end: index,
  offset: count,
  integer,
  increment: integer,
  decrement: integer,
  amount: fraction,
  cursor: pick(0, 0, 0, 7),
  pattern: pick("*", "?1", "[a-l]*", "m1*", "[^s]?", "\\a"),
  type: pick("string", "list", "ZSET", "stream"),
  timeout: briefly(0.001),
  "BLOCK milliseconds": briefly(1),
  seconds: edgy(pick(1, 1, 5000, 90_000)),
  milliseconds: edgy(pick(5, 40, 7_000_000, 80_000_000)),
  "unix-time-seconds": edgy(pick(1, 4e9, 5e9)),
  "unix-time-milliseconds": edgy(pick(1, 4e12, 4e12 + 1)),
  ttl: mostly(3, pick(0), pick(40, 7_000_000, -1)),
  payload: pick(...payloads()),
  frequency: pick(0, 200, 256),
  "BY pattern": pick("s*", "h*->a", "nosort"),
  "GET pattern": pick("#", "s*", "h*->b", "l*"),

  bit: pick(0, 1),
  encoding: pick("u1", "u4", "i5", "u8", "i16", "i32", "u53", "u63", "i64", "u64"),
  "setrange offset": edgy(mostly(4, between(0, 12), between(0, 3000))),
  "bitmap offset": edgy(mostly(4, between(0, 70), pick("#0", "#3", 9000))),

  score,
  weight: fraction,
  min: scoreBound("-inf"),
  max: scoreBound("+inf"),
  "lex-min": memberBound("-"),
  "lex-max": memberBound("+"),
  longitude: degrees(180, 13),
  latitude: degrees(85.05112878, 38),
  radius: distance,
  width: distance,
  height: distance,

  ...JSON_WORDS,
  ...SEARCH_WORDS,
  ...STREAM_WORDS,
  ...STRING_WORDS,
};

const KEY_PLACEHOLDERS = new Set(["key", "source", "destination", "newkey"]);

/** `scopes` go from the narrowest to the widest. */
export function wordFor(placeholder, group, scopes) {
  if (KEY_PLACEHOLDERS.has(placeholder)) return keyOf(group);
  const name = [...scopes, group].map((scope) => `${scope} ${placeholder}`).find((scoped) => scoped in WORDS);
  const words = WORDS[name ?? placeholder];
  if (words === undefined) throw new Error(`The generator has no values for '${placeholder}' (${scopes.join(", ")})`);
  return words;
}
