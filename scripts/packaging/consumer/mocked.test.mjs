import Redis, { Redis as NamedRedis, ReplyError } from "ioredis";
import { reset } from "onelane/ioredis";
import { createClient, ErrorReply } from "redis";
import { expect, test, vi } from "vitest";

vi.mock("ioredis", () => import("onelane/ioredis"));
vi.mock("redis", () => import("onelane/redis"));

test("the mock has ioredis's exports, and follows fake timers", async () => {
  vi.useFakeTimers();
  const redis = new Redis({ host: "cache.invalid" });
  expect(redis).toBeInstanceOf(NamedRedis);
  await redis.set("k", "text", "PX", 1000);
  await expect(redis.incr("k")).rejects.toBeInstanceOf(ReplyError);
  vi.advanceTimersByTime(999);
  expect(await redis.pttl("k")).toBe(1);
  reset();
  expect(await redis.dbsize()).toBe(0);
});

test("so does the mock of node-redis", async () => {
  vi.useFakeTimers();
  const client = await createClient({ url: "redis://cache.invalid" }).connect();
  await client.set("k", "text", { PX: 1000 });
  await expect(client.incr("k")).rejects.toBeInstanceOf(ErrorReply);
  vi.advanceTimersByTime(999);
  expect(await new Redis({ host: "cache.invalid" }).pttl("k")).toBe(1);
});
