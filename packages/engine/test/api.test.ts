import { createRequire } from "node:module";
import { expect, test, vi } from "vitest";
import { CORE } from "../src/border/index.js";
import { CommandError, defineCommand, Engine } from "../src/index.js";
import { threadProbe } from "../src/lane/memory/probe.js";

function thrownBy(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error("Nothing was thrown");
}

test("engines share nothing, and sessions of one engine share its data", () => {
  const engine = new Engine();
  engine.session().call("SET", "k", "v");
  expect(engine.session().call("GET", "k")).toBe("v");
  expect(new Engine().session().call("GET", "k")).toBeNull();
});

test("strings are UTF-8, and bytes pass unchanged", () => {
  const session = new Engine().session();
  session.call("MSET", "text", "é😀", "bytes", new Uint8Array([9, 0, 255, 9]).subarray(1, 3));
  expect([session.call("GET", "text"), session.call("STRLEN", "text")]).toEqual(["é😀", 6]);
  expect([...session.callBytes("GET", "bytes")]).toEqual([0, 255]);
  session.call("SET", new Uint8Array([0xe9]), "one byte");
  expect(session.call("GET", "é")).toBeNull();
  expect(() => session.call("SET", "k", undefined)).toThrow(TypeError);
});

test("text is never taken for a stored key whose bytes are its character codes", () => {
  const session = new Engine().session();
  for (let length = 1; length <= 20; length++) {
    for (let at = 0; at < length; at++) {
      const text = `${"k".repeat(at)}é`.padEnd(length, "k");
      session.call("SET", Buffer.from(text, "latin1"), "bytes");
      expect(session.call("GET", text)).toBeNull();
      session.call("SET", text, text);
      expect([session.call("GET", text), session.call("GET", Buffer.from(text))]).toEqual([text, text]);
    }
  }
});

test("a stored slice keeps no larger string alive", () => {
  const session = new Engine().session();
  const probe = threadProbe({ isShared: false });
  const usedBytes = () => probe.measure().heapBytes + probe.measure().externalBytes;
  probe.collectGarbage();
  const beforeBytes = usedBytes();
  for (let i = 0; i < 100; i++) {
    const file = `${i} `.padEnd(2 ** 20, "x");
    session.call("SET", file.slice(0, 20), file.slice(20, 60));
  }
  probe.collectGarbage();
  expect(usedBytes() - beforeBytes).toBeLessThan(20 * 2 ** 20);
  expect(session.call("DBSIZE")).toBe(100);
});

test("what has come due happens before the next call, on one reading of the clock otherwise", async () => {
  let nowMs = 1000;
  const now = vi.fn(() => nowMs);
  const engine = new Engine({ now });
  const session = engine.session();
  const job = engine.session().wait("BLPOP", "jobs", 60);
  now.mockClear();
  session.call("PING");
  expect(now).toHaveBeenCalledTimes(1);
  nowMs += 61_000;
  session.call("RPUSH", "jobs", "late");
  expect(await job).toBeNull();
});

test("the package's entry has the same exports as its source", async () => {
  const bundled = createRequire(import.meta.url)("@onelane/engine");
  expect(Object.keys(bundled).sort()).toEqual(Object.keys(await import("../src/index.js")).sort());
});

test("replies are typed, and integers are exact over 64 bits", () => {
  const session = new Engine().session();
  expect(session.call("INCRBY", "n", 2 ** 53 - 1)).toBe(2 ** 53 - 1);
  expect(session.call("INCRBY", "n", 2n)).toBe(2n ** 53n + 1n);
  session.call("HSET", "h", "__proto__", 1.5);
  session.call("ZADD", "z", 2.5, "a", Infinity, "b");
  session.call("RESET");
  expect(session.call("HGETALL", "h")).toEqual(new Map([["__proto__", "1.5"]]));
  expect(session.call("ZRANGE", "z", 0, -1, "WITHSCORES")).toEqual([
    ["a", 2.5],
    ["b", Infinity],
  ]);
});

test("an error reply is thrown with Redis's code", () => {
  const session = new Engine().session();
  session.call("SET", "k", "v");
  const error = thrownBy(() => session.call("LPUSH", "k", 1));
  expect(error).toBeInstanceOf(CommandError);
  expect(error).toMatchObject({ code: "WRONGTYPE", message: expect.stringMatching(/^WRONGTYPE Operation/) });
});

test("a transaction gives its replies, or null after a watched key has changed", () => {
  const engine = new Engine();
  const session = engine.session();
  expect(
    session.transaction([
      ["SET", "k", 1],
      ["INCR", "k"],
    ]),
  ).toEqual(["OK", 2]);
  session.call("WATCH", "k");
  engine.session().call("INCR", "k");
  expect(session.transaction([["DEL", "k"]])).toBeNull();
});

