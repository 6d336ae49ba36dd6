import { describe, expect, test } from "vitest";
import { MemoryPolicy } from "../src/lane/memory/policy.js";
import { fakeProbe, newSession } from "./support/harness.js";

const MIB = 2 ** 20;
const OOM = "-OOM command not allowed when used memory > 'maxmemory'.";
const HEAP_FULL = /^-OOM .* heap limit/;
const VALUE = "x".repeat(1000);

const range = (length) => Array.from({ length }, (_, i) => i);
const countOf = (send, prefix, length) => Number(send("EXISTS", ...range(length).map((i) => prefix + i)).slice(1));

describe("a load that nears the heap's limit", () => {
  /** Loads a MiB at a time on a heap of 1,000, until it is refused or has loaded that much. */
  function load({ liveMib, keptShare }) {
    const heap = { liveMib, usedMib: liveMib, collections: 0 };
    const probe = {
      isShared: true,
      limitBytes: 1000 * MIB,
      heapBytesMax: 1000 * MIB,
      emptyBytes: 0,
      measure: () => ({ heapBytes: heap.usedMib * MIB, externalBytes: 0 }),
      collectGarbage: () => Object.assign(heap, { usedMib: heap.liveMib, collections: heap.collections + 1 }),
    };
    const policy = new MemoryPolicy(probe, undefined, () => 0);
    try {
      for (const _ of range(1000)) {
        heap.usedMib++;
        heap.liveMib += keptShare;
        policy.reserveToLoad(MIB);
      }
    } catch ({ code }) {
      return { ...heap, code };
    }
    return heap;
  }

  test("is refused as soon as it passes the share at which V8 may abort", () => {
    const { code, usedMib } = load({ liveMib: 700, keptShare: 0.9 });
    expect([code, Math.floor(usedMib)]).toEqual(["too-large", 800]);
  });

  test("is not collected for every slice if it makes only garbage", () => {
    const { code, collections } = load({ liveMib: 799, keptShare: 0 });
    expect([code, collections < 25]).toEqual([undefined, true]);
  });
});

describe("maxmemory", () => {
  test("without eviction it refuses what would grow, and lets reads and deletes through", () => {
    const { send } = newSession();
    send("SET k v");
    send("CONFIG SET maxmemory 1");
    const lines = ["SET other v", "GET k", "MULTI", "GET k", "DISCARD", "DEL k"];
    expect(lines.map((line) => send(line))).toEqual([OOM, '"v"', "+OK", OOM, "+OK", ":1"]);
  });

  /** Two hundred keys of each kind, under a limit that about a hundred of them must make way for. */
  function squeeze(policy) {
    const session = newSession({ settings: { "maxmemory-policy": policy, "maxmemory-eviction-tenacity": "100" } });
    const { send, lane, advanceMs } = session;
    for (const i of range(200)) {
      send("SET", `kept:${i}`, VALUE);
      send("SET", `cold:${i}`, VALUE, "EX", 2000);
      send("SET", `hot:${i}`, VALUE, "EX", 1000);
    }
    advanceMs(10_000);
    for (const i of range(200)) send("MGET", `hot:${i}`, `hot:${i}`);
    const limit = lane.memory.usedBytes - 110 * VALUE.length;
    session.takeJournal();
    send("CONFIG", "SET", "maxmemory", limit);
    const [kept, cold, hot] = ["kept:", "cold:", "hot:"].map((prefix) => 200 - countOf(send, prefix, 200));
    expect(lane.memory.usedBytes).toBeLessThanOrEqual(limit);
    expect(session.journal().filter((line) => line.startsWith("DEL "))).toHaveLength(kept + cold + hot);
    return Object.entries({ kept, cold, hot }).flatMap(([kind, evicted]) => (evicted > 5 ? kind : []));
  }

  test.each([
    ["allkeys-lru", ["kept", "cold"]],
    ["allkeys-lfu", ["kept", "cold"]],
    ["allkeys-random", ["kept", "cold", "hot"]],
    ["volatile-lru", ["cold"]],
    ["volatile-lrm", ["cold", "hot"]],
    ["volatile-lfu", ["cold"]],
    ["volatile-random", ["cold", "hot"]],
    ["volatile-ttl", ["hot"]],
  ])("%s evicts from %j, and journals that", (policy, kinds) => {
    expect(squeeze(policy)).toEqual(kinds);
  });

  test("under LRM only the keys that a command has written count as used", () => {
    const { send, advanceMs } = newSession({ settings: { "maxmemory-policy": "allkeys-lrm" } });
    const keys = ["read", "source", "unchanged", "written"];
    for (const key of keys) send("SADD", key, "a");
    advanceMs(9000);
    for (const line of ["SCARD read", "SUNIONSTORE to source", "SADD unchanged a", "SADD written b"]) send(line);
    expect(keys.map((key) => send("OBJECT", "IDLETIME", key))).toEqual([":9", ":9", ":9", ":0"]);
  });

  test("a volatile policy refuses writes once no key has an expiry time", () => {
    const { send } = newSession({ settings: { "maxmemory-policy": "volatile-lru" } });
    for (const line of ["SET kept v", "SET brief v EX 100", "CONFIG SET maxmemory 1"]) send(line);
    expect([send("SET k v"), send("KEYS *")]).toEqual([OOM, '["kept"]']);
  });

  test("a much lower limit is reached in slices, and no write meanwhile adds to the excess", () => {
    const settings = { "maxmemory-policy": "allkeys-random", "maxmemory-eviction-tenacity": "0" };
    const { send, lane, advanceMs } = newSession({ settings });
    for (const i of range(2000)) send("SET", i, VALUE);
    const before = lane.memory.usedBytes;
    send("CONFIG SET maxmemory 200kb");
    for (const line of ["PING", "SETRANGE large 100000 x", "PING"]) expect(send(line)).not.toMatch(/^-/);
    expect(lane.memory.usedBytes).toBeLessThan(before);
    expect(lane.memory.usedBytes).toBeGreaterThan(before / 2);
    while (lane.nextTickMs === 0) advanceMs(0);
    expect(lane.memory.usedBytes).toBeLessThanOrEqual(200 * 1024);
  });
});

