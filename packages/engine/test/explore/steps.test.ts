import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { Engine } from "../../src/index.js";
import { Redis } from "../../src/ioredis.js";
import { createClient } from "../../src/redis.js";
import { reset, step } from "../../src/testing.js";
import { buy, failureOf, linesOf, run, shop, sleep } from "./support.js";

describe("a lock", () => {
  function guarding(acquire) {
    let inside = 0;
    const work = async (redis) => {
      if (!(await acquire(redis))) return;
      assert.equal(++inside, 1);
      await sleep(5);
      inside--;
      await redis.del("lock");
    };
    return { setup: () => (inside = 0), clients: [work, work] };
  }

  test("whose reply is ignored lets two in", async () => {
    const error = await failureOf(guarding(async (redis) => (await redis.set("lock", 1, "NX")) || true));
    expect(error.conflict).toBe("Client 2 ran SET on lock after client 1's SET.");
  });

  test("whose reply is heeded does not", async () => {
    expect(await run(guarding((redis) => redis.set("lock", 1, "NX")))).toMatchObject({ coverage: "all" });
  });
});

describe("step", () => {
  test("finds a stale cache", async () => {
    let row = "";
    const error = await failureOf({
      setup: () => (row = "old"),
      clients: [
        async (redis) => (await redis.get("k")) ?? redis.set("k", await step(() => row)),
        (redis) => step(async () => (row = await sleep(1, "new"))).then(() => redis.del("k")),
      ],
      check: async (redis) => (await redis.get("k")) !== "old",
    });
    expect(error.conflict).toBe("Client 2 ran DEL on k between client 1's GET and its SET.");
    expect(linesOf(error)).toEqual([
      "client 1 GET k -> NULL",
      "client 1 step -> 'old'",
      "client 2 step -> 'new'",
      "client 2 DEL k -> 0",
      "client 1 SET k old -> OK",
    ]);
    expect(error.transcript.match(/steps\.test\.ts:\d+/g)).toHaveLength(5);
  });

  test("passes errors on, and only calls its function elsewhere", async () => {
    const failing = () => step(() => assert.fail("down"));
    expect((await failureOf({ clients: [failing] })).message).toContain("Client 1 threw: down");
    await expect(failing()).rejects.toThrow("down");
    expect(await step(() => 1)).toBe(1);
  });

  test("makes real input no obstacle to full coverage, which it is otherwise", async () => {
    const read = () => readFile(new URL(import.meta.url));
    const options = (load) => ({
      patienceMs: 60_000,
      clients: [(redis) => Promise.race([load(), sleep(5).then(assert.fail)]).then(() => redis.incr("n"))],
    });
    expect(await run(options(read))).toMatchObject({
      coverage: "partial",
      summary: expect.stringContaining("real input"),
    });
    const inStep = (redis) => step(read).then(() => redis.incr("n"));
    expect(await run({ patienceMs: 60_000, clients: [inStep, inStep] })).toMatchObject({ coverage: "all" });
  });
});

test("an invalidation can overtake the reply to a GET on another connection", async () => {
  const caching = (isCured) => {
    const cache = new Map();
    async function reader(redis) {
      const listener = redis.duplicate().on("message", (_channel, key) => cache.delete(key));
      await listener.subscribe("changed");
      cache.set("k", "loading");
      const value = await redis.get("k");
      if (!isCured || cache.has("k")) cache.set("k", value);
    }
    const writer = (redis) => redis.set("k", "new").then(() => redis.publish("changed", "k"));
    return {
      setup: (redis) => redis.set("k", "old"),
      clients: [reader, writer],
      check: () => cache.get("k") !== "old",
    };
  };
  expect((await failureOf(caching(false))).conflict).toBe(
    "Client 1 heard a message before the reply to its earlier GET.",
  );
  expect(await run(caching(true))).toMatchObject({ coverage: "all" });
});

