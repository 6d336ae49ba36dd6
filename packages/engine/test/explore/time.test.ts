import assert from "node:assert/strict";
import { setTimeout as pause, scheduler } from "node:timers/promises";
import { promisify } from "node:util";
import Redlock from "redlock";
import { afterEach, expect, test, vi } from "vitest";
import { step } from "../../src/testing.js";
import { buy, failureOf, run, shop, sleep } from "./support.js";

const HOUR_MS = 3_600_000;
const earlier = setTimeout;
const promisified = promisify(setTimeout);

afterEach(() => vi.useRealTimers());

test.each([
  ["setTimeout", sleep],
  ["timers/promises", pause],
  ["scheduler.wait", (ms) => scheduler.wait(ms)],
  ["promisify", promisified],
  ["a setTimeout from before the search", (ms) => new Promise((resolve) => earlier(resolve, ms))],
  ["AbortSignal.timeout", (ms) => new Promise((resolve) => AbortSignal.timeout(ms).addEventListener("abort", resolve))],
  [
    "setInterval",
    (ms, count = 0) =>
      new Promise((resolve) => {
        const timer = setInterval(() => ++count === 2 && resolve(clearInterval(timer)), ms / 2);
      }),
  ],
])("an hour's sleep by %s costs nothing, and moves every clock", async (_how, wait) => {
  const clocks = async (redis) => [
    Date.now(),
    Date.parse(new Date().toISOString()),
    performance.now(),
    Number(process.hrtime.bigint() / 1_000_000n),
    1000 * (await redis.time())[0],
  ];
  async function sleeper(redis) {
    await redis.set("k", 1, "EX", 60);
    const before = await clocks(redis);
    await wait(HOUR_MS);
    expect((await clocks(redis)).map((ms, at) => ms - before[at])).toEqual(Array(5).fill(HOUR_MS));
    expect(await redis.get("k")).toBe(null);
  }
  expect(await run({ clients: [sleeper] })).toMatchObject({ coverage: "all" });
});

test("a sleep that is cancelled moves no clock", async () => {
  async function cancelling() {
    const [startMs, controller] = [Date.now(), new AbortController()];
    const cancelled = pause(10, 0, { signal: controller.signal }).catch(() => Date.now() - startMs);
    await sleep(1);
    controller.abort();
    await new Promise(setImmediate);
    expect(await cancelled).toBe(1);
  }
  expect(await run({ clients: [cancelling] })).toMatchObject({ orders: 1, coverage: "all" });
});

test("the runner's timers and the globals are left as they were", async () => {
  vi.useFakeTimers({ now: 120_000 });
  const globals = () => [setTimeout, setImmediate, Date, Date.now, Math.random, Promise, process.nextTick];
  const [before, tick] = [globals(), vi.fn()];
  setTimeout(tick, 1);
  await run({ clients: [async () => expect(await sleep(5).then(Date.now)).toBe(120_005)] });
  expect([globals(), Date.now(), vi.getTimerCount(), tick.mock.calls]).toEqual([before, 120_000, 1, []]);
});

test("Math.random gives each function its own numbers, the same in every order and search", async () => {
  const drawn = new Set();
  const draw = (redis) => redis.incr("n").then(() => Math.random());
  for (const _ of [1, 2]) await run({ clients: [draw, draw], check: (_redis, results) => drawn.add(results.join()) });
  expect(drawn.size).toBe(1);
  expect(new Set([...drawn][0].split(",")).size).toBe(2);
});

test("a lease that is checked against Date.now is safe when time passes, and one that is not is not", async () => {
  const leasing = (isChecked) => {
    let holder = null;
    const work = async (redis, index) => {
      const endMs = Date.now() + 1000;
      if (!(await redis.set("lease", index, "NX", "PX", 1000))) return;
      if (!isChecked || Date.now() < endMs) holder = index;
      await redis.ping();
      if (!isChecked || Date.now() < endMs) assert.equal(holder, index);
    };
    return { passTime: true, clients: [work, work], ordersMax: 10_000 };
  };
  expect(await run(leasing(true))).toMatchObject({ coverage: "all" });
  await failureOf(leasing(false));
});

test("a sleep can end between another client's commands, however long it is", async () => {
  const reader = async (redis) => assert.equal(await redis.get("k"), await redis.get("k"));
  await failureOf({ clients: [(redis) => sleep(HOUR_MS).then(() => redis.set("k", 1)), reader] });
});

test("a time-out ends early, and a sleep lets a key expire early, only with passTime", async () => {
  const impatient = (redis) => Promise.race([redis.get("k"), sleep(1000).then(() => assert.fail("late"))]);
  expect((await run({ clients: [impatient] })).summary).toContain("set passTime");
  await failureOf({ clients: [impatient], passTime: true });

  const holder = async (redis) => assert((await redis.set("k", 1, "PX", 10)) && (await redis.get("k")));
  expect(await run({ clients: [holder, () => sleep(50)] })).toMatchObject({ coverage: "all" });
  await failureOf({ clients: [holder, () => sleep(50)], passTime: true });
});

test("time that passes after the last command takes no key from the check", async () => {
  await run({
    passTime: true,
    clients: [(redis) => redis.set("k", 1, "EX", 1)],
    check: async (redis) => (await redis.get("k")) === "1",
  });
});

test("a loop that waits for the clock without sleeping comes to an end", async () => {
  const spin = async (redis) => {
    for (const endMs = Date.now() + 5000; Date.now() < endMs; ) await redis.get("k");
  };
  await run({ clients: [spin] });
});

test("redlock, with its default retries, guards the stock", async () => {
  const locking = async (redis) => {
    const lock = await new Redlock([redis]).lock("lock", 10_000);
    await buy(redis);
    await lock.unlock();
  };
  expect(await run({ ...shop(locking), ordersMax: 150 })).toMatchObject({ orders: 150 });
});

test("a loop that writes as it waits for the clock comes to an end too", async () => {
  const spin = async (redis) => {
    for (const endMs = Date.now() + 50; Date.now() < endMs; ) await redis.incr("n");
  };
  expect(await run({ clients: [spin] })).toMatchObject({ coverage: "partial" });
});

test("a timer that is left set fires before the check, and moves the clock only if it does something", async () => {
  const later = (redis) => void setTimeout(() => redis.set("late", 1), 2000);
  await run({ clients: [later], check: async (redis) => (await redis.get("late")) === "1" });
  const timely = (redis) => Promise.race([redis.set("k", 1, "EX", 60), sleep(30_000)]);
  await run({ clients: [timely], check: async (redis) => (await redis.ttl("k")) === 60 });
});

test("a client's own time-out is one however short it is", async () => {
  await run({ clients: [(redis) => redis.ping()], redisOptions: { commandTimeout: 100 } });
});

test("a step sees the functions' date", async () => {
  const compare = async () => expect([await step(Date.now), new Date().constructor]).toEqual([Date.now(), Date]);
  await run({ clients: [compare] });
});
