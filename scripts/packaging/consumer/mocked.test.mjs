import Redis, { Redis as NamedRedis, ReplyError } from "ioredis";
import { reset } from "onelane/ioredis";
import { expect, test, vi } from "vitest";

vi.mock("ioredis", () => import("onelane/ioredis"));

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
