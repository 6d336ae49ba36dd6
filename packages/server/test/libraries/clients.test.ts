import { RateLimiterRedis } from "rate-limiter-flexible";
import { createClient, defineScript, WatchError } from "redis";
import Redlock from "redlock";
import { describe, expect, onTestFinished, test } from "vitest";
import { sharedServer } from "./shared-server.js";

const server = sharedServer();

test("redlock gives a lock to one holder at a time, who can extend and release it", async () => {
  const [first, second] = [1, 2].map(() => new Redlock([server.ioredis()], { retryCount: 0 }));
  const lock = await first.lock("door", 60_000);
  await expect(second.lock("door", 60_000)).rejects.toThrow(Redlock.LockError);
  await lock.extend(600_000);
  expect(await server.ioredis().pttl("door")).toBeGreaterThan(60_000);
  await lock.unlock();
  expect((await second.lock("door", 60_000)).value).not.toBe(lock.value);
});

test("rate-limiter-flexible admits exactly its points among racing clients", async () => {
  const limiters = [1, 2, 3].map(
    () => new RateLimiterRedis({ storeClient: server.ioredis(), points: 10, duration: 600 }),
  );
  const outcomes = await Promise.allSettled(Array.from({ length: 30 }, (_, n) => limiters[n % 3].consume("ann")));
  expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(10);
  expect(await limiters[0].get("ann")).toMatchObject({ consumedPoints: 30, remainingPoints: 0 });
});

describe("node-redis", () => {
  async function connect(options = {}) {
    const client = await createClient({ url: server.url, ...options }).connect();
    onTestFinished(() => client.destroy());
    return client;
  }

  test("runs a transaction, and reports a watched key that changed", async () => {
    const [client, other] = [await connect(), await connect()];
    const replies = await client.multi().hSet("cart", { tea: 2 }).hGetAll("cart").zIncrBy("board", 1.5, "ann").exec();
    expect(replies).toEqual([1, { tea: "2" }, 1.5]);
    await client.watch("cart");
    await other.del("cart");
    await expect(client.multi().hSet("cart", { tea: 3 }).exec()).rejects.toThrow(WatchError);
  });

  test("sends a script that the server does not know yet", async () => {
    const add = defineScript({
      NUMBER_OF_KEYS: 0,
      SCRIPT: "return ARGV[1] + ARGV[2]",
      parseCommand: (parser, ...terms) => parser.push(...terms.map(String)),
    });
    const client = await connect({ scripts: { add } });
    expect([await client.add(1, 2), await client.add(1700000000000, 1)]).toEqual([3, 1700000000001]);
  });

  test("loads and calls a function", async () => {
    const client = await connect();
    await client.functionLoad("#!lua name=lib\nredis.register_function('first', function(_, args) return args[1] end)");
    expect(await client.fCall("first", { arguments: ["a", "b"] })).toBe("a");
    expect(await client.functionList()).toMatchObject([{ library_name: "lib", functions: [{ name: "first" }] }]);
  });

  test("drops a cached value after a write, a script's write, and expiry", async () => {
    const [reader, writer] = [await connect({ RESP: 3, clientSideCache: {} }), await connect()];
    const expectPrice = (price) => expect.poll(() => reader.get("price")).toBe(price);
    await writer.set("price", "1");
    expect([await reader.get("price"), await reader.get("price")]).toEqual(["1", "1"]);
    expect(reader.clientSideCache.stats().hitCount).toBe(1);

    await writer.set("price", "2");
    await expectPrice("2");
    await writer.eval("redis.call('INCR', KEYS[1])", { keys: ["price"] });
    await expectPrice("3");
    await writer.pExpire("price", 200);
    await expectPrice(null);
  });
});