test("a failing transaction keeps its other writes unless the session is atomic, and a malformed one runs nothing", () => {
  const engine = new Engine();
  const calls = [
    ["INCR", "n"],
    ["HGET", "n", "field"],
  ];
  expect(thrownBy(() => engine.session().transaction(calls))).toMatchObject({
    code: "WRONGTYPE",
    replies: [1, { code: "WRONGTYPE" }],
  });
  expect(thrownBy(() => engine.session({ atomic: true }).transaction(calls)).code).toBe("EXECABORT");
  const session = engine.session();
  expect(() => session.transaction([["INCR", "n"], ["GET"]])).toThrow("wrong number of arguments");
  expect(() => session.transaction([["INCR", "n"], ["EXEC"]])).toThrow(TypeError);
  expect(session.call("GET", "n")).toBe("1");
});

test("a script that passes the time limit is stopped and rolled back", () => {
  const session = new Engine({ settings: { "lua-time-limit": 10 } }).session();
  expect(() => session.eval("redis.call('SET', KEYS[1], 1) while true do end", ["k"])).toThrow("lua-time-limit");
  session.call("CONFIG", "SET", "lua-time-limit", 60_000);
  expect(session.eval("return {redis.call('EXISTS', KEYS[1]), ARGV[1]}", ["k"], ["é"])).toEqual([0, "é"]);
});

test("a blocking command is a promise, which a write, its time-out or closing settles", async () => {
  let nowMs = 1000;
  const engine = new Engine({ now: () => nowMs });
  const [session, other] = [engine.session(), engine.session()];
  expect(() => session.call("BLPOP", "jobs", 0)).toThrow("session.wait()");

  const job = session.wait("BLPOP", "jobs", 0);
  expect(() => session.call("PING")).toThrow("is waiting");
  other.call("RPUSH", "jobs", "one");
  expect(await job).toEqual(["jobs", "one"]);

  const late = session.wait("BLPOP", "jobs", 3600);
  nowMs += 3_600_000;
  engine.tick();
  expect(await late).toBeNull();

  const never = session.wait("BLPOP", "jobs", 0);
  engine.close();
  await expect(never).rejects.toThrow("closed");
  expect(() => other.call("PING")).toThrow("closed");
});

test("messages are events, and an idle engine still expires keys", async () => {
  const session = new Engine({ settings: { "notify-keyspace-events": "Ex" } }).session();
  const messages = [];
  session.on("message", (message) => messages.push(message));
  session.call("PSUBSCRIBE", "__key*");
  session.call("SET", "brief", 1, "PX", 5);
  await vi.waitUntil(() => messages.length > 0, 20_000);
  expect(messages).toMatchObject([{ pattern: "__key*", channel: "__keyevent@0__:expired", text: "brief" }]);
});

const take = defineCommand({
  name: "take",
  arity: 3,
  flags: ["write"],
  keys: { first: 1, last: 1 },
  run({ call }, [key, count]) {
    const left = call("DECRBY", key, count);
    if (left < 0) throw new CommandError("SOLDOUT not enough left");
    return left;
  },
});

test("a command of your own runs anywhere, is undone when it throws, and is journalled as its effects", () => {
  const engine = new Engine({ commands: [take] });
  let journal = "";
  engine[CORE].journal.subscribe({
    batch({ chunks }) {
      journal += Buffer.concat(chunks);
    },
  });
  const session = engine.session();
  session.call("SET", "stock", 3);
  expect(session.call("TAKE", "stock", 1)).toBe(2);
  expect(session.eval("return redis.call('take', 'stock', 1)")).toBe(1);
  expect(thrownBy(() => session.call("TAKE", "stock", 5)).code).toBe("SOLDOUT");
  expect(session.call("GET", "stock")).toBe("1");
  expect(session.call("COMMAND", "GETKEYS", "take", "stock", 1)).toEqual(["stock"]);
  expect(journal.match(/DECRBY|TAKE/g)).toEqual(["DECRBY", "DECRBY"]);
});

test.each([
  [({ call }) => call("SET", "k", 1), "write flag"],
  [async () => 1, "synchronously"],
  [() => null.field, "broken failed: TypeError"],
])("a faulty command of your own gives an error, and the engine goes on (%#)", (run, message) => {
  const session = new Engine({ commands: [{ name: "broken", arity: 1, flags: ["readonly"], run }] }).session();
  expect(() => session.call("BROKEN")).toThrow(message);
  expect(session.call("DBSIZE")).toBe(0);
});

test("a bad setting or a taken command name is refused at once", () => {
  expect(() => new Engine({ settings: { maxmemory: "lots" } })).toThrow("Bad value for 'maxmemory'");
  expect(() => new Engine({ settings: { appendonly: true } })).toThrow("Only a server");
  expect(() => new Engine({ commands: [{ ...take, name: "GET" }] })).toThrow("already defined");
});

test("a session that monitors still gets its own replies", () => {
  const session = new Engine().session();
  session.call("MONITOR");
  expect(session.call("ECHO", "mine")).toBe("mine");
});
