import { describe, expect, test } from "vitest";
import { START_MS } from "../support/harness.js";
import { counted, found, sessionAfter, times } from "./support.js";

const CREATE = "FT.CREATE idx SCHEMA n NUMERIC";
const COUNT = "FT.SEARCH idx * LIMIT 0 0";

describe("the keys that were there before an index", () => {
  /** A server that has just been told to index 400 keys. A slice of its time is enough for about ten. */
  function building() {
    let ms = 0;
    const host = { isServer: true, clock: { monotonicMs: () => (ms += 0.1), unixMs: () => START_MS } };
    const session = sessionAfter([...times(400, (n) => `HSET k${n} n ${n}`), CREATE], { host });
    /** Calls `between` after each slice. Returns the number of slices. */
    function finish(between = () => {}) {
      let count = 0;
      while (session.lane.nextTickMs === 0 && count < 1000) {
        session.advanceMs(0);
        between(count++);
      }
      return count;
    }
    return { ...session, other: session.connect().send, finish };
  }

  test("are indexed in slices, and then the engine is idle", () => {
    const { send, finish, lane } = building();
    expect(finish()).toBeGreaterThan(20);
    expect([lane.nextTickMs, counted(send, "*")]).toEqual([Infinity, 400]);
  });

  test("keep a query waiting for the whole answer, while other clients are served", () => {
    const { send, read, other, finish, advanceMs } = building();
    send(COUNT);
    advanceMs(0);
    expect([read(), other("DEL k0 k399"), other("HSET new n 1")]).toEqual(["", ":2", ":1"]);
    finish();
    expect(read()).toBe("[:399]");
  });

  test.each(["FT.INFO idx", "FT.AGGREGATE idx * GROUPBY 0 REDUCE COUNT 0"])("keep %s waiting too", (line) => {
    const { send, read, finish } = building();
    expect(send(line)).toBe("");
    finish();
    expect(read()).toMatch(/\+num_docs, :400|"400"/);
  });

  test("are all found by a transaction or a script, neither of which can wait", () => {
    const { send } = building();
    expect(["MULTI", COUNT, "EXEC"].map((line) => send(line)).at(-1)).toBe("[[:400]]");
    expect(building().send("EVAL", "return redis.call('FT.SEARCH', 'idx', '*')[1]", 0)).toBe(":400");
  });

  test("are all found, however they are deleted, renamed or rolled back between the slices", () => {
    const { send, finish } = building();
    send("CLIENT ATOMIC ON");
    finish((n) => {
      if (n >= 30) return;
      const undone = ["MULTI", `DEL k${100 + n} k${300 - n} k${370 - n}`, "SELECT -1", "EXEC"];
      for (const line of [`DEL k${n}`, `RENAME k${399 - n} r${n}`, ...undone]) send(line);
    });
    expect(found(send, "*")).toEqual(JSON.parse(send("KEYS *")).sort());
  });

  test.each([
    ["FT.DROPINDEX idx", "-No such index idx"],
    ["FLUSHALL", "-No such index idx"],
    ["SWAPDB 0 1", "[:0]"],
    ["FT.ALTER idx SCHEMA ADD m TAG", "[:400]"],
    ["ACL SETUSER default resetkeys ~k1", "[:1]"],
    ["CLIENT UNBLOCK 1", "-The index is still being built"],
  ])("after %s, a waiting query gets %s", (line, reply) => {
    const { send, read, other, finish, client } = building();
    send(COUNT);
    other(line.replace("UNBLOCK 1", `UNBLOCK ${client.id}`));
    finish();
    expect(read()).toBe(reply);
  });

  test("are left out with SKIPINITIALSCAN, until they change", () => {
    const lines = ["HSET a n 1", "HSET b n 1", "FT.CREATE idx SKIPINITIALSCAN SCHEMA n NUMERIC", "HSET b n 2"];
    expect(found(sessionAfter(lines).send, "*")).toEqual(["b"]);
  });
});

test("an engine whose last index has been dropped has no work left over from a write", () => {
  const { send, lane, advanceMs } = sessionAfter([CREATE, "HSET a n 1", "FT.DROPINDEX idx"]);
  advanceMs(0);
  send("HSET b n 1");
  expect(lane.nextTickMs).toBe(Infinity);
});

describe("a rollback", () => {
  function afterRollback(...lines) {
    const session = sessionAfter([CREATE, "FT.ALIASADD alias idx", ...["c", "a", "b"].map((key) => `HSET ${key} n 1`)]);
    session.send("HSET c n 2");
    session.takeJournal();
    const replies = ["CLIENT ATOMIC ON", "MULTI", ...lines, "SELECT -1", "EXEC"].map((line) => session.send(line));
    expect(replies.at(-1)).toMatch(/^-EXECABORT .*\(select\)/);
    return session;
  }

  test.each([
    "FT.DROPINDEX idx",
    "FT.DROPINDEX idx DD",
    "FT.CREATE other SCHEMA n TAG",
    "FT.ALTER idx SCHEMA ADD m TAG",
    "FT.ALIASDEL alias",
    "FLUSHALL",
  ])("of %s leaves the index as it was, and following its keys", (line) => {
    const { send, takeJournal } = afterRollback(line);
    expect([takeJournal(), send("FT._LIST"), send("FT.TAGVALS idx m")]).toEqual(["", "[+idx]", "-No such field"]);
    send("HSET d n 1");
    expect(send("FT.SEARCH alias * LIMIT 0 0")).toBe("[:4]");
  });

  test("of a write puts its key back in its place among results of equal rank", () => {
    const { send } = afterRollback("HSET a n 3", "DEL b", COUNT);
    expect(send("FT.SEARCH idx * NOCONTENT")).toBe('[:3, "a", "b", "c"]');
  });
});

describe("a query on a server whose keys have all just expired", () => {
  function waiting() {
    const writes = times(600, (n) => [`HSET k${n} n ${n}`, `PEXPIRE k${n} 10`]).flat();
    const options = { host: { isServer: true }, settings: { "enable-debug-command": "yes" } };
    const session = sessionAfter(["DEBUG SET-ACTIVE-EXPIRE 0", CREATE, "HSET kept n 1", ...writes], options);
    session.advanceMs(0);
    session.advanceMs(11);
    expect(session.send(COUNT)).toBe("");
    return { ...session, other: session.connect().send };
  }

  test("waits while they are taken out in slices", () => {
    const { other, advanceMs, read } = waiting();
    expect(other("PING")).toBe("+PONG");
    for (let slice = 0; slice < 3; slice++) advanceMs(0);
    expect(read()).toBe("[:1]");
  });

  test("is not answered during a pause", () => {
    const { other, advanceMs, read } = waiting();
    other("CLIENT PAUSE 100 ALL");
    for (let slice = 0; slice < 3; slice++) advanceMs(1);
    expect(read()).toBe("");
    for (const ms of [100, 0, 0]) advanceMs(ms);
    expect(read()).toBe("[:1]");
  });
});
