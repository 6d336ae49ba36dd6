// Runs under both Jest and node:test.
const assert = require("node:assert/strict");
const { Redis } = require("ioredis");
const { startServer } = require("onelane");
const { Engine } = require("onelane/engine");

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

test("the engine runs a script on bytes, and survives one that recurses without end", () => {
  const session = new Engine().session();
  assert.equal(session.eval("return ARGV[1]:byte(2)", [], [new Uint8Array([1, 255])]), 255);
  assert.throws(() => session.eval("local function f() return 1 + f() end return f()"), /stack overflow/);
});
