import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

const words = (count, word) => Array.from({ length: count }, (_, n) => word(n)).join(" ");

const SET_UP = [
  "RPUSH list a b a c a",
  `RPUSH long ${words(2100, (n) => n % 7)}`,
  "SADD integers 5 1 3",
  "SADD names c a b",
  `SADD full-set ${words(128, (n) => `m${n}`)}`,
  `HSET full-hash ${words(512, (n) => `f${n} v`)}`,
  "SET bare text EX 100",
  "APPEND mutable text",
  "PFADD sparse a b",
  "PFADD dense a b",
  "PFDEBUG TODENSE dense",
];

const READS = { "+list": "LRANGE $ 0 -1", "+set": "SMEMBERS $", "+hash": "HGETALL $", "+string": "GET $" };

function contentsOf({ send, lane }) {
  const read = (key) => send(READS[send(`TYPE ${key}`)].replace("$", key));
  const keys = JSON.parse(send("KEYS *")).map((key) => [key, send(`PTTL ${key}`), read(key)]);
  return { keys, bytes: lane.keyspace.bytes };
}

test.each([
  ["RPUSH new a b", 2],
  ["LPOP one", 1],
  ["LMOVE one new LEFT LEFT", 1],
  ["SETBIT text 0 1", 1],
  ["BITFIELD new INCRBY i5 0 1", 1],
  ["LREM one 0 none", 0],
])("%s counts as %i changes towards a save point", (line, changes) => {
  const { send, lane } = newSession();
  for (const setUp of ["RPUSH one a", "SET text a"]) send(setUp);
  const before = lane.shared.changeCount;
  send(line);
  expect(lane.shared.changeCount - before).toBe(changes);
});

test("a write is journalled whatever it adds towards a save point", () => {
  const { send, lane, journal } = newSession();
  Object.defineProperty(lane.shared, "changeCount", { get: () => 0, set() {} });
  for (const line of ["RPUSH list a", "LREM list 0 none", "LPOP list"]) send(line);
  expect(journal()).toEqual(["RPUSH list a", "LPOP list"]);
});

test("work that is rolled back adds nothing towards a save point", () => {
  const { send, lane } = newSession({ settings: { atomic: "yes" } });
  for (const line of ["MULTI", "SET k v", "LSET none 0 x", "EXEC"]) send(line);
  expect(lane.shared.changeCount).toBe(0);
});

test.each([
  "LPUSH list x y; RPUSH new x",
  "LPOP list; RPOP list 9",
  "LSET list 1 a-longer-element; LINSERT list BEFORE c x",
  "LREM list -2 a; LREM long 0 3",
  "LTRIM long 1000 1003; LTRIM list 1 0",
  "LMOVE list new LEFT RIGHT; RPOPLPUSH list list",
  "SADD integers 2 word 0",
  "SREM names a; SADD names d; SMOVE names integers c",
  "SADD full-set x y; SREM full-set m3; SPOP full-set 40",
  "SPOP integers 3; SUNIONSTORE bare names full-set",
  "HSET full-hash f1 changed x y; HDEL full-hash f2",
  "SETBIT bare 100 1; BITFIELD mutable SET u8 4 255 INCRBY i64 90 -1",
  "APPEND mutable more; SETRANGE mutable 2 over; BITOP XOR list bare mutable",
  "PFADD sparse c; PFADD dense c; PFCOUNT dense; PFMERGE sparse dense",
  "SORT names ALPHA STORE list",
  "RENAME bare list; EXPIRE names 5; DEL integers; FLUSHALL",
])("a rollback of %s restores contents, order, expiry and memory, and journals nothing", (lines) => {
  const session = newSession({ settings: { atomic: "yes" } });
  const { send, journal } = session;
  for (const line of SET_UP) send(line);
  const before = contentsOf(session);
  journal();
  for (const line of ["MULTI", ...lines.split("; "), "LSET none 0 x"]) send(line);
  expect(send("EXEC")).toMatch(/^-EXECABORT .*no such key/);
  expect(contentsOf(session)).toEqual(before);
  expect(journal()).toEqual([]);
});
