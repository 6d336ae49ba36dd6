import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { explore, RaceError } from "../../src/testing.js";

const UNHURRIED = { durationMsMax: Infinity };
const failureOf = (options) => explore({ ...UNHURRIED, ...options }).then(assert.fail, (error) => error);

const shop = (buy) => ({
  ...UNHURRIED,
  setup: (redis) => redis.set("stock", 1),
  clients: [buy, buy],
  check: async (redis) => assert.equal(await redis.get("stock"), "0"),
});

async function buy(redis) {
  if (Number(await redis.get("stock")) > 0) await redis.decr("stock");
}

async function buyWatching(redis) {
  do {
    await redis.watch("stock");
    if (Number(await redis.get("stock")) < 1) return;
  } while ((await redis.multi().decr("stock").exec()) === null);
}

describe("an oversell", () => {
  test("is found, shown, and replayed by its token", async () => {
    const error = await failureOf(shop(buy));
    expect(error).toBeInstanceOf(RaceError);
    expect(error.cause.code).toBe("ERR_ASSERTION");
    expect(error.transcript.split("\n")).toEqual([
      '  client 1  GET stock   -> "1"',
      '  client 2  GET stock   -> "1"',
      "  client 2  DECR stock  -> 0",
      "  client 1  DECR stock  -> -1",
    ]);
    expect(await failureOf({ ...shop(buy), replay: error.token })).toMatchObject({
      transcript: error.transcript,
      orders: 1,
    });
    await expect(explore({ ...shop(buy), replay: "1.1.1" })).rejects.toThrow("does not fit");
  });

  test("is found across a sleep", async () => {
    const slowly = async (redis) => Number(await redis.get("stock")) > 0 && (await sleep(5, redis)).decr("stock");
    expect((await failureOf({ ...shop(slowly), patienceMs: 30_000 })).token).toBe("1.2.2.1");
  });

  test.each([
    ["WATCH", buyWatching],
    [
      "Lua",
      (redis) =>
        redis.eval("if tonumber(redis.call('GET', KEYS[1])) > 0 then redis.call('DECR', KEYS[1]) end", 1, "stock"),
    ],
  ])("is cured by %s", async (_cure, cured) => {
    expect(await explore(shop(cured))).toMatchObject({ isExhaustive: true });
  });

  test("is cured by a lock that is polled for", async () => {
    const locking = async (redis) => {
      while (!(await redis.set("lock", Math.random(), "NX")));
      await buy(redis);
      await redis.del("lock");
    };
    expect((await explore(shop(locking))).summary).toContain("a client polls");
  });

  test("is found behind a lock that is given up on", async () => {
    const impatient = async (redis) => {
      for (let tries = 0; tries < 6 && !(await redis.set("lock", 1, "NX")); tries++);
      await buy(redis);
      await redis.del("lock");
    };
    expect((await failureOf(shop(impatient))).message).toContain("The check failed");
  });
});

describe("a lock that expires", () => {
  const locks = (release) => ({
    ...UNHURRIED,
    passTime: true,
    setup: (redis) => redis.set("lock", "a", "PX", 30_000),
    clients: [release, (redis) => redis.set("lock", "b", "NX")],
    check: async (redis, [, taken]) => taken === null || (await redis.get("lock")) === "b",
  });

  test("is stolen by GET and then DEL", async () => {
    const error = await failureOf(locks(async (redis) => (await redis.get("lock")) === "a" && redis.del("lock")));
    expect(error.transcript).toMatch(/GET lock.*\n +time +30001 ms pass\n.*SET lock b.*\n.*DEL lock +-> 1$/);
  });

  test.each([
    [
      "Lua",
      (redis) => redis.eval("if redis.call('GET', KEYS[1]) == 'a' then redis.call('DEL', KEYS[1]) end", 1, "lock"),
    ],
    [
      "WATCH",
      async (redis) =>
        (await redis.watch("lock")) && (await redis.get("lock")) === "a" && redis.multi().del("lock").exec(),
    ],
  ])("is safe with %s", async (_cure, release) => {
    expect(await explore(locks(release))).toMatchObject({ isExhaustive: true });
  });
});

test("it tries each order once, those with the fewest switches first, up to its bound", async () => {
  const seen = [];
  const thrice = async (redis, index) => {
    for (const _ of [1, 2, 3]) await redis.append("order", index);
  };
  const options = {
    ...UNHURRIED,
    clients: [thrice, thrice],
    check: async (redis) => seen.push(await redis.get("order")),
  };
  expect(await explore(options)).toEqual({
    orders: 20,
    isExhaustive: true,
    summary: "Tried 20 orders, and there is no other.",
  });
  expect(new Set(seen).size).toBe(20);
  const runs = seen.map((order) => order.match(/0+|1+/g).length);
  expect(runs).toEqual(runs.toSorted());
  expect(await explore({ ...options, ordersMax: 5 })).toMatchObject({ orders: 5, isExhaustive: false });
});

