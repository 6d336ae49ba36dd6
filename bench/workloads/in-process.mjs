import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { Engine } from "../../dist/engine.js";
import { inTurns, rate } from "../servers.mjs";
import { STOCK } from "./scripts.mjs";

const RedisMock = createRequire(import.meta.url)("ioredis-mock");

const keysOf = (make) => Array.from({ length: 10_000 }, (_, i) => make(i));
const SHORT = { keys: keysOf((i) => `key:${100_000_000_000 + i}`), stored: 1e6, written: "value" };
const LONG = { keys: keysOf(() => `session:${randomUUID()}`), stored: "v".repeat(100), written: "w".repeat(100) };

const besideMock = (name, { keys, stored }, mockCount, ours, theirs) => ({
  name,
  unit: "/s",
  async measure(rounds) {
    const [session, mock] = [new Engine().session(), new RedisMock()];
    for (const key of keys) await Promise.all([session.call("SET", key, stored), mock.set(key, stored)]);
    return inTurns(
      rounds,
      () => rate(300_000, (i) => ours(session, keys[i % keys.length])),
      () => rate(mockCount, (i) => theirs(mock, keys[i % keys.length])),
    );
  },
});

const getAndSet = (suffix, data) => [
  besideMock(
    `GET${suffix}`,
    data,
    100_000,
    (session, key) => session.call("GET", key),
    (mock, key) => mock.get(key),
  ),
  besideMock(
    `SET${suffix}`,
    data,
    100_000,
    (session, key) => session.call("SET", key, data.written),
    (mock, key) => mock.set(key, data.written),
  ),
];

export const inProcess = {
  title: "The engine in your process",
  peer: "ioredis-mock",
  workloads: [
    ...getAndSet("", SHORT),
    besideMock(
      "Inventory script",
      SHORT,
      300,
      (session, key) => session.eval(STOCK.source, [key], [1]),
      (mock, key) => mock.eval(STOCK.source, 1, key, 1),
    ),
    ...getAndSet(", 44-byte keys and 100-byte values", LONG),
  ],
};

const UNDONE_WRITE = "#!lua flags=atomic\nredis.call('HSET', KEYS[1], ARGV[1], 1) return redis.error_reply('undo')";

function undo(session, field) {
  try {
    session.eval(UNDONE_WRITE, ["k"], [field]);
  } catch (error) {
    if (error.message !== "ERR undo") throw error;
  }
}

/** `add` puts in element `i`, and `use` is measured on an element chosen by `i` below `size`. It must leave the size alone. */
const bySize = (name, add, use) => ({
  rows: [{ name, unit: "µs", isCost: true }],
  async measure(rounds) {
    const [large, small] = [1_000_000, 100_000].map((size) => {
      const session = new Engine().session();
      for (let i = 0; i < size; i++) session.call(...add(i));
      return async () => 1e6 / (await rate(50_000, (i) => use(session, (i * 7919) % size)));
    });
    return [await inTurns(rounds, large, small)];
  },
});

const TYPES = {
  strings: (i) => ["SET", `key:${i}`, "value"],
  hash: (i) => ["HSET", "k", `field:${i}`, "value"],
  list: (i) => ["RPUSH", "k", `element:${i}`],
  set: (i) => ["SADD", "k", `member:${i}`],
  "sorted set": (i) => ["ZADD", "k", (i * 7919) % 1_000_003, `member:${i}`],
  stream: (i) => ["XADD", "k", `${i}-1`, "field", "value"],
};

const heapPerElement = (type) => ({
  rows: [{ name: `Bytes an element: ${type}`, unit: "", isCost: true }],
  async measure() {
    const heldBytes = () => {
      globalThis.gc();
      globalThis.gc();
      const { heapUsed, external } = process.memoryUsage();
      return heapUsed + external;
    };
    const bytes = [1_000_000, 100_000].map((size) => {
      const engine = new Engine();
      const session = engine.session();
      const before = heldBytes();
      for (let i = 0; i < size; i++) session.call(...TYPES[type](i));
      const grown = heldBytes() - before;
      engine.close();
      return grown / size;
    });
    return [bytes];
  },
});

export const growth = {
  title: "Cost by size",
  subject: "At 1M elements",
  peer: "At 100k",
  workloads: [
    bySize("GET", TYPES.strings, (session, i) => session.call("GET", `key:${i}`)),
    bySize("HSET", TYPES.hash, (session, i) => session.call(...TYPES.hash(i))),
    bySize("HSET, rolled back", TYPES.hash, (session, i) => undo(session, `field:${i}`)),
    bySize("LMOVE", TYPES.list, (session) => session.call("LMOVE", "k", "k", "LEFT", "RIGHT")),
    bySize("SPOP and SADD", TYPES.set, (session) => session.call("SADD", "k", session.call("SPOP", "k"))),
    bySize("ZINCRBY", TYPES["sorted set"], (session, i) => session.call("ZINCRBY", "k", 1000, `member:${i}`)),
    bySize("ZRANK", TYPES["sorted set"], (session, i) => session.call("ZRANK", "k", `member:${i}`)),
    bySize("XRANGE of one entry", TYPES.stream, (session, i) => session.call("XRANGE", "k", i, "+", "COUNT", 1)),
    ...Object.keys(TYPES).map(heapPerElement),
  ],
};
