import { describe, expect, test } from "vitest";
import { newSession } from "./support/harness.js";

const range = (length) => Array.from({ length }, (_, i) => i);

const TYPES = {
  hash: { add: (name) => ["HSET", "k", name, `of ${name}`], remove: "HDEL", read: "HGETALL k" },
  set: { add: (name) => ["SADD", "k", name], remove: "SREM", read: "SMEMBERS k" },
  zset: { add: (name) => ["ZADD", "k", name.length / 4, name], remove: "ZREM", read: "ZRANGE k 0 -1 WITHSCORES" },
};

describe.each(Object.entries(TYPES))("a small %s", (_, { add, remove, read }) => {
  function filled(count) {
    const session = newSession();
    for (const i of range(count)) session.send(...add(`m${i}`));
    return session;
  }

  test("takes little more than its text", () => {
    expect(Number(filled(20).send("MEMORY USAGE k").slice(1))).toBeLessThan(20 * 14 + 100);
  });

  test("holds any bytes, and empty names", () => {
    const { send } = newSession();
    const names = ["", "\0", "\x01a", "a", "\xff".repeat(60)];
    expect(names.map((name) => send(...add(name)))).toEqual(names.map(() => ":1"));
    expect(names.map((name) => send(remove, "k", name))).toEqual(names.map(() => ":1"));
    expect(send("EXISTS k")).toBe(":0");
  });

  test.each([
    ["a long name", 5, ["x".repeat(65)]],
    ["many names", 120, range(500).map((i) => `new${i}`)],
  ])("is the same after a rollback of %s, which had unpacked it", (_, count, names) => {
    const { send, lane } = filled(count);
    const state = () => [send(read), send("OBJECT ENCODING k"), lane.keyspace.bytes];
    const before = state();
    for (const line of ["CLIENT ATOMIC ON", "MULTI", `${remove} k m1`]) send(line);
    for (const name of ["short", ...names]) send(...add(name));
    for (const line of [`${remove} k m2`, "RENAME k other", "INCR other"]) send(line);
    expect(send("EXEC")).toMatch(/^-EXECABORT Transaction rolled back/);
    expect(state()).toEqual(before);
  });

  test("is not changed through its copy", () => {
    const { send } = filled(3);
    const before = send(read);
    for (const line of ["COPY k copy", `${remove} copy m1`]) expect(send(line)).toBe(":1");
    expect(send(read)).toBe(before);
  });
});

describe.each([
  ["hash", "HSCAN"],
  ["set", "SSCAN"],
  ["zset", "ZSCAN"],
])("a %s with a long entry", (type, scan) => {
  const { add, remove } = TYPES[type];
  const LONG = "x".repeat(65);

  test("is compact again once that entry is rolled back, even if it was too large to be packed", () => {
    const { send } = newSession();
    for (const i of range(128)) send(...add(`m${i}`));
    send(remove, "k", "m0");
    for (const line of ["CLIENT ATOMIC ON", "MULTI"]) send(line);
    if (type === "hash") send("HSET", "k", "m1", LONG);
    send(...add(LONG));
    send("INCR k");
    expect([send("EXEC").slice(0, 10), send("OBJECT ENCODING k")]).toEqual(["-EXECABORT", '"listpack"']);
  });

  test.each([
    ["grows past the other limits", (step) => range(60).map((i) => add(`new${step}-${i}`))],
    ["loses the long entry and others", (step) => [LONG, `gone${step}`].map((name) => [remove, "k", name])],
    ["is reordered", (step) => (type === "zset" ? [["ZINCRBY", "k", 100, `m${step}`]] : [add(`m${step}`)])],
  ])("is scanned in pages that miss nothing while it %s", (_, changesAt) => {
    const { send } = newSession();
    for (const i of range(40)) for (const name of [`m${i}`, `gone${i}`]) send(...add(name));
    send(...add(LONG));
    const seen = new Set();
    let [cursor, steps] = ["0", 0];
    do {
      const [next, items] = JSON.parse(send(scan, "k", cursor, "COUNT", 5));
      expect(items.length).toBeLessThanOrEqual(10);
      for (const item of items) seen.add(item);
      for (const words of changesAt(steps++)) send(...words);
      cursor = next;
    } while (cursor !== "0");
    expect(range(40).filter((i) => !seen.has(`m${i}`))).toEqual([]);
  });
});

