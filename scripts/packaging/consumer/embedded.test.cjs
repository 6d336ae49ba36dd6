// Runs under both Jest and node:test.
const assert = require("node:assert/strict");
const { mkdtempSync } = require("node:fs");
const { Redis } = require("ioredis");
const { startServer } = require("onelane");
const { Engine } = require("onelane/engine");
const { attach } = require("onelane/persist");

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

// Jest gives a test its own `Error` and other globals, which Node's errors are no instances of.
test("a SQLite store opens again, compacted or not", async () => {
  const dir = mkdtempSync("store-");
  for (const starts of [1, 2, 3]) {
    const engine = new Engine();
    const persistence = await attach(engine, dir);
    assert.equal(engine.session().call("INCR", "starts"), starts);
    if (starts === 2) await persistence.compact();
    await persistence.close();
  }
});
