import { describe, expect, test } from "vitest";
import { Engine } from "../../src/index.js";

function setUp() {
  const clock = { nowMs: 1000 };
  const engine = new Engine({ now: () => clock.nowMs });
  return { engine, clock, session: engine.session() };
}

describe("an error", () => {
  test("hits by command and key, as often as asked, and runs nothing", () => {
    const { engine, session } = setUp();
    const fault = engine.inject({ command: "MSet", key: "usé:*", times: 2, error: "READONLY no" });
    session.call("MSET", "other", 1);
    session.call("SET", "usé:1", 1);
    for (const _ of [1, 2]) expect(() => session.call("MSET", "a", 1, "usé:1", 2)).toThrow("READONLY no");
    expect([fault.hits, session.call("GET", "usé:1")]).toEqual([2, "1"]);
    expect(session.call("MSET", "usé:1", 3)).toBe("OK");
  });

  test("lasts until it is removed, and spares the commands that set a connection up", () => {
    const { engine, session } = setUp();
    const fault = engine.inject({ error: "LOADING soon" });
    expect(session.call("SELECT", 1)).toBe("OK");
    expect(() => session.call("PING")).toThrow("LOADING soon");
    fault.remove();
    expect([session.call("PING"), fault.hits]).toEqual(["PONG", 1]);
  });

  test("can name a subcommand", () => {
    const { engine, session } = setUp();
    engine.inject({ command: "config set", error: "ERR no" });
    expect(session.call("CONFIG", "GET", "nothing").size).toBe(0);
    expect(() => session.call("CONFIG", "SET", "atomic", "yes")).toThrow("ERR no");
  });

  test("spoils a transaction, and on EXEC ends it", () => {
    const { engine, session } = setUp();
    engine.inject({ command: "incr", times: 1, error: "OOM full" });
    session.call("MULTI");
    expect(() => session.call("INCR", "n")).toThrow("OOM full");
    expect(() => session.call("EXEC")).toThrow("EXECABORT");
    engine.inject({ command: "exec", times: 1, error: "TRYAGAIN later" });
    session.call("MULTI");
    session.call("INCR", "n");
    expect(() => session.call("EXEC")).toThrow(/^TRYAGAIN later$/);
    expect(session.call("GET", "n")).toBe(null);
  });

  test("reaches a script's calls", () => {
    const { engine, session } = setUp();
    engine.inject({ command: "set", error: "READONLY no" });
    expect(session.eval("return redis.pcall('SET', 'k', 1).err")).toBe("READONLY no");
  });
});

test("a delay holds one request, once, for exactly its time", async () => {
  const { engine, clock, session } = setUp();
  const fault = engine.inject({ command: "incr", delayMs: 100 });
  const reply = session.wait("INCR", "n");
  clock.nowMs += 99;
  expect(engine.session().call("GET", "n")).toBe(null);
  clock.nowMs += 1;
  engine.tick();
  expect([await reply, fault.hits]).toEqual([1, 1]);
});

describe("a disconnection", () => {
  test.each([
    ["before", null],
    ["after", "1"],
  ])("%s the command leaves %j", (disconnect, value) => {
    const { engine, session } = setUp();
    engine.inject({ command: "incr", disconnect });
    expect(() => session.call("INCR", "n")).toThrow("closed");
    expect(engine.session().call("GET", "n")).toBe(value);
  });

  test.each([
    [
      "transaction",
      (session) =>
        session.transaction([
          ["INCR", "n"],
          ["SET", "last", 1],
        ]),
    ],
    ["script", (session) => session.eval("redis.call('INCR', 'n') redis.call('SET', 'last', 1)")],
  ])("after a command of a %s lets all of that run", (_kind, run) => {
    const { engine, session } = setUp();
    engine.inject({ command: "incr", disconnect: "after" });
    expect(() => run(session)).toThrow("closed");
    expect(engine.session().call("MGET", "n", "last")).toEqual(["1", "1"]);
  });

  test("after a blocked command loses what it was served", async () => {
    const { engine, session } = setUp();
    engine.inject({ command: "blpop", disconnect: "after" });
    const reply = session.wait("BLPOP", "q", 0);
    engine.session().call("RPUSH", "q", "job");
    await expect(reply).rejects.toThrow("closed");
    expect(engine.session().call("LLEN", "q")).toBe(0);
  });
});

test.each([
  [{}, "exactly one"],
  [{ error: "ERR x", delayMs: 1 }, "exactly one"],
  [{ command: "gett", error: "ERR x" }, "no command 'gett'"],
  [{ times: 0, error: "ERR x" }, "'times'"],
  [{ delayMs: Number.NaN }, "'delayMs'"],
  [{ disconnect: true }, "before, after"],
  [{ error: "" }, "'error'"],
])("the fault %j is refused", (fault, complaint) => {
  expect(() => new Engine().inject(fault)).toThrow(complaint);
});

describe("a recording", () => {
  test("has what ran, in order, with the commands of transactions and scripts", () => {
    const { engine, session } = setUp();
    const clientId = session.call("CLIENT", "ID");
    const recording = engine.record();
    session.call("SELECT", 2);
    session.transaction([["SET", "k", "é"]]);
    session.eval("return redis.call('GET', 'k')");
    expect(() => session.call("GET")).toThrow();
    recording.stop();
    session.call("PING");
    expect(recording.commands.map(({ name }) => name)).toEqual(["multi", "set", "exec", "eval", "get"]);
    expect(recording.commands[1].args).toEqual(["k", "é"]);
    expect(recording.commands[4]).toEqual({ name: "get", args: ["k"], db: 2, clientId, isFromScript: true });
  });

  test("says so when it is full", () => {
    const { engine, session } = setUp();
    const [all, some] = [engine.record(), engine.record({ key: "small" })];
    for (let i = 0; i < 9; i++) session.call("SET", "large", Buffer.alloc(8 * 2 ** 20));
    session.call("GET", "small");
    expect(() => all.commands).toThrow("A recording holds");
    expect(some.commands).toHaveLength(1);
  });
});

test("skip spares the first commands of a list, and counts a delayed one once", async () => {
  const { engine, clock, session } = setUp();
  const fault = engine.inject({ command: ["incr", "DECR"], skip: 2, times: 1, error: "ERR third" });
  engine.inject({ command: "incr", times: 1, delayMs: 1 });
  const delayed = session.wait("INCR", "n");
  clock.nowMs += 1;
  engine.tick();
  expect([await delayed, session.call("GET", "n"), session.call("DECR", "n"), fault.hits]).toEqual([1, "1", 0, 0]);
  expect(() => session.call("INCR", "n")).toThrow("ERR third");
  expect([session.call("DECR", "n"), fault.hits]).toEqual([-1, 1]);
});

test.each([
  [{ command: [], error: "ERR no" }, "must name a command"],
  [{ command: ["get", "gett"], error: "ERR no" }, "no command 'gett'"],
  [{ skip: -1, error: "ERR no" }, "'skip' must be a whole number"],
  [{ unreachable: false }, "exactly one"],
  [{ unreachable: true, error: "ERR no" }, "exactly one"],
  [{ unreachable: true, command: "get" }, "cannot take 'command'"],
])("the fault %j is refused", (fault, message) => {
  expect(() => new Engine().inject(fault)).toThrow(message);
});
