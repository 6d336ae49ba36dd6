import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

const invalidation = (...keys) => `push["invalidate", [${keys.map((key) => `"${key}"`).join(", ")}]]`;

/** A session, and a RESP3 client that tracks with these options. */
function withCache(options = "", sessionOptions = {}) {
  const session = newSession(sessionOptions);
  const cache = session.connect();
  cache.send("HELLO 3");
  expect(cache.send(`CLIENT TRACKING ON ${options}`)).toBe("+OK");
  return { ...session, cache };
}

test("a read earns one invalidation", () => {
  const { send, cache } = withCache();
  cache.send("GET k");
  for (const line of ["SET k 1", "SET k 2", "SET unread 1"]) send(line);
  expect(cache.read()).toBe(invalidation("k"));
});

test("an expiry is announced without anyone touching the key, NOLOOP or not", () => {
  const { cache, advanceMs } = withCache("NOLOOP");
  cache.send("SET k v PX 5");
  cache.send("GET k");
  advanceMs(6);
  expect(cache.read()).toBe(invalidation("k"));
});

test("an eviction is announced", () => {
  const { send, cache, advanceMs } = withCache();
  send("SET k v");
  cache.send("GET k");
  send("CONFIG SET maxmemory-policy allkeys-random maxmemory 1");
  advanceMs(1);
  expect(cache.read()).toBe(invalidation("k"));
});

test.each(["FLUSHALL", "FLUSHDB", "SWAPDB 0 1"])("%s invalidates everything", (line) => {
  const { send, cache } = withCache();
  send(line);
  expect(cache.read()).toBe('push["invalidate", _]');
});

test("a client's own write is announced after the whole reply", () => {
  const { cache } = withCache();
  for (const line of ["MULTI", "GET k", "SET k 1"]) cache.send(line);
  expect(cache.send("EXEC")).toBe(`[_, +OK]\n${invalidation("k")}`);
});

test("what a script reads counts for its caller, and what it only declares does not", () => {
  const { send, cache } = withCache();
  cache.send("EVAL_RO", "return redis.call('GET', 'read')", 1, "declared");
  send("EVAL", "redis.call('MSET', 'declared', 1, 'read', 1)", 0);
  expect(cache.read()).toBe(invalidation("read"));
});

test("rolled-back writes invalidate nothing, and the key stays tracked", () => {
  const { send, cache } = withCache();
  cache.send("GET k");
  for (const line of ["CLIENT ATOMIC ON", "MULTI", "FLUSHALL", "SET k v", "INCR k", "EXEC"]) send(line);
  expect(cache.read()).toBe("");
  send("SET k v");
  expect(cache.read()).toBe(invalidation("k"));
});

test.each([
  ["OPTIN", "YES", "first"],
  ["OPTOUT", "NO", "second"],
])("under %s, CLIENT CACHING %s covers only the next command", (mode, answer, tracked) => {
  const { send, cache } = withCache(mode);
  for (const line of [`CLIENT CACHING ${answer}`, "GET first", "GET second"]) cache.send(line);
  send("MSET first 1 second 2");
  expect(cache.read()).toBe(invalidation(tracked));
});

test("BCAST sends one message for each prefix that a request touched, and NOLOOP none for one's own", () => {
  const { send, cache } = withCache("BCAST PREFIX a: PREFIX b: NOLOOP");
  send("MSET a:1 x b:1 x a:2 x c:1 x");
  expect(cache.read()).toBe(`${invalidation("a:1", "a:2")}\n${invalidation("b:1")}`);
  expect(cache.send("SET a:1 y")).toBe("+OK");
});

test("overlapping prefixes are refused, and leave tracking off", () => {
  const { send } = newSession();
  expect(send("CLIENT TRACKING ON BCAST PREFIX x PREFIX ab PREFIX a")).toMatch(/^-ERR Prefix 'ab' overlaps .* 'a'/);
  expect(send("CLIENT GETREDIR")).toBe(":-1");
});

test("a RESP2 subscriber can take another client's invalidations, and its loss is reported", () => {
  const { send, client, lane, read, cache, connect } = withCache("REDIRECT 1");
  send("SUBSCRIBE __redis__:invalidate");
  cache.send("MGET a b");
  connect().send("SET a 1");
  expect(read()).toBe('["message", "__redis__:invalidate", ["a"]]');
  lane.disconnect(client);
  connect().send("SET b 1");
  expect(cache.read()).toBe('push["tracking-redir-broken", :1]');
});

test("a key that is dropped from a full table is invalidated", () => {
  const { send, cache } = withCache("", { settings: { "tracking-table-max-keys": "2" } });
  expect(cache.send("MGET a b c")).toMatch(/^\[_, _, _\]\npush\["invalidate", \["[abc]"\]\]$/);
  expect(send("INFO stats")).toContain("tracking_total_keys:2\\x0d");
});