describe("a crash", () => {
  const limiter = (hit) => ({
    crashes: true,
    clients: [hit],
    check: async (redis) => (await redis.ttl("hits")) !== -1,
  });
  const hit = async (redis) => (await redis.incr("hits")) === 1 && redis.expire("hits", 60);

  test("between INCR and EXPIRE leaves a key for ever, and a transaction does not", async () => {
    expect((await failureOf(limiter(hit))).conflict).toBe("Client 1 died after its INCR and before its EXPIRE.");
    expect(await run(limiter((redis) => redis.multi().incr("hits").expire("hits", 60).exec()))).toMatchObject({
      coverage: "all",
    });
  });

  test.each([
    ["the given client", () => (redis) => redis],
    [
      "a client that all share",
      (shared = new Redis()) =>
        () =>
          shared,
    ],
    ["one that is made on first use", (shared) => () => (shared ??= new Redis({ db: 0, connectionName: "app" }))],
    [
      "node-redis",
      (shared = createClient().connect()) =>
        () =>
          shared,
    ],
  ])("runs nothing more of its function, with %s", async (_which, clientMaker) => {
    const clientOf = clientMaker();
    const [cleanedUp, seen] = [new Set(), new Set()];
    const work = async (given, index) => {
      try {
        const redis = await clientOf(given);
        await redis.incr("n");
        await sleep(1);
        await redis.incr("n");
      } finally {
        cleanedUp.add(index);
      }
    };
    async function check(redis, _results, { crashed }) {
      expect([...cleanedUp].sort()).toEqual([0, 1].filter((index) => index !== crashed));
      seen.add(`${crashed} ${await redis.get("n")}`);
    }
    const found = await run({
      crashes: true,
      sharesMemory: false,
      setup: () => cleanedUp.clear(),
      clients: [work, work],
      check,
      ordersMax: 10_000,
    });
    expect(found.coverage).toBe("keys");
    expect([...seen].sort()).toEqual(["0 2", "0 3", "0 4", "1 2", "1 3", "1 4", "undefined 4"]);
    const client = await clientOf(new Redis());
    expect(await client.ping()).toBe("PONG");
    await client.disconnect();
  });

  test("closes the client's connections", async () => {
    const counts = new Set();
    await run({
      crashes: true,
      clients: [(redis) => redis.subscribe("c").then(() => sleep(1))],
      check: async (redis, _results, { crashed }) => counts.add(`${crashed} ${await redis.publish("c", "")}`),
    });
    expect([...counts].sort()).toEqual(["0 0", "undefined 1"]);
  });
});

describe("the app's own client", () => {
  test("is ordered beside the given one, whatever its address, and keeps its data", async () => {
    const own = new Redis("redis://app.invalid");
    onTestFinished(() => [own.disconnect(), reset()]);
    await own.set("before", 1);
    const options = { ...shop(buy), clients: [buy, () => buy(own)] };
    const error = await failureOf(options);
    expect(error.conflict).toContain("both read stock");
    expect((await failureOf({ ...options, replay: error.token })).transcript).toBe(error.transcript);
    expect(await own.keys("*")).toEqual(["before"]);
  });

  test("can be node-redis, made inside, with the place of each command", async () => {
    const error = await failureOf(
      shop(async () => buy(await createClient({ url: "rediss://a:b@app.invalid" }).connect())),
    );
    expect(error.transcript.match(/support\.ts:\d+/g)).toHaveLength(4);
  });

  test("that is made inside leaves no connection behind for the next order", async () => {
    const listen = () => new Redis().subscribe("c");
    const counts = new Set();
    await run({ clients: [listen, listen], check: async (redis) => counts.add(await redis.publish("c", "")) });
    expect([...counts]).toEqual([2]);
  });

  test("can be the set-up's", async () => {
    let shared = null;
    function setup(redis) {
      shared = redis;
      return redis.set("stock", 1);
    }
    const options = { ...shop(() => buy(shared)), setup };
    expect((await failureOf(options)).conflict).toContain("both read stock");
  });

  test("on an Engine cannot be ordered, and the result says so", async () => {
    const own = new Redis({ engine: new Engine() });
    await own.ping();
    expect(await run({ clients: [() => own.incr("n"), () => own.incr("n")] })).toMatchObject({ coverage: "partial" });
  });
});

