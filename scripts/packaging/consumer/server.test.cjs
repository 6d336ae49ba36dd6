// Runs under both Jest and node:test.
const assert = require("node:assert/strict");
const { Redis } = require("ioredis");
const { startServer } = require("onelane");

const test = globalThis.test ?? require("node:test");

test("a key expires when the clock is advanced", async () => {
  const server = await startServer({ port: 0 });
  const redis = new Redis(server.url);
  await redis.set("session", "open", "EX", 60);
  await server.advanceClock(61_000);
  const value = await redis.get("session");
  redis.disconnect();
  await server[Symbol.asyncDispose]();
  assert.equal(value, null);
});
