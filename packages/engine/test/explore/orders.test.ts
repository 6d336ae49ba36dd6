import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { RaceError } from "../../src/testing.js";
import { buy, failureOf, linesOf, run, shop, sleep } from "./support.js";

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
    expect(error.conflict).toBe("Client 1 and client 2 both read stock before either wrote it.");
    expect(linesOf(error)).toEqual([
      'client 1 GET stock -> "1"',
      'client 2 GET stock -> "1"',
      "client 2 DECR stock -> 0",
      "client 1 DECR stock -> -1",
    ]);
    const lineOfBuy =
      readFileSync(new URL("support.ts", import.meta.url), "utf8")
        .split("\n")
        .findIndex((line) => line.includes(".decr(")) + 1;
    expect(error.transcript).toContain(`support.ts:${lineOfBuy}`);
    expect(await failureOf({ ...shop(buy), replay: error.token })).toMatchObject({
      transcript: error.transcript,
      orders: 1,
    });
    for (const replay of ["1.2.2.1", "1:3", "99:1"])
      await expect(run({ ...shop(buy), replay })).rejects.toThrow("does not fit");
  });

  test("is found across a sleep", async () => {
    const slowly = async (redis) => Number(await redis.get("stock")) > 0 && (await sleep(5, redis)).decr("stock");
    expect((await failureOf(shop(slowly))).conflict).toContain("both read stock");
  });

  test.each([
    ["WATCH", buyWatching],
    [
      "Lua",
      (redis) =>
        redis.eval("if tonumber(redis.call('GET', KEYS[1])) > 0 then redis.call('DECR', KEYS[1]) end", 1, "stock"),
    ],
  ])("is cured by %s", async (_cure, cured) => {
    expect(await run(shop(cured))).toMatchObject({ isExhaustive: true });
  });

  test("is cured by a lock that is polled for", async () => {
    const locking = async (redis) => {
      while (!(await redis.set("lock", Math.random(), "NX")));
      await buy(redis);
      await redis.del("lock");
    };
    expect((await run({ ...shop(locking), ordersMax: 100 })).summary).toContain("a client polls");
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
    passTime: true,
    setup: (redis) => redis.set("lock", "a", "PX", 30_000),
    clients: [release, (redis) => redis.set("lock", "b", "NX")],
    check: async (redis, [, taken]) => taken === null || (await redis.get("lock")) === "b",
  });

  test("is stolen by GET and then DEL", async () => {
    const error = await failureOf(locks(async (redis) => (await redis.get("lock")) === "a" && redis.del("lock")));
    expect(error.conflict).toBe("lock expired between client 1's GET and its DEL.");
    expect(linesOf(error)).toEqual([
      'client 1 GET lock -> "a"',
      "time 30001 ms pass",
      "client 2 SET lock b NX -> OK",
      "client 1 DEL lock -> 1",
    ]);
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
    expect(await run(locks(release))).toMatchObject({ isExhaustive: true });
  });
});

test("it tries each order once, those with the fewest switches first, up to its bound", async () => {
  const seen = [];
  const thrice = async (redis, index) => {
    for (const _ of [1, 2, 3]) await redis.append("order", index);
  };
  const options = {
    clients: [thrice, thrice],
    check: async (redis) => seen.push(await redis.get("order")),
  };
  expect(await run({ ...options, sharesMemory: false })).toMatchObject({
    orders: 20,
    coverage: "keys",
    isExhaustive: false,
  });
  expect(new Set(seen).size).toBe(20);
  const runsIn = (order) => order.match(/0+|1+/g).length;
  expect([...seen.slice(0, 4), seen.at(-1)].map(runsIn)).toEqual([2, 3, 3, 2, 6]);
  expect(await run(options)).toMatchObject({ coverage: "all", summary: expect.stringContaining("there is no other") });
  expect(await run({ ...options, ordersMax: 30 })).toMatchObject({ orders: 30, coverage: "keys" });
  expect(await run({ ...options, ordersMax: 5 })).toMatchObject({ orders: 5, coverage: "partial" });
});

test("a lost reply makes INCR count twice, and SET once", async () => {
  const counting = (count) => ({
    loseReplies: true,
    clients: [count],
    check: async (redis) => (await redis.get("n")) === "1",
  });
  const error = await failureOf(counting((redis) => redis.incr("n")));
  expect(error.conflict).toBe("Client 1's INCR ran, but its reply was lost.");
  expect(linesOf(error)).toEqual([
    "client 1 INCR n -> 1 (the reply is lost, with the connection)",
    "client 1 wakes after 1 ms",
    "client 1 INCR n -> 2",
  ]);
  expect(await run(counting((redis) => redis.set("n", 1)))).toMatchObject({ orders: 2 });
});

test("a blocked command is served, or times out without a wait", async () => {
  const outcomes = new Set();
  const pop = (redis) => redis.blpop("q", 3600);
  await run({
    clients: [pop, pop, (redis) => redis.rpush("q", "job")],
    check: (_, results) => outcomes.add(results.indexOf(null)),
  });
  expect([...outcomes].sort()).toEqual([0, 1]);
});

test("a second connection has its own place in the order", async () => {
  const both = (redis) => Promise.all([redis.append("k", "a"), redis.duplicate().append("k", "b")]);
  const error = await failureOf({ clients: [both], check: async (redis) => (await redis.get("k")) === "ab" });
  expect(linesOf(error)).toEqual(["client 1b APPEND k b -> 1", "client 1 APPEND k a -> 2"]);
});

test("functions may wait for each other outside Redis", async () => {
  let turn = Promise.resolve();
  const inTurn = (redis) => (turn = turn.then(() => buy(redis)));
  const setup = (redis) => (turn = redis.set("stock", 1));
  expect(await run({ ...shop(inTurn), setup })).toMatchObject({ coverage: "all" });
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
    await expect(run(options)).rejects.toMatchObject({ code: "invalid-option" });
  },
);

test("keys that nobody shares need one order, and do not hide a race", async () => {
  const own = async (redis, index) => {
    for (const _ of [1, 2, 3]) await redis.incr(`own ${index}`);
  };
  expect(await run({ clients: [own, own, own], sharesMemory: false })).toMatchObject({ orders: 1, coverage: "keys" });

  const appending = async (redis, index) => {
    for (const _ of [1, 2, 3, 4]) {
      await redis.append("order", index);
      await own(redis, index);
    }
  };
  const error = await failureOf({
    clients: [appending, appending],
    check: async (redis) => (await redis.get("order")) !== "01010101",
  });
  expect(error.orders).toBeLessThanOrEqual(70);
});

test("random priorities find a race that the systematic search has no time for", async () => {
  const counting = async (redis, index) => {
    for (let count = 0; count < 6; count++) await redis.append("order", index);
  };
  // The systematic search starts with client 1, and needs many reversals before client 5 is first.
  const options = {
    clients: Array(5).fill(counting),
    ordersMax: 200,
    check: async (redis) => !/^4+3/.test(await redis.get("order")),
  };
  const error = await failureOf(options);
  expect(error.orders).toBeGreaterThan(100);
  expect((await failureOf({ ...options, replay: error.token })).transcript).toBe(error.transcript);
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
        await sleep(5);
        await redis.rpush("q", "a");
        assert(await popped);
      },
    ],
  ],
])("%s is no failure", async (_what, clients) => {
  await expect(run({ clients })).resolves.toMatchObject({ coverage: "all" });
});