test("functions that do not repeat themselves make the coverage partial", async () => {
  let runs = 0;
  const moody = async (redis) => (++runs % 3 === 0 ? redis.ping().then(() => redis.incr("n")) : redis.incr("n"));
  expect((await run({ clients: [moody, moody] })).summary).toContain("not take the same steps");
  const naming = (redis) => redis.mset(crypto.randomUUID(), 1, "n", 1);
  expect((await run({ clients: [naming, naming] })).summary).toContain("other keys");
});

describe('check: "serial"', () => {
  const add = async (redis) => redis.set("n", Number(await redis.get("n")) + 1);

  test("finds a lost update, and says what differs", async () => {
    expect((await failureOf({ clients: [add, add], check: "serial" })).message).toContain("n is 1 in place of 2");
    const incr = (redis) => redis.incr("n");
    expect(await run({ clients: [incr, incr, incr], check: "serial" })).toMatchObject({ coverage: "all" });
  });

  test("compares results, and the contents of documents", async () => {
    const claim = async (redis) => !(await redis.exists("k")) && Boolean(await redis.set("k", 1));
    expect((await failureOf({ clients: [claim, claim], check: "serial" })).message).toContain(
      "returned true in place of false",
    );
    const grow = async (redis) => redis.call("JSON.SET", "doc", "$", `[${(await redis.call("JSON.GET", "doc")) ?? 0}]`);
    expect((await failureOf({ clients: [grow, grow], check: "serial" })).message).toContain("doc has other contents");
  });

  test("wants all or nothing of a client that crashes", async () => {
    const options = (move) => ({ clients: [move], crashes: true, check: "serial" });
    await failureOf(options((redis) => redis.decr("a").then(() => redis.incr("b"))));
    expect(await run(options((redis) => redis.multi().decr("a").incr("b").exec()))).toMatchObject({ coverage: "all" });
  });

  test("allows for time that passes between the functions, and for one that waits for another", async () => {
    const take = (redis) => redis.set("lock", 1, "NX", "PX", 100);
    await run({ clients: [take, take], passTime: true, check: "serial" });
    await run({ clients: [(redis) => redis.blpop("q", 0), (redis) => redis.rpush("q", 1)], check: "serial" });
  });
});

test("searches that are started together take turns, and one cannot start another", async () => {
  const errors = await Promise.all([failureOf(shop(buy)), failureOf(shop(buy))]);
  expect(errors[0].token).toBe(errors[1].token);
  expect((await failureOf({ clients: [() => run(shop(buy))] })).message).toContain("cannot be called from");
});

test("an error that nothing handles fails the order", async () => {
  const careless = [
    (redis) => void redis.incr("k", "extra"),
    () =>
      sleep(1)
        .then(() => setTimeout(assert.fail))
        .then(() => sleep(5)),
  ];
  for (const client of careless) expect((await failureOf({ clients: [client] })).message).toContain("Client 1 threw");
});

test("a lock in memory is not left held when the search moves to the app's address", async () => {
  const own = new Redis("redis://locked.invalid");
  onTestFinished(() => own.disconnect());
  let turn = Promise.resolve();
  const inTurn = () => (turn = turn.then(() => buy(own)));
  expect(await run(shop(inTurn))).toMatchObject({ coverage: "all" });
});

test("a token replays for a client that is still connecting", async () => {
  const [first, second] = [1, 2].map(() => new Redis("redis://late.invalid", { lazyConnect: true }));
  onTestFinished(() => [first, second].map((client) => client.disconnect()));
  void first.connect();
  const { token, transcript } = await failureOf(shop(() => buy(first)));
  void second.connect();
  expect((await failureOf({ ...shop(() => buy(second)), replay: token })).transcript).toBe(transcript);
});

test("a function that has returned can still crash in its background work", async () => {
  const hit = (redis) => void redis.incr("hits").then(() => redis.expire("hits", 60));
  await failureOf({ crashes: true, clients: [hit], check: async (redis) => (await redis.ttl("hits")) !== -1 });
});

test("no time passes during a step that outlasts the patience", async () => {
  const slow = async (redis) =>
    (await redis.set("k", 1, "EX", 60)) && (await step(() => sleep(30, true))) && redis.get("k");
  const found = await run({ patienceMs: 1, clients: [slow], check: (_redis, [value]) => value === "1" });
  expect(found.summary).toContain("longer than patienceMs");
});
