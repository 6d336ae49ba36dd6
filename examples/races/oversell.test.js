// Two buyers both see the last item, and both buy it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { explore } from "onelane/testing";

const shop = (buy) => ({
  setup: (redis) => redis.set("stock", 1),
  clients: [buy, buy],
  check: "serial",
});

test("reading the stock and then lowering it oversells", async () => {
  async function buy(redis) {
    if (Number(await redis.get("stock")) > 0) await redis.decr("stock");
  }
  await assert.rejects(explore(shop(buy)), /both read stock before either wrote it/);
});

test("a script does both in one step", async () => {
  const script = "if tonumber(redis.call('GET', KEYS[1])) > 0 then redis.call('DECR', KEYS[1]) end";
  const { coverage } = await explore(shop((redis) => redis.eval(script, 1, "stock")));
  assert.equal(coverage, "all");
});
