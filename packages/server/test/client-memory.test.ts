import { EngineCore, machineMemoryBytes, newSettings } from "@onelane/engine/border";
import { expect, test, vi } from "vitest";
import { ClientMemory } from "../src/serving/client-memory.js";
import { serverProbe } from "../src/serving/memory-probe.js";
import { ServerClock } from "../src/serving/server-clock.js";
import { launch } from "./support/server.js";
import { encode } from "./support/wire.js";

const MIB = 2 ** 20;

async function limitedTo(...flags) {
  const server = await launch(["--appendonly", "no", "--maxmemory-clients", ...flags]);
  const admin = await server.connect();
  const evicted = async () => Number(/evicted_clients:(\d+)/.exec(await admin.send("INFO stats"))[1]);
  return { server, admin, evicted };
}

const unfinishedSet = (bytes) => encode("SET", "k", "x".repeat(bytes)).slice(0, -2);

test.each([
  ["unfinished requests", unfinishedSet],
  [
    "queued transactions",
    (bytes) => encode("MULTI") + encode("SET", "k", "x".repeat(MIB / 4)).repeat((4 * bytes) / MIB),
  ],
])("when %s together pass the limit, only the client with the largest is dropped", async (_, holding) => {
  const { server, admin, evicted } = await limitedTo("5mb");
  const [large, small] = [await server.connect(), await server.connect()];
  large.write(holding(4 * MIB));
  await expect.poll(() => admin.send("CLIENT LIST")).toMatch(/tot-mem=4\d{6} /);
  expect(await evicted()).toBe(0);
  small.write(holding(2 * MIB));
  await large.readToEnd();
  await expect.poll(() => admin.send("CLIENT LIST")).toMatch(/tot-mem=2\d{6} /);
  expect(await evicted()).toBe(1);
});

test("replies that nobody reads count, even after QUIT", async () => {
  const { server, admin, evicted } = await limitedTo("50%", "--maxmemory", "120mb");
  expect(await admin.send("CONFIG GET maxmemory-clients")).toContain('"50%"');
  await admin.send("SETRANGE", "big", 30 * MIB, "x");
  for (let n = 0; n < 4; n++) {
    const client = await server.connect();
    client.socket.pause();
    client.write(encode("GET", "big") + encode("QUIT"));
    await expect.poll(() => admin.send("INFO commandstats")).toContain(`cmdstat_quit:calls=${n + 1},`);
  }
  await expect.poll(evicted).toBeGreaterThan(0);
});

test("CLIENT NO-EVICT spares a client", async () => {
  const { server, evicted } = await limitedTo("1mb");
  const client = await server.connect();
  await client.send("CLIENT NO-EVICT ON");
  expect(await client.send("SET", "k", "x".repeat(4 * MIB))).toBe("+OK");
  expect(await evicted()).toBe(0);
});

test("replies that have been read do not count", async () => {
  const { server, admin, evicted } = await limitedTo("256kb");
  await admin.send("SET", "k", "x".repeat(50_000));
  for (let n = 0; n < 30; n++) expect(await (await server.connect()).send("GET k")).toHaveLength(50_002);
  expect(await evicted()).toBe(0);
});

test("with no limit set, clients may hold a quarter of the machine's memory", () => {
  const holder = (share) => ({ heldBytes: share * machineMemoryBytes(), isEvictable: true, cut: vi.fn() });
  const holders = [holder(0.1), holder(0.11), holder(0.09)];
  const host = { clock: new ServerClock(0), random: Math.random, log() {}, memory: serverProbe(), isServer: true };
  new ClientMemory(new EngineCore(host, newSettings()), () => holders, { evictions: 0 }).count(1);
  expect(holders.map(({ cut }) => cut.mock.calls.length)).toEqual([0, 1, 0]);
});
