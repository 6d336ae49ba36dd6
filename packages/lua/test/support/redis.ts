import { Redis } from "ioredis";
import { REDIS_VERSION, spawnRedis } from "../../../../scripts/testing/redis-server.js";
import { SHOW_OUTCOME } from "./lua.js";

export const hasRedis = REDIS_VERSION !== undefined;

/** Starts a real Redis on a socket of its own. */
export async function startRedis() {
  const { path, stop } = spawnRedis();
  const client = new Redis({ path, retryStrategy: () => 50, maxRetriesPerRequest: 400 }).on("error", () => {});
  const sha = await client.script("LOAD", SHOW_OUTCOME);
  return {
    outcomeOf: (program) => client.evalsha(sha, 0, Buffer.from(program, "latin1")),
    async stop() {
      client.disconnect();
      await stop();
    },
  };
}
