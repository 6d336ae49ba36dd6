import { type Fault, startServer } from "onelane";
import { Engine } from "onelane/engine";
import Redis, { type ChainableCommander, type RedisOptions } from "onelane/ioredis";
import { createClient, createClientPool } from "onelane/redis";
import { assertNothingFailedHalfway, explore, step } from "onelane/testing";

const options: RedisOptions = { keyPrefix: "app:", data: { n: 1 } };
const transaction: ChainableCommander = new Redis(options).multi().incr("n");
const { orders } = await explore({ clients: [(redis) => redis.incr("n")], check: (_redis, [count]) => count > 0 });

export const pooled = (): Promise<number> => createClientPool({ engine: new Engine() }, { minimum: 2 }).incr("n");

await explore({
  clients: [
    async (redis) => (await redis.get("k")) === "a" && redis.del("k"),
    (_redis, index) => step(() => `${index}`),
  ],
  check: (_redis, [deleted, text]) => (deleted satisfies number | false) === false && text.length === 1,
});
export const crashing = () =>
  // @ts-expect-error A client that has crashed has no result.
  explore({ crashes: true, clients: [(redis) => redis.incr("n")], check: (_redis, [count]) => count > 0 });

const server = await startServer();
const fault: Fault = server.inject({ command: "get", delayMs: 1 });
// @ts-expect-error A fault has one effect.
export const wrong = () => server.inject({ error: "ERR no", delayMs: 1 });
await assertNothingFailedHalfway();
await assertNothingFailedHalfway(server);
export const checkOthers = () =>
  Promise.all([new Engine(), new Redis(), createClient()].map((target) => assertNothingFailedHalfway(target)));
// @ts-expect-error An address is no target.
export const checkUrl = () => assertNothingFailedHalfway(server.url);
await server.close();
console.log((await transaction.exec())?.[0][1], orders, fault.hits);
