// A sliding window of 5 requests a minute. It reads the server's clock, so the clients' clocks need not agree.
import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";

const ADMIT = `
  local window, limit, windowMs, request = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
  local time = redis.call('TIME')
  local nowMs = time[1] * 1000 + math.floor(time[2] / 1000)
  redis.call('ZREMRANGEBYSCORE', window, 0, nowMs - windowMs)
  if redis.call('ZCARD', window) >= limit then return 0 end
  redis.call('ZADD', window, nowMs, request)
  redis.call('PEXPIRE', window, windowMs)
  return 1`;

const redis = new Redis(process.env.REDIS_URL, { scripts: { admit: { numberOfKeys: 1, lua: ADMIT } } });
const isAllowed = async (user) => (await redis.admit(`example:requests:${user}`, 5, 60_000, randomUUID())) === 1;

await redis.del("example:requests:ann");
const outcomes = await Promise.all(Array.from({ length: 8 }, () => isAllowed("ann")));
console.log(outcomes.map((allowed) => (allowed ? "allowed" : "refused")).join(" "));
redis.disconnect();
