jest.mock("redis", () => require("onelane/redis"));
const redis = require("redis");

test("the mock has all of node-redis's exports, and follows fake timers", async () => {
  expect(Object.keys(redis)).toEqual(expect.arrayContaining(Object.keys(jest.requireActual("redis"))));
  jest.useFakeTimers();
  const client = await redis.createClient({ url: "redis://cache.invalid" }).connect();
  await client.set("k", "text", { PX: 1000 });
  jest.advanceTimersByTime(999);
  expect(await client.pTTL("k")).toBe(1);
});
