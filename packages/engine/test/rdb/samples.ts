import { RdbEnvelope } from "../../src/data/rdb/envelope.js";
import { startSnapshot } from "../../src/data/rdb/snapshot.js";
import { showReply } from "../support/show.js";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).flat();
const lines = (...texts) => texts.map((text) => text.split(" "));

/** Each side of every width that an integer can be stored in, and text that only looks like one. */
const INTEGERS = [7n, 12n, 15n, 23n, 31n, 53n, 63n]
  .flatMap((bits) => [2n ** bits - 1n, 2n ** bits, -(2n ** bits), -(2n ** bits) - 1n])
  .map(String)
  .concat("0", "-1", "007", "-0");
const TEXTS = [
  "",
  "\x00\xff\r\n",
  ...[63, 64, 126, 4095, 4096, 16_378, 70_000].map((length) => "ab".repeat(length).slice(length)),
];

export const LIBRARY = "#!lua name=sample\nredis.register_function('answer', function() return 42 end)";

/** Commands that make small keys of every type, in each of the forms that Redis packs them in. */
export const SMALL_KEYS = [
  ["SET", "compressible", "abc".repeat(40)],
  ["RPUSH", "list", "a", ...INTEGERS],
  ...lines(
    "SET integer -70000",
    "SET expiring v PXAT 4000000000000",
    "SET lasting v PXAT 9007199254740993",
    "SETBIT bitmap 20 1",
    "SADD integers 1 -2 5000000000",
    "SADD names a b 3",
    "HSET hash f v 1 2",
    "ZADD zset -inf a 0.25 b 3 c inf d",
    "XADD stream 1-5 f v",
    "XADD stream 2-0 f 7",
    "XADD stream 3-0 other v 1 2",
    "XADD stream 18446744073709551615-18446744073709551614 f v",
    "XGROUP CREATE stream unread $",
    "XGROUP CREATE stream g 0",
    "XREADGROUP GROUP g c COUNT 3 STREAMS stream >",
    "XCLAIM stream g c 0 1-5 2 TIME 1234 RETRYCOUNT 5000000000",
    "XCLAIM stream g d 0 3 TIME 5678",
    "XDEL stream 2",
    "XGROUP CREATE empty-stream g $ MKSTREAM",
  ),
];

export const ALL_KEYS = [
  ...SMALL_KEYS,
  ...[...INTEGERS, ...TEXTS].flatMap((text, n) => [
    ["SET", `string:${n}`, text],
    ["XADD", "varied-stream", `${n + 1}`, n % 3 === 0 ? text : "f", text],
  ]),
  ["RPUSH", "long-list", ...TEXTS, ...times(3000, (n) => `element ${n}`)],
  ["SADD", "large-set", ...times(600, (n) => `m${n}`)],
  ["HSET", "large-hash", ...times(600, (n) => [`f${n}`, `${n}`])],
  ["ZADD", "large-zset", ...times(200, (n) => [`${n / 4}`, `m${n}`])],
  ...times(350, (n) => [["XADD", "long-stream", `1-${n}`, "f", "v".repeat(n % 90)]]),
];

export const KEYS = [...new Set(ALL_KEYS.map((words) => words[words[0] === "XGROUP" ? 2 : 1]))].filter(
  (key) => key !== "GROUP",
);

const READS = {
  string: ["GET"],
  list: ["LRANGE", "0", "-1"],
  set: ["SMEMBERS"],
  hash: ["HGETALL"],
  zset: ["ZRANGE", "0", "-1", "WITHSCORES"],
};

/** Everything about a key that must survive, read through `send`, which returns a reply in `showReply`'s notation. */
export async function describeKey(send, key) {
  const type = (await send("TYPE", key)).slice(1);
  const [name, ...args] = READS[type] ?? [];
  const content = await (name ? send(name, key, ...args) : send("XINFO", "STREAM", key, "FULL", "COUNT", "0"));
  const items = content.match(type === "hash" ? /"[^"]*", "[^"]*"/g : /"[^"]*"/g);
  return {
    key,
    type,
    expiry: await send("PEXPIRETIME", key),
    // Redis 7.0 has no active-time, idempotent producers or NACKs, and radix-tree-nodes describes a structure that only Redis has.
    content:
      type === "set" || type === "hash"
        ? items.sort()
        : content.replace(/"(active-time|radix-tree-nodes|idmp-\w+|[pi]ids-\w+|nacked-count)", :-?\d+, /g, ""),
  };
}

export async function describeAll(send) {
  const described = [];
  for (const key of KEYS) described.push(await describeKey(send, key));
  return described;
}

export const shown = (resp) => showReply(resp)[0];

export function chunksOf(snapshot) {
  const chunks = [];
  for (let chunk = snapshot.next(); chunk !== undefined; chunk = snapshot.next()) chunks.push(chunk);
  return chunks;
}

export function fileOf(lane, rdbVersion, aux) {
  const envelope = new RdbEnvelope(rdbVersion, aux);
  const chunks = chunksOf(startSnapshot(lane, { rdbVersion }));
  for (const chunk of chunks) envelope.add(chunk);
  return Buffer.concat([envelope.header, ...chunks, envelope.trailer()]);
}
