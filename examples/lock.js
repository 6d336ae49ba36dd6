// Five workers take turns at a read and a write that would otherwise overlap and lose updates.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";

/** Frees the lock if its holder dies. The work must take less than this. */
const LEASE_MS = 30_000;
// A plain DEL could remove the lock of whoever took it after our lease ran out.
const RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

const redis = new Redis(process.env.REDIS_URL);

async function withLock(name, work) {
  const token = randomUUID();
  while ((await redis.set(name, token, "PX", LEASE_MS, "NX")) === null) await sleep(5);
  try {
    return await work();
  } finally {
    await redis.eval(RELEASE, 1, name, token);
  }
}

async function addOneSlowly() {
  const count = Number(await redis.get("example:count"));
  await sleep(10);
  await redis.set("example:count", count + 1);
}

await redis.set("example:count", 0);
await Promise.all(Array.from({ length: 5 }, () => withLock("example:lock", addOneSlowly)));
console.log(`5 workers counted to ${await redis.get("example:count")}`);
redis.disconnect();
