import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { restart, start } from "./support.js";

const BUY = `
  if tonumber(redis.call('GET', KEYS[1])) <= 0 then return 0 end
  redis.call('DECR', KEYS[1])
  redis.call('RPUSH', KEYS[2], ARGV[1])
  return 1`;

/** Each tries to buy one item, and says whether there was one. */
const WAYS = {
  async "WATCH retries"(redis, buyer) {
    for (;;) {
      await redis.watch("stock");
      const stock = Number(await redis.get("stock"));
      if (stock === 0) return false;
      if (
        await redis
          .multi()
          .set("stock", stock - 1)
          .rpush("sold", buyer)
          .exec()
      )
        return true;
    }
  },
  EVALSHA: async (redis, buyer, sha) => (await redis.evalsha(sha, 2, "stock", "sold", buyer)) === 1,
};

function connect({ url }) {
  const redis = new Redis(url, { retryStrategy: null });
  onTestFinished(() => redis.disconnect());
  return redis;
}

test.each(Object.keys(WAYS))("50 clients with %s buy exactly 100 items, and kill -9 changes nothing", async (way) => {
  const server = await start();
  const clerk = connect(server);
  await clerk.set("stock", 100);
  const sha = await clerk.script("LOAD", BUY);
  const receipts = [];
  await Promise.all(
    Array.from({ length: 50 }, async (_, index) => {
      const redis = connect(server);
      while (await WAYS[way](redis, `buyer${index}`, sha)) receipts.push(`buyer${index}`);
    }),
  );
  const books = async (redis) => ({ stock: await redis.get("stock"), sold: await redis.lrange("sold", 0, -1) });
  const before = await books(clerk);
  expect(receipts).toHaveLength(100);
  expect(before.stock).toBe("0");
  expect(before.sold.toSorted()).toEqual(receipts.toSorted());
  expect(await books(connect(await restart(server)))).toEqual(before);
});
