import { RESP_TYPES } from "redis";
import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { Engine } from "../../src/index.js";
import { Redis } from "../../src/ioredis.js";
import { createClient, createCluster, createSentinel } from "../../src/redis.js";
import { assertNothingFailedHalfway, explore, reset } from "../../src/testing.js";

const HALF_SCRIPT = "redis.call('SET', 'a', 'é')\nreturn redis.call('INCR', 'a') -- é";

const messageOf = (promise) =>
  promise.then(
    () => "passed",
    ({ message }) => message,
  );
const failHalfway = (session) => expect(() => session.eval(HALF_SCRIPT)).toThrow();

function newRedis(...args) {
  const redis = new Redis(...args);
  onTestFinished(() => redis.disconnect());
  return redis;
}

afterEach(reset);

describe("without a target", () => {
  test("it lists what has failed on any stand-in, until a reset", async () => {
    const redis = newRedis(7001, { connectionName: "shop" });
    await assertNothingFailedHalfway();
    await redis.multi().set("a", "x y").incr("a").exec();
    await expect(assertNothingFailedHalfway()).rejects.toMatchObject({ code: "failed-halfway" });
    expect((await messageOf(assertNothingFailedHalfway())).split("\n")).toEqual([
      "1 transaction or script failed halfway.",
      "",
      expect.stringMatching(/^A transaction of client \d+ \(shop\) in database 0 kept 1 write: ERR value is not an/),
      '  1. set a "x y"',
      "  2. incr a  <- ERR value is not an integer or out of range",
      "",
      "To roll such work back, turn on atomic mode.",
    ]);
    reset();
    await assertNothingFailedHalfway();
  });

  test("a search for races does not hide an earlier failure", async () => {
    const redis = newRedis();
    await redis.multi().set("a", "x").incr("a").exec();
    await explore({ clients: [() => redis.incr("n")], check: () => true });
    await expect(assertNothingFailedHalfway()).rejects.toThrow("failed halfway");
  });
});

describe("on an Engine", () => {
  test("it passes if the failed work was undone or wrote nothing", async () => {
    using engine = new Engine();
    failHalfway(engine.session({ atomic: true }));
    expect(() => engine.session().eval("error('no')")).toThrow();
    await assertNothingFailedHalfway(engine);
  });

  test("it needs neither the log nor the counts, and FAILLOG RESET clears it", async () => {
    using engine = new Engine({ settings: { "faillog-max-len": 0 } });
    const session = engine.session();
    expect(() => session.transaction([["EVAL", HALF_SCRIPT, 0]])).toThrow();
    session.call("CONFIG", "RESETSTAT");
    expect(await messageOf(assertNothingFailedHalfway(engine))).toMatch(/^1 transaction or.*line 2 of \w{40}: return/s);
    session.call("FAILLOG", "RESET");
    await assertNothingFailedHalfway(engine);
  });
});

describe("through a client", () => {
  const nodeRedis = (options) => async (engine) => {
    const client = await createClient({ engine, ...options }).connect();
    onTestFinished(() => client.destroy());
    return client;
  };
  const typeMapping = { [RESP_TYPES.MAP]: Map, [RESP_TYPES.BLOB_STRING]: Buffer };

  test.each([
    ["ioredis", (engine) => newRedis({ engine, keyPrefix: "app:" })],
    ["ioredis with numbers as strings", (engine) => newRedis({ engine, stringNumbers: true })],
    ["node-redis with RESP2", nodeRedis({ RESP: 2 })],
    ["node-redis with RESP3", nodeRedis({ RESP: 3 })],
    ["node-redis with other types", nodeRedis({ RESP: 3, commandOptions: { typeMapping } })],
  ])("%s gives the same message as the engine", async (_, connect) => {
    const engine = new Engine();
    const client = await connect(engine);
    await assertNothingFailedHalfway(client);
    failHalfway(engine.session());
    const message = await messageOf(assertNothingFailedHalfway(client));
    expect(message).toContain("line 2: return redis.call('INCR', 'a') -- é");
    expect(message).toBe(await messageOf(assertNothingFailedHalfway(engine)));
  });

  test("it rejects when later failures have pushed the entry out", async () => {
    const engine = new Engine({ settings: { "faillog-max-len": 1 } });
    failHalfway(engine.session());
    failHalfway(engine.session({ atomic: true }));
    await expect(assertNothingFailedHalfway(newRedis({ engine }))).rejects.toThrow("FAILLOG no longer has 1 of them");
  });
});

test("node-redis's cluster and Sentinel clients are targets too", async () => {
  const sentinelRootNodes = [{ host: "localhost", port: 26379 }];
  for (const client of [
    createCluster({ rootNodes: [{ url: "redis://localhost:7005" }] }),
    createSentinel({ name: "main", sentinelRootNodes }),
  ]) {
    await client.connect();
    await assertNothingFailedHalfway(client);
    await expect(client.eval(HALF_SCRIPT.replaceAll("'a'", "KEYS[1]"), { keys: ["a"] })).rejects.toThrow();
    await expect(assertNothingFailedHalfway(client)).rejects.toThrow("kept 1 write");
    await client.close();
  }
});

test("a search sees its own failures, and forgets none from before it", async () => {
  const fail = (redis) => redis.multi().set("a", "x").incr("a").exec();
  await expect(explore({ clients: [fail], check: () => assertNothingFailedHalfway() })).rejects.toThrow("halfway");
  await assertNothingFailedHalfway();
  const redis = newRedis(7001);
  await fail(redis);
  await explore({ clients: [() => redis.ping()], check() {} });
  await expect(assertNothingFailedHalfway(redis)).rejects.toThrow("halfway");
});

test.each([undefined, "redis://localhost", {}])("%j is no target", async (target) => {
  await expect(assertNothingFailedHalfway(target)).rejects.toThrow(TypeError);
});
