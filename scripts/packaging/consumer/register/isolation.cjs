// Jest runs several copies of this file in one process, some with `onelane/register` and some without.
const { expect, jest, test } = require("@jest/globals");

test("a file has its own engines if it has the line, and the real server if not", async () => {
  const Redis = require("ioredis");
  const redis = new Redis(Number(process.env.REAL_PORT), "127.0.0.1");
  const isStandIn = (await redis.info("server")).includes("onelane_version");
  expect(isStandIn).toBe(globalThis.hasRegister);
  if (isStandIn) {
    expect(await redis.incr("n")).toBe(1);
    jest.resetModules();
    require("onelane/testing").reset();
    expect(await redis.incr("n")).toBe(1);
  }
  const shared = new Redis(process.env.SERVER_URL);
  expect(await shared.config("GET", "maxclients")).toEqual(["maxclients", "123"]);
  await Promise.all([redis.quit(), shared.quit()]);
});
