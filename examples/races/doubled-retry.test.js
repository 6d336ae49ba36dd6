// A reply is lost, the client sends its command again, and a payment counts twice.
import assert from "node:assert/strict";
import { test } from "node:test";
import { explore } from "onelane/testing";

const payment = (pay) => ({
  loseReplies: true,
  clients: [pay],
  check: async (redis) => assert.equal(await redis.get("balance"), "100"),
});

test("INCRBY is applied twice", async () => {
  await assert.rejects(explore(payment((redis) => redis.incrby("balance", 100))), /ran, but its reply was lost/);
});

test("a script that remembers the payment's ID applies it once", async () => {
  const script = "if redis.call('SADD', KEYS[2], ARGV[1]) == 1 then redis.call('INCRBY', KEYS[1], ARGV[2]) end";
  const { coverage } = await explore(payment((redis) => redis.eval(script, 2, "balance", "paid", "payment-7", 100)));
  assert.equal(coverage, "all");
});