test("a lost reply makes INCR count twice, and SET once", async () => {
  const counting = (count) => ({
    loseReplies: true,
    clients: [count],
    check: async (redis) => (await redis.get("n")) === "1",
  });
  expect((await failureOf(counting((redis) => redis.incr("n")))).transcript).toMatch(
    /-> 1 \(the reply is lost.*\n.*-> 2$/,
  );
  expect(await explore(counting((redis) => redis.set("n", 1)))).toMatchObject({ orders: 2 });
});

test("a blocked command is served, or times out without a wait", async () => {
  const outcomes = new Set();
  const pop = (redis) => redis.blpop("q", 3600);
  await explore({
    ...UNHURRIED,
    clients: [pop, pop, (redis) => redis.rpush("q", "job")],
    check: (_, results) => outcomes.add(results.indexOf(null)),
  });
  expect([...outcomes].sort()).toEqual([0, 1]);
});

test("a second connection has its own place in the order", async () => {
  const both = (redis) => Promise.all([redis.append("k", "a"), redis.duplicate().append("k", "b")]);
  expect((await failureOf({ clients: [both], check: async (redis) => (await redis.get("k")) === "ab" })).token).toBe(
    "1b.1",
  );
});

test("functions may wait for each other outside Redis", async () => {
  let turn = Promise.resolve();
  const inTurn = (redis) => (turn = turn.then(() => buy(redis)));
  const setup = (redis) => (turn = redis.set("stock", 1));
  expect(await explore({ ...shop(inTurn), setup, patienceMs: 20 })).toMatchObject({ orders: 1 });
});

test.each([
  [
    "Deadlock: client 1 is blocked, client 2 is blocked",
    [(redis) => redis.blpop("a", 0), (redis) => redis.blpop("b", 0)],
  ],
  ["Deadlock: client 1 awaits something other than Redis", [() => new Promise(() => {})]],
  [
    "No end: client 1",
    [
      async (redis) => {
        while (!(await redis.get("flag")));
      },
    ],
  ],
  ["Client 2 threw: WRONGTYPE", [(redis) => redis.set("k", 1), (redis) => redis.lpush("k", 1)]],
])("it reports %s", async (reason, clients) => {
  expect((await failureOf({ clients, patienceMs: 20 })).message).toContain(reason);
});

test.each([[{}], [{ clients: [1] }], [{ clients: [buy], ordersMax: 0 }], [{ clients: [buy], chek() {} }]])(
  "%j is refused",
  async (options) => {
    await expect(explore(options)).rejects.toMatchObject({ code: "invalid-option" });
  },
);

test("it does not claim all orders once it has gone on without a client", async () => {
  let wake = null;
  const woken = async (redis) => {
    await new Promise((resolve) => (wake = resolve));
    await redis.incr("n");
  };
  const waking = (redis) => redis.incr("n").then(wake);
  expect((await explore({ clients: [woken, waking], patienceMs: 20 })).summary).toContain("left behind");
});

test("clients that use another connection than their own are refused", async () => {
  let shared = null;
  const setup = (redis) => (shared = redis);
  await expect(explore({ setup, clients: [(redis) => redis.ping().then(() => buy(shared))] })).rejects.toThrow(
    "the connection that each",
  );
  await expect(explore({ clients: [() => {}] })).rejects.toThrow("the connection that each");
});

test.each([
  ["a long pipeline that changes nothing", [(redis) => redis.pipeline(Array(1200).fill(["srem", "s", "m"])).exec()]],
  [
    "many equal messages",
    [
      async (redis) => {
        for (let i = 0; i < 1200; i++) await redis.publish("c", "tick");
      },
    ],
  ],
  ["a blocked command that loses a race", [(redis) => Promise.race([redis.blpop("q", 0), sleep(5)])]],
  [
    "a sleep beside a blocked connection",
    [
      async (redis) => {
        const popped = redis.duplicate().blpop("q", 60);
        // On a busy machine one sleep can end before BLPOP has run, which would make a second order.
        do await sleep(5);
        while (!(await redis.info("clients")).includes("blocked_clients:1"));
        await redis.rpush("q", "a");
        assert(await popped);
      },
    ],
  ],
])("%s is no failure", async (_what, clients) => {
  await expect(explore({ clients, patienceMs: 30_000 })).resolves.toMatchObject({ orders: 1 });
});
