import { once } from "node:events";
import { Socket } from "node:net";
import { Queue, Worker } from "bullmq";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { Cluster, Redis, ReplyError, reset } from "../../src/ioredis.js";

afterEach(() => {
  vi.useRealTimers();
  reset();
});

function client(...args) {
  const redis = new Redis(...args);
  onTestFinished(() => redis.disconnect());
  return redis;
}

test("clients share the data of one host and port, however they name it", async () => {
  await client().set("k", "v");
  const others = [
    client(6379, "127.0.0.1"),
    client("redis://app:secret@localhost:6379"),
    client("rediss://localhost", { password: "secret", protocol: 2 }),
    client().duplicate(),
    Redis.createClient(),
    client(6380),
    client({ host: "cache.invalid" }),
    client({ db: 1 }),
    client({ sentinels: [{ host: "sentinel.invalid" }], name: "main" }),
  ];
  expect(await Promise.all(others.map((redis) => redis.get("k")))).toEqual([
    "v",
    "v",
    "v",
    "v",
    "v",
    null,
    null,
    null,
    null,
  ]);
});

test("credentials count once the test has set a password", async () => {
  await client().config("SET", "requirepass", "right");
  await expect(client({ password: "right" }).ping()).resolves.toBe("PONG");
  const [error] = await once(client({ password: "wrong", retryStrategy: null }), "error");
  expect(error).toBeInstanceOf(ReplyError);
});

test("data seeds every type under the prefix, and a copy does not seed again", async () => {
  const data = {
    text: "é",
    count: 5,
    bytes: Buffer.from([255]),
    list: ["a", "b"],
    set: new Set(["a"]),
    scores: new Map([["a", { score: 2, value: "a" }]]),
    hash: { id: 1, isNew: true },
    stream: [["1-1", ["f", "v"]]],
  };
  const redis = client({ data, keyPrefix: "p:", db: 3 });
  await redis.incr("count");
  const reads = redis.duplicate().pipeline().get("text").get("count").getBuffer("bytes").lrange("list", 0, -1);
  reads.smembers("set").zscore("scores", "a").hgetall("hash").xrange("stream", "-", "+");
  expect((await reads.exec()).map(([, value]) => value)).toEqual([
    "é",
    "6",
    data.bytes,
    data.list,
    ["a"],
    "2",
    { id: "1", isNew: "true" },
    data.stream,
  ]);
  expect(await client({ db: 3 }).exists("p:text")).toBe(1);
  expect(() => client({ data: { user: { address: {} } } })).toThrow("for the key 'user'");
});

test("it follows fake timers, and sets none for keys that nobody is watching", async () => {
  vi.useFakeTimers({ now: 5000 });
  const redis = client();
  await redis.set("k", 1, "PX", 1000);
  expect(vi.getTimerCount()).toBe(0);
  vi.advanceTimersByTime(999);
  expect(await redis.pttl("k")).toBe(1);
  const popped = redis.blpop("q", 60);
  vi.advanceTimersByTime(60_000);
  expect([await popped, await redis.dbsize(), vi.getTimerCount()]).toEqual([null, 0, 0]);
});

test("an expiry is announced when fake time reaches it", async () => {
  vi.useFakeTimers();
  const [redis, listener] = [client({ notifyKeyspaceEvents: "Ex" }), client()];
  await listener.subscribe("__keyevent@0__:expired");
  await redis.set("k", 1, "EX", 3600);
  vi.advanceTimersByTime(3_600_001);
  expect(await once(listener, "message")).toEqual(["__keyevent@0__:expired", "k"]);
});

test("a BullMQ job that is delayed by an hour runs under fake timers", async () => {
  vi.useFakeTimers();
  const connection = client({ maxRetriesPerRequest: null });
  const queue = new Queue("mail", { connection });
  const process = vi.fn(async () => "sent");
  const worker = new Worker("mail", process, { connection });
  await queue.add("welcome", {}, { delay: 3_600_000 });
  await vi.advanceTimersByTimeAsync(3_599_000);
  expect(process).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2000);
  expect(await queue.getCompletedCount()).toBe(1);
  await Promise.all([worker.close(), queue.close()]);
});

test("a client that polls does not starve the timer that it waits for", async () => {
  const redis = client();
  setTimeout(() => client().set("flag", 1), 5);
  let polls = 0;
  while (polls++ < 1e6 && !(await redis.get("flag")));
  expect(await redis.get("flag")).toBe("1");
});

test("an INCR whose reply is lost is sent again, and counts twice", async () => {
  const redis = client({ retryStrategy: () => 1 });
  const recording = redis.record();
  const fault = redis.inject({ command: "incr", times: 1, disconnect: "after" });
  expect([await redis.incr("n"), fault.hits]).toEqual([2, 1]);
  expect(recording.commands.map(({ name }) => name)).toEqual(["incr", "incr"]);
});

test("reset puts an engine back under its clients", async () => {
  const redis = client();
  const sha = await redis.script("LOAD", "return 1");
  await redis.set("k", 1);
  redis.inject({ command: "set", delayMs: 1e9 });
  const reply = redis.set("late", 1);
  const behind = Promise.all([redis.blpop("q", 0), redis.set("later", 1), redis.watch("k")]);
  reset();
  expect([await reply, await redis.dbsize(), await redis.script("EXISTS", sha)]).toEqual(["OK", 0, [1]]);
  expect(await behind).toEqual([null, "OK", "OK"]);
  expect(await redis.multi().set("k", 1).exec()).toEqual([[null, "OK"]]);
});

