import { once } from "node:events";
import { Socket } from "node:net";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Redis } from "../../src/ioredis.js";
import {
  createClient,
  createClientPool,
  createCluster,
  createMultiDbClient,
  createSentinel,
  ErrorReply,
} from "../../src/redis.js";
import { inject, record, reset } from "../../src/testing.js";

beforeEach(() => {
  const dial = vi.spyOn(Socket.prototype, "connect").mockImplementation(() => expect.unreachable());
  return () => {
    expect(dial).not.toHaveBeenCalled();
    dial.mockRestore();
  };
});

afterEach(() => {
  vi.useRealTimers();
  reset();
});

async function connected(client) {
  onTestFinished(() => client.destroy());
  await client.on("error", () => {}).connect();
  return client;
}

test.each([2, 3])("a client shares the engine of its address with ioredis, in RESP%i", async (RESP) => {
  const client = await connected(createClient({ url: "rediss://app:secret@Cache.invalid:6380/1", RESP }));
  const redis = new Redis("redis://cache.invalid:6380/1");
  onTestFinished(() => redis.disconnect());
  await client.json.set("doc", "$", { tags: ["a"] });
  await redis.call("JSON.ARRAPPEND", "doc", "$.tags", '"b"');
  expect(await client.json.get("doc")).toEqual({ tags: ["a", "b"] });
  await expect(client.incr("doc")).rejects.toBeInstanceOf(ErrorReply);
});

test("a copy stays in the process, whatever it overrides", async () => {
  const first = await connected(createClient({ database: 2 }));
  await first.set("k", "v");
  const same = await connected(first.duplicate({ socket: { host: "127.0.0.1" } }));
  const other = await connected(same.duplicate().duplicate({ socket: { port: 1 } }));
  expect([await same.get("k"), await other.get("k")]).toEqual(["v", null]);
});

test("a pool blocks on one connection while another pushes", async () => {
  const pool = await connected(createClientPool({}, { minimum: 2 }));
  const [popped] = await Promise.all([pool.blPop("q", 0), pool.rPush("q", "job")]);
  expect(popped).toEqual({ key: "q", element: "job" });
});

test("the client-side cache answers, and is invalidated", async () => {
  const [cached, writer] = [createClient({ clientSideCache: { ttl: 0 } }), createClient()];
  await Promise.all([cached, writer].map(connected));
  const reads = record({ command: "get" });
  await writer.set("k", "old");
  expect([await cached.get("k"), await cached.get("k"), reads.commands.length]).toEqual(["old", "old", 1]);
  await writer.set("k", "new");
  expect(await cached.get("k")).toBe("new");
});

test("a cluster and a Sentinel find the data of ioredis's", async () => {
  const nodes = [7200, 7201].map((port) => ({ host: "node.invalid", port }));
  const cluster = await connected(createCluster({ rootNodes: nodes.map((socket) => ({ socket })) }));
  const sentinel = await connected(
    createSentinel({ name: "main db", sentinelRootNodes: [{ host: "s.invalid", port: 1 }] }),
  );
  await Promise.all([cluster.set("k", "cluster"), sentinel.set("k", "sentinel")]);
  const { Cluster } = await import("../../src/ioredis.js");
  const others = [new Cluster(nodes.slice(1)), new Redis({ sentinels: [{}], name: "main db" })];
  onTestFinished(() => others.map((other) => other.disconnect()));
  expect(await Promise.all(others.map((other) => other.get("k")))).toEqual(["cluster", "sentinel"]);
});

test("a client that fails over between databases stays in the process", async () => {
  const member = (host) => ({ options: { url: `redis://${host}.invalid` } });
  const { client, controller } = createMultiDbClient({ databases: [member("east")] });
  await connected(client);
  await controller.addDatabase(member("west"));
  expect(await client.incr("n")).toBe(1);
});

test("it works under fake timers, which also govern a socket's time-out", async () => {
  vi.useFakeTimers();
  const client = await connected(createClient({ socket: { socketTimeout: 5000 } }));
  await client.set("k", "v", { PX: 1000 });
  vi.advanceTimersByTime(1001);
  expect(await client.get("k")).toBe(null);
  const fault = inject({ command: "get", delayMs: 60_000 });
  const reply = client.get("k").catch((error) => error);
  await vi.advanceTimersByTimeAsync(5000);
  expect([fault.hits, (await reply).message]).toEqual([1, expect.stringContaining("Socket timeout")]);
});

test("an outage refuses a client as a closed port does", async () => {
  const client = await connected(createClient());
  using _outage = inject({ unreachable: true });
  expect((await once(client, "error"))[0].message).toBe("Socket closed unexpectedly");
  const refused = createClient({ url: "redis://new.invalid", socket: { reconnectStrategy: false } });
  await expect(refused.on("error", () => {}).connect()).rejects.toThrow("connect ECONNREFUSED new.invalid:6379");
});