describe("the memory policy", () => {
  /** A heap of 10 MiB, which holds the data and whatever else the test puts there. */
  function smallHeap(settings = {}, isShared = false) {
    const heap = { heldBytes: 0, garbageBytes: 0, collections: 0 };
    const memory = {
      ...fakeProbe(10 * MIB, () => session.lane.keyspace.bytes + heap.heldBytes + heap.garbageBytes),
      isShared,
      collectGarbage() {
        heap.garbageBytes = 0;
        heap.collections++;
      },
    };
    const session = newSession({ settings, host: { memory } });
    session.lane.shared.journal.isRecording = false;
    return { ...session, heap };
  }

  test("garbage is collected, and causes no refusal", () => {
    const { send, heap } = smallHeap();
    heap.garbageBytes = 9 * MIB;
    expect([send("SET", "k", "x".repeat(2 * MIB)), heap.collections]).toEqual(["+OK", 1]);
  });

  test("a refusal ends by itself once its cause has become garbage", async () => {
    const { send, heap } = smallHeap();
    heap.heldBytes = 9 * MIB;
    expect(send("SET", "k", "x".repeat(2 * MIB))).toMatch(HEAP_FULL);
    Object.assign(heap, { heldBytes: 0, garbageBytes: 9 * MIB });
    await expect.poll(() => send("SET k v"), { timeout: 30_000 }).toBe("+OK");
  });

  test("one script cannot fill the heap, and deleting makes room again", () => {
    const { send, lane } = smallHeap();
    expect(send("EVAL", "for i = 1, 20000 do redis.call('RPUSH', 'list', ARGV[1]) end", 0, VALUE)).toMatch(HEAP_FULL);
    expect(lane.keyspace.bytes).toBeLessThan(8.1 * MIB);
    expect([send("SET k v"), send("LINDEX list 0")]).toEqual([expect.stringMatching(HEAP_FULL), `"${VALUE}"`]);
    expect([send("DEL list"), send("SET k v")]).toEqual([":1", "+OK"]);
  });

  test.each([
    "SETRANGE new 9000000 x",
    "SETBIT new 80000000 1",
    "COPY bits new",
    "BITOP NOT new bits",
    "SRANDMEMBER set -1000000",
  ])("%s is refused before it allocates", (line) => {
    const { send } = smallHeap();
    send("SETRANGE bits 4000000 x");
    send("SADD set a");
    expect([send(line), send("EXISTS new")]).toEqual([expect.stringMatching(HEAP_FULL), ":0"]);
  });

  test.each([
    ["its own", false, ":0"],
    ["a program's", true, ":1"],
  ])("a cache evicts for a full heap only if that is its own, and here it is %s", (_, isShared, keyCount) => {
    const { send, heap } = smallHeap({ maxmemory: "5mb", "maxmemory-policy": "allkeys-lru" }, isShared);
    send("SET k v");
    heap.heldBytes = 9 * MIB;
    expect([send("SET", "large", "x".repeat(2 * MIB)), send("DBSIZE")]).toEqual([
      expect.stringMatching(HEAP_FULL),
      keyCount,
    ]);
  });

  test("a cache makes room for a large write, whatever else and whatever garbage is on its heap", () => {
    const { send, heap } = smallHeap({ maxmemory: "1gb", "maxmemory-policy": "allkeys-lru" });
    heap.heldBytes = 2 * MIB;
    const replies = range(300).map((i) => {
      heap.garbageBytes += 200_000;
      return send("SET", i, "x".repeat(i % 100 === 99 ? 1.5 * MIB : 100_000));
    });
    expect(new Set(replies)).toEqual(new Set(["+OK"]));
  });

  test.each([
    [15, /^\[\+OK/, false],
    [25, /^-EXECABORT .* OOM/, true],
  ])(
    "a full cache takes a transaction of %i00 KB whole, or refuses it whole and keeps its keys",
    (count, reply, keeps) => {
      const { send } = smallHeap({ maxmemory: "1gb", "maxmemory-policy": "allkeys-lru" });
      for (const i of range(200)) send("SET", i, "x".repeat(50_000));
      send("MULTI");
      for (const i of range(count)) send("SET", `new${i}`, "x".repeat(100_000));
      const outcome = send("EXEC");
      expect([outcome, outcome.includes("-OOM")]).toEqual([expect.stringMatching(reply), false]);
      expect(Number(send("DBSIZE").slice(1)) > 100).toBe(keeps);
    },
  );

  test("a cache whose maxmemory is more than the heap evicts instead of refusing", () => {
    const { send, logs } = smallHeap({ maxmemory: "1gb", "maxmemory-policy": "allkeys-lru" });
    const replies = range(300).map((i) => send("SET", i, "x".repeat(50_000)));
    expect(new Set(replies)).toEqual(new Set(["+OK"]));
    expect(logs).toEqual([expect.stringContaining("maxmemory is more than")]);
  });
});

test("MEMORY USAGE is what the key adds to used_memory", () => {
  const { send } = newSession();
  const used = () => Number(/used_memory:(\d+)/.exec(send("INFO memory"))[1]);
  const before = used();
  send("HSET", "h", "field", VALUE);
  expect(send("MEMORY USAGE h")).toBe(`:${used() - before}`);
  expect(used() - before).toBeGreaterThan(VALUE.length);
});

test("OBJECT tells idle time or frequency, as the policy has it, and is no use of the key", () => {
  const { send, advanceMs } = newSession();
  send("SET k 12");
  advanceMs(5000);
  expect(["ENCODING", "IDLETIME", "IDLETIME"].map((word) => send("OBJECT", word, "k"))).toEqual(['"int"', ":5", ":5"]);
  expect(send("OBJECT FREQ k")).toMatch(/^-ERR An LFU maxmemory policy is not selected/);
  for (const line of ["CONFIG SET maxmemory-policy allkeys-lfu", "SET new v", "GET new"]) send(line);
  expect(send("OBJECT FREQ new")).toBe(":6");
});

test.each([
  ["WATCH", (keys) => ["WATCH", ...keys]],
  ["BLPOP", (keys) => ["BLPOP", ...keys, 0]],
  ["CLIENT TRACKING", (keys) => ["CLIENT", "TRACKING", "ON", "BCAST", ...keys.flatMap((key) => ["PREFIX", key])]],
])("%s is refused when the heap has no room to remember its names", (_, request) => {
  const memory = fakeProbe(100 * MIB, () => 95 * MIB);
  const { send } = newSession({ host: { memory } });
  expect(send(...request(range(1000).map((i) => `${i}:${VALUE}`)))).toMatch(HEAP_FULL);
  expect(send("PING")).toBe("+PONG");
});