test("it answers the commands that only a server has as a lone one would", async () => {
  const redis = client();
  expect([await redis.save(), await redis.role(), await redis.wait(1, 1)]).toEqual(["OK", ["master", 0, []], 0]);
});

test("a cluster client gets one node that keeps the cluster's rules", async () => {
  const cluster = new Cluster([{ host: "node.invalid", port: 7000 }], { redisOptions: { password: "secret" } });
  const copy = cluster.duplicate();
  onTestFinished(() => [cluster, copy].map((one) => one.disconnect()));
  await cluster.set("a", 1);
  expect(await copy.get("a")).toBe("1");
  await expect(cluster.mget("a", "b")).rejects.toThrow("CROSSSLOT");
});

test("a cluster's subscriptions open no socket", async () => {
  const dial = vi.spyOn(Socket.prototype, "connect").mockImplementation(() => expect.unreachable());
  const cluster = new Cluster([{ host: "127.0.0.1", port: 7001 }]);
  onTestFinished(() => [cluster.disconnect(), dial.mockRestore()]);
  await cluster.subscribe("c");
  const heard = once(cluster, "message");
  await cluster.publish("c", "m");
  expect([await heard, dial.mock.calls]).toEqual([["c", "m"], []]);
});

test("data is seeded past a fault and a password", async () => {
  await client().config("SET", "requirepass", "secret");
  client({ lazyConnect: true }).inject({ command: "set", error: "LOADING soon" });
  expect(await client({ password: "secret", data: { k: 1 } }).get("k")).toBe("1");
});

test("a blocked command keeps the time that it had left when fake timers set the clock back", async () => {
  const [blocked, other] = [client(), client()];
  const popped = blocked.blpop("q", 3600);
  await other.ping();
  vi.useFakeTimers({ now: 0 });
  await other.ping();
  vi.advanceTimersByTime(3_600_000);
  expect(await popped).toBe(null);
});

test("a script that a client has loaded still runs in a transaction after a reset", async () => {
  const redis = client({ scripts: { one: { lua: "return 1", numberOfKeys: 0 } } });
  await redis.one();
  reset();
  expect(await redis.multi().one().exec()).toEqual([[null, 1]]);
});

test("a key or a field that is seeded with null reads as null", async () => {
  await client().set("old", 1);
  const redis = client({ data: { old: null, user: { name: "a", age: null }, list: [null] } });
  expect([await redis.get("old"), await redis.hmget("user", "name", "age"), await redis.lpop("list")]).toEqual([
    null,
    ["a", null],
    "",
  ]);
});

test("a cluster takes data once, and shares it with the clients that name any of its nodes", async () => {
  const cluster = new Cluster([7100, "redis://b.invalid:7101"], { redisOptions: { data: { n: 1 }, keyPrefix: "p:" } });
  await cluster.incr("n");
  const others = [cluster.duplicate(), new Cluster([{ host: "b.invalid", port: 7101 }], { keyPrefix: "p:" })];
  const stranger = new Cluster([7102], { keyPrefix: "p:" });
  onTestFinished(() => [cluster, stranger, ...others].map((one) => one.disconnect()));
  expect(await Promise.all([...others, stranger].map((one) => one.get("n")))).toEqual(["2", "2", null]);
});

test("without an offline queue, the first command waits for the connection, but later ones fail in an outage", async () => {
  const redis = client({ enableOfflineQueue: false }).on("error", () => {});
  const cluster = new Cluster([7103], { enableOfflineQueue: false });
  onTestFinished(() => cluster.disconnect());
  expect(await Promise.all([redis.ping(), cluster.ping()])).toEqual(["PONG", "PONG"]);
  redis.inject({ unreachable: true });
  const [error] = await once(redis, "error");
  expect(error).toMatchObject({ code: "ECONNREFUSED", syscall: "connect", address: "127.0.0.1", port: 6379 });
  await expect(redis.ping()).rejects.toThrow("enableOfflineQueue");
  const lazy = client({ port: 1, enableOfflineQueue: false, lazyConnect: true });
  await expect(lazy.ping()).rejects.toThrow("enableOfflineQueue");
});

test("a reset ends an outage, and the data outlasts one that is removed", async () => {
  const redis = client({ port: 7106, retryStrategy: () => 1, maxRetriesPerRequest: null }).on("error", () => {});
  await redis.set("k", 1);
  const outages = [redis.inject({ unreachable: true }), redis.inject({ unreachable: true })];
  outages[0].remove();
  await once(redis, "error");
  outages[1].remove();
  expect(await redis.get("k")).toBe("1");
  redis.inject({ unreachable: true });
  await once(redis, "error");
  reset();
  expect(await redis.get("k")).toBe(null);
});

test("a reset reaches an engine whose address a cluster has taken, and ends a cluster that has no clients", async () => {
  const earlier = client(7105);
  await earlier.set("k", "old");
  const cluster = new Cluster([7104, 7105]);
  await cluster.quit();
  await once(cluster, "end");
  reset();
  expect([await earlier.get("k"), await client(7104).mget("a", "b")]).toEqual([null, [null, null]]);
});

test("a socket's path names one engine, whether it is relative or not", async () => {
  await client({ path: "./redis.sock" }).set("k", "v");
  expect(await client({ path: `${process.cwd()}/redis.sock` }).get("k")).toBe("v");
});