describe.each(Object.entries(TYPES))("a small %s that keeps changing", (_, { add, remove, read }) => {
  const usage = ({ send }, key = "k") => Number(send("MEMORY", "USAGE", key).slice(1));

  /** Gives the session, with the key's content and size from before it was busy. */
  function busy(settings = {}) {
    const session = newSession({ settings });
    for (const i of range(20)) session.send(...add(`m${i}`));
    const [content, packedBytes] = [session.send(read), usage(session)];
    for (const _ of range(20)) {
      session.send(remove, "k", "m19");
      session.send(...add("m19"));
    }
    return { ...session, content, packedBytes };
  }

  test("is unpacked, and packed again half a minute later, with the same content and encoding", () => {
    const session = busy();
    const { send, content, packedBytes } = session;
    expect(usage(session)).toBeGreaterThan(2 * packedBytes);
    expect([send(read), send("OBJECT ENCODING k")]).toEqual([content, '"listpack"']);
    session.advanceMs(30_000);
    expect([usage(session), send(read)]).toEqual([packedBytes, content]);
    send("DEL k");
    expect(session.lane.keyspace.bytes).toBe(0);
  });

  test.each(["RENAME", "COPY"])("is packed by %s", (command) => {
    const session = busy();
    session.send(command, "k", "j");
    expect(usage(session, "j")).toBe(session.packedBytes);
  });

  test("rolls back through a rename", () => {
    const session = busy();
    const { send, content } = session;
    const bytes = usage(session);
    for (const line of ["CLIENT ATOMIC ON", "MULTI", `${remove} k m1`, "RENAME k j", `${remove} j m2`, "INCR j"])
      send(line);
    expect(send("EXEC")).toMatch(/^-EXECABORT/);
    expect([send(read), usage(session)]).toEqual([content, bytes]);
  });

  test("is packed before any key is evicted, in whatever database", () => {
    const session = busy({ "maxmemory-policy": "allkeys-random" });
    const { send, lane, packedBytes } = session;
    send("SELECT 1");
    send("CONFIG", "SET", "maxmemory", lane.memory.usedBytes - 1);
    send("SELECT 0");
    expect(usage(session)).toBe(packedBytes);
  });

  test("stays packed when memory is nearly full", () => {
    const { lane, packedBytes } = busy();
    const session = busy({ maxmemory: String(lane.memory.startupBytes + packedBytes + 1000) });
    expect(usage(session)).toBe(packedBytes);
  });
});

test("busy keys that grow afterwards are packed, so that they keep to their allowance", () => {
  const { send, lane } = newSession({ settings: { maxmemory: "8mb" } });
  const fields = range(100).flatMap((i) => [`field${i}`, i]);
  for (const key of range(1000)) for (const _ of range(10)) send("HINCRBY", key, "n", 1);
  for (const key of range(1000)) send("HSET", key, ...fields);
  const busyBytes = lane.keyspace.bytes;
  send("CONFIG SET maxmemory 1");
  send("PING");
  expect(busyBytes - lane.keyspace.bytes).toBeGreaterThan(0);
  expect(busyBytes - lane.keyspace.bytes).toBeLessThan((1.5 * 8 * 2 ** 20) / 16);
});

test("a new hash counts a repeated field once, and each field as a change", () => {
  const { send, lane } = newSession();
  expect([send("HSET a x 1 y 2 z 3"), lane.shared.changeCount]).toEqual([":3", 3]);
  expect([send("HSET b x 1 y 2 x 3"), send("HGETALL b")]).toEqual([":2", '["x", "3", "y", "2"]']);
});

describe("a small hash with a long value", () => {
  const SENTENCE = "s".repeat(200);

  test("takes little more than its text, and has Redis's encoding for good", () => {
    const { send } = newSession();
    send("HSET", "k", "a", "1", "text", SENTENCE, "b", "2");
    expect(Number(send("MEMORY USAGE k").slice(1))).toBeLessThan(320);
    for (const line of ["HDEL k text", "RENAME k other", "COPY other k"]) send(line);
    expect([send("OBJECT ENCODING k"), send("HGETALL k")]).toEqual(['"hashtable"', '["a", "1", "b", "2"]']);
  });

  describe.each(["HTTL k FIELDS 1 a", "HEXPIRE k 100 FIELDS 1 a"])("after %s", (prelude) => {
    test.each([
      ["a value of 256 bytes", [["HSET", "k", "text", "x".repeat(256)]]],
      ["more long values than fit", range(6).map((i) => ["HSET", "k", `f${i}`, SENTENCE])],
      ["many short values", range(60).map((i) => ["HSET", "k", `f${i}`, "x".repeat(30)])],
      [
        "the loss of the value",
        [["HDEL", "k", "text"], ...range(30).map((i) => ["HSET", "k", `f${i}`, "x".repeat(30)])],
      ],
    ])("is the same after a rollback of %s", (_, commands) => {
      const { send, lane } = newSession();
      send("HSET", "k", "a", "1", "text", SENTENCE);
      send(prelude);
      const state = () => [send("HGETALL k"), send("OBJECT ENCODING k"), lane.keyspace.bytes];
      const before = state();
      for (const command of [["CLIENT ATOMIC ON"], ["MULTI"], ...commands, ["INCR k"]]) send(...command);
      expect(send("EXEC")).toMatch(/^-EXECABORT Transaction rolled back/);
      expect(state()).toEqual(before);
    });
  });
});
