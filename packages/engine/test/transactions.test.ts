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

/** Queues one write, and ends the transaction with these conditions. */
function execIf(send, conditions, write = "SET written 1") {
  send("MULTI");
  send(write);
  return send(`EXEC ${conditions}`);
}

test.each([
  ["IFEQ text a", true],
  ["ifeq text b", false],
  ["IFEQ edited ab", true],
  ['IFEQ missing ""', false],
  ["IFNE text b", true],
  ["IFNE text a", false],
  ["IFNE missing a", true],
  ["NX missing", true],
  ["NX list", false],
  ["XX list", true],
  ["XX missing", false],
  ["IFEQ text a XX list NX written", true],
  ["IFEQ text a XX missing NX written", false],
  ["NX text IFEQ list a", false],
])("EXEC %s runs the queue: %s", (conditions, runs) => {
  const { send, journal } = newSession();
  for (const line of ["MSET text a edited a", "APPEND edited b", "RPUSH list a"]) send(line);
  journal();
  expect(execIf(send, conditions)).toBe(runs ? "[+OK]" : "nil-array");
  expect(journal()).toEqual(runs ? ["SET written 1"] : []);
  expect(send("EXEC")).toBe("-ERR EXEC without MULTI");
});

test.each([
  ["IFEQ list a", "WRONGTYPE Operation against a key holding the wrong kind of value"],
  ["IFNE list a", "WRONGTYPE Operation against a key holding the wrong kind of value"],
  ["IFEQ list", "invalid check condition syntax"],
  ["XX missing NX", "invalid check condition syntax"],
  ["IFDEQ list a", "invalid check condition syntax"],
])("EXEC %s discards the transaction", (conditions, reason) => {
  const { send } = newSession();
  send("RPUSH list a");
  expect(execIf(send, conditions)).toBe(`-EXECABORT Transaction discarded because of: ${reason}`);
  expect(send("EXISTS written")).toBe(":0");
});

test("a changed watched key decides before any condition, and a failed condition ends the watches", () => {
  const { send } = newSession();
  send("WATCH list");
  send("RPUSH list a");
  expect(execIf(send, "IFEQ list a")).toBe("nil-array");
  send("WATCH list");
  expect(execIf(send, "NX list")).toBe("nil-array");
  send("RPUSH list b");
  expect(execIf(send, "XX list")).toBe("[+OK]");
  expect(send("INFO transactions")).toContain("transactions_conflicted:2");
});

test("a key whose time has passed is missing for a condition", () => {
  const { send, advanceMs, lane } = newSession();
  lane.expiresActively = false;
  send("SET lock ann PX 50");
  advanceMs(51);
  expect(execIf(send, "IFEQ lock ann")).toBe("nil-array");
});

test("a condition needs the right to read its key", () => {
  const { send } = newSession();
  send("ACL SETUSER ann on nopass +@all %W~written %R~version");
  send("AUTH ann any");
  expect(execIf(send, "NX version NX written")).toBe(
    "-EXECABORT Transaction discarded because of: NOPERM No permissions to access a key",
  );
  expect(execIf(send, "IFNE version secret")).toBe("[+OK]");
});

test("in a cluster, the keys of conditions are in the slot of the queue", () => {
  const { send } = newSession({ settings: { "cluster-enabled": "yes" } });
  expect(execIf(send, "NX {b}1", "SET {a}1 1")).toMatch(/^-CROSSSLOT/);
  expect(execIf(send, "NX {a}1 NX {b}1", "PING")).toMatch(/^-CROSSSLOT/);
  expect(execIf(send, "IFNE {a}2 {b}", "SET {a}1 1")).toBe("[+OK]");
  expect(send("COMMAND GETKEYS EXEC IFEQ a nx XX b")).toBe('["a", "b"]');
});
