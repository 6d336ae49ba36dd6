import { Ratelimit } from "@upstash/ratelimit";
import { Redis } from "@upstash/redis";
import { afterAll, beforeEach, expect, test } from "vitest";
import { startServer } from "../../src/index.js";

const PATIENCE = { timeout: 20_000 };
const server = await startServer({ rest: true });
beforeEach(server.reset);
afterAll(server.close);

test.each(["base64", false])("@upstash/redis works with responseEncoding: %s", async (responseEncoding) => {
  const redis = new Redis({ ...server.rest, responseEncoding });
  await redis.set("user", { name: "Zoë 😀" }, { ex: 60 });
  await redis.hset("h", { state: "OK", n: 2 });
  expect(await Promise.all([redis.get("user"), redis.hgetall("h"), redis.get("none")])).toEqual([
    { name: "Zoë 😀" },
    { state: "OK", n: 2 },
    null,
  ]);
  expect(await redis.multi().incr("n").zadd("z", { score: 2, member: "a" }).zscore("z", "a").exec()).toEqual([1, 1, 2]);
  expect(
    await redis
      .pipeline()
      .json.set("j", "$", { a: [1] })
      .json.get("j", "$.a")
      .exec(),
  ).toEqual(["OK", [[1]]]);
  expect(await redis.createScript("return redis.call('INCR', KEYS[1])").exec(["n"], [])).toBe(2);
  await expect(redis.lpop("n")).rejects.toThrow("WRONGTYPE");
});

test("it can scan keys with their types", async () => {
  const redis = new Redis(server.rest);
  await redis.pipeline().set("a:text", 1).hset("a:hash", { f: 1 }).sadd("b", 1).exec();
  const keys = [
    { key: "a:text", type: "string" },
    { key: "a:hash", type: "hash" },
  ];
  expect(await redis.scan(0, { match: "a:*", withType: true })).toEqual(["0", keys]);
});

test("its subscribers get messages", async () => {
  const redis = new Redis(server.rest);
  const [byName, byPattern, messages] = [redis.subscribe("chat"), redis.psubscribe("ch*"), []];
  byName.on("message", ({ message }) => messages.push(message));
  byPattern.on("pmessage", ({ message }) => messages.push(message));
  await expect.poll(() => redis.publish("chat", { n: 0 }), PATIENCE).toBe(2);
  await redis.publish("chat", { text: "a,\nb" });
  await expect.poll(() => messages.filter(({ text }) => text === "a,\nb").length, PATIENCE).toBe(2);
  await Promise.all([byName.unsubscribe(), byPattern.unsubscribe()]);
});

// The window is so long that no test crosses its end.
const WINDOW = "10000 d";

test.each([
  ["fixedWindow", Ratelimit.fixedWindow(3, WINDOW)],
  ["slidingWindow", Ratelimit.slidingWindow(3, WINDOW)],
  ["tokenBucket", Ratelimit.tokenBucket(1, WINDOW, 3)],
  ["cachedFixedWindow", Ratelimit.cachedFixedWindow(3, WINDOW)],
])("@upstash/ratelimit's %s lets three requests through", async (name, limiter) => {
  const ephemeralCache = name === "cachedFixedWindow" && new Map();
  // Without `timeout: 0` it lets a request through if the server has not answered in time.
  const ratelimit = new Ratelimit({
    redis: new Redis(server.rest),
    limiter,
    ephemeralCache,
    analytics: true,
    timeout: 0,
  });
  async function isLetThrough() {
    const { success, pending } = await ratelimit.limit("ann");
    await pending;
    return success;
  }
  for (const expected of [true, true, true, false, false]) expect(await isLetThrough()).toBe(expected);
  expect((await ratelimit.getRemaining("ann")).remaining).toBe(0);
  await ratelimit.resetUsedTokens("ann");
  expect(await isLetThrough()).toBe(true);
});

test("a lost reply makes the client retry, and a recording holds only its commands", async () => {
  const recording = server.record();
  server.inject({ command: "incr", times: 1, disconnect: "after" });
  expect(await new Redis({ ...server.rest, retry: { backoff: () => 0 } }).incr("n")).toBe(2);
  expect(recording.commands.map(({ name }) => name)).toEqual(["incr", "incr"]);
});

test("REST is off unless it is asked for, and stays where it is over a restart", async () => {
  await using plain = await startServer();
  expect(plain.rest).toBeUndefined();
  const { rest } = server;
  await server.restart();
  expect([server.rest, await new Redis(rest).ping()]).toEqual([rest, "PONG"]);
});
