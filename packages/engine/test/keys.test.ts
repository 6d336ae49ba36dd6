import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

test("keys that nobody reads expire in order of time, each journalled as DEL", () => {
  const { send, advanceMs, journal } = newSession();
  for (const line of ["SET late v PX 20", "SET early v PX 10", "SET kept v PX 5", "PERSIST kept"]) send(line);
  journal();
  advanceMs(21);
  expect(journal().filter((line) => line.startsWith("DEL"))).toEqual(["DEL early", "DEL late"]);
  expect(send("KEYS *")).toBe('["kept"]');
});

test.each([
  ["APPEND k 1", ":100"],
  ["INCR k", ":100"],
  ["SETBIT k 0 1", ":100"],
  ["SET k 2 KEEPTTL", ":100"],
  ["SET k 2", ":-1"],
  ["BITOP NOT k k", ":-1"],
  ["EXPIRE k 50 GT", ":100"],
  ["EXPIRE k 50 LT", ":50"],
])("after %s, a key that had 100 seconds left has %s", (line, ttl) => {
  const { send } = newSession();
  send("SET k 1 EX 100");
  send(line);
  expect(send("TTL k")).toBe(ttl);
});

test("an expiry time is exact over 64 bits, and follows its key through RENAME, COPY and MOVE", () => {
  const { send } = newSession();
  for (const line of ["SET a v PXAT 9223372036854775807", "RENAME a b", "COPY b c", "MOVE c 1", "SELECT 1"]) send(line);
  expect(send("PEXPIRETIME c")).toBe(":9223372036854775807");
});

test.each([
  ["RPUSH a x y", "LPOP a", "LRANGE b 0 -1", '["x", "y"]'],
  ["SADD a x y", "SREM a x", "SMEMBERS b", '["x", "y"]'],
  ["HSET a f x", "HSET a f y", "HGET b f", '"x"'],
  ["APPEND a x", "SETRANGE a 0 y", "GET b", '"x"'],
])("a copy made after %s does not see %s", (create, change, read, reply) => {
  const { send } = newSession();
  for (const line of [create, "COPY a b", change]) send(line);
  expect(send(read)).toBe(reply);
});

test("SCAN returns every key that stays while others come and go", () => {
  const { send } = newSession();
  for (let n = 0; n < 300; n++) send(`MSET keep:${n} v old:${n} v`);
  const seen = new Set();
  let cursor = "0";
  let step = 0;
  do {
    const [next, keys] = JSON.parse(send(`SCAN ${cursor} MATCH keep:*`));
    for (const key of keys) seen.add(key);
    send(`DEL old:${2 * step} old:${2 * step + 1}`);
    send(`SET new:${step++} v`);
    cursor = next;
  } while (cursor !== "0");
  expect(seen.size).toBe(300);
});

test("an expiry time in seconds is exact beyond 2^53", () => {
  const { send } = newSession();
  send("SET k v EXAT 9223372036854773");
  expect(send("EXPIRETIME k")).toBe(":9223372036854773");
});

test.each([
  ...["GETEX gone", "GETDEL gone", "GETSET gone v", "SET gone v GET", "BITFIELD gone GET u8 0", "XACK gone g 1"],
  ...["COPY gone to", "SORT gone STORE to", "SUNIONSTORE to gone", "ZRANGESTORE to gone 0 1", "PFMERGE gone"],
  "GEOSEARCHSTORE to gone FROMLONLAT 0 0 BYRADIUS 1 m",
])("%s counts one miss, for the key that it reads", (line) => {
  const { send, lane } = newSession();
  send(line);
  expect(lane.shared.counters).toMatchObject({ hits: 0, misses: 1 });
});

test("DEBUG RELOAD keeps the data", () => {
  const { send } = newSession({ settings: { "enable-debug-command": "yes" } });
  for (const line of ["SET s v EX 100", "HSET h f v", "ZADD z 1.5 m", "XADD x 1-1 f v"]) send(line);
  const digest = send("DEBUG DIGEST");
  expect([send("DEBUG RELOAD"), send("DEBUG DIGEST"), send("TTL s")]).toEqual(["+OK", digest, ":100"]);
});

test("an error repeats only the start of a long option", () => {
  const reply = newSession().send("EXPIRE", "k", 1, `${"x".repeat(128)}${"\n".repeat(1e6)}y`);
  expect(reply).toBe(`-ERR Unsupported option ${"x".repeat(128)}`);
});
