import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

test("a transaction is journalled as one unit, and only once it has run", () => {
  const { send, journal } = newSession();
  for (const line of ["MULTI", "SET a 1", "GET a", "INCR a"]) send(line);
  expect(journal()).toEqual([]);
  expect(send("EXEC")).toBe('[+OK, "1", :2]');
  expect(journal()).toEqual(["MULTI", "SET a 1", "INCR a", "EXEC"]);
});

test("EXEC is refused when a watched key expires", () => {
  const { send, advanceMs } = newSession();
  send("SET job 1 PX 50");
  send("WATCH job");
  advanceMs(51);
  send("MULTI");
  send("PING");
  expect(send("EXEC")).toBe("nil-array");
});

test("a write that changes nothing does not trip a watch", () => {
  const { send, connect } = newSession();
  send("HSET h f v");
  send("WATCH h");
  expect(connect().send("HDEL h other")).toBe(":0");
  send("MULTI");
  expect(send("EXEC")).toBe("[]");
});

test("a queue that outgrows client-query-buffer-limit is refused, and EXEC runs none of it", () => {
  const { send } = newSession({ settings: { "client-query-buffer-limit": "1mb" } });
  send("MULTI");
  expect(send("SET", "a", "x".repeat(2 ** 20))).toBe("+QUEUED");
  expect(send("SET b 1")).toBe("-ERR Transaction is larger than client-query-buffer-limit");
  expect(send("EXEC")).toMatch(/^-EXECABORT/);
  expect(send("DBSIZE")).toBe(":0");
});

test("an atomic transaction that fails restores data, memory, the journal and the selected database", () => {
  const { send, journal, lane } = newSession({ settings: { atomic: "yes" } });
  for (const line of ["HSET h a 1 b 2 c 3", "SET s text EX 100"]) send(line);
  journal();
  const { bytes } = lane.keyspace;
  for (const line of ["MULTI", "HDEL h b", "APPEND s more", "PERSIST s", "SWAPDB 0 1", "SELECT 1", "INCR s"])
    send(line);
  expect(send("EXEC")).toMatch(/^-EXECABORT Transaction rolled back because command 6 \(incr\) failed: ERR value/);
  expect([send("HKEYS h"), send("GET s"), send("TTL s")]).toEqual(['["a", "b", "c"]', '"text"', ":100"]);
  expect(lane.keyspace.bytes).toBe(bytes);
  expect(journal()).toEqual([]);
});

test("an atomic transaction refuses a command that cannot be undone", () => {
  const { send } = newSession({ settings: { atomic: "yes" } });
  send("MULTI");
  expect(send("CONFIG SET atomic no")).toMatch(/^-ERR Command 'config\|set' cannot be rolled back/);
  expect(send("EXEC")).toMatch(/^-EXECABORT/);
});
