// A rate limiter dies before it sets the expiry, and its user is locked out for ever.
import assert from "node:assert/strict";
import { test } from "node:test";
import { explore } from "onelane/testing";

const limiter = (count) => ({
  crashes: true,
  clients: [count, count],
  check: async (redis) => assert.notEqual(await redis.ttl("hits"), -1, "the key never expires"),
});

test("INCR and then EXPIRE can leave a key for ever", async () => {
  async function count(redis) {
    if ((await redis.incr("hits")) === 1) await redis.expire("hits", 60);
  }
  await assert.rejects(explore(limiter(count)), /died after its INCR and before its EXPIRE/);
});

test("a transaction does both or neither", async () => {
  const { coverage } = await explore(limiter((redis) => redis.multi().incr("hits").expire("hits", 60, "NX").exec()));
  assert.equal(coverage, "all");
});
