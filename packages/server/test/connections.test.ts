import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { launch } from "./support/server.js";
import { encode } from "./support/wire.js";

const MEMORY = ["--appendonly", "no"];
const MIB = 2 ** 20;
const counted = (count) => Array.from({ length: count }, (_, i) => `:${i + 1}\r\n`).join("");

describe.each([1, 4])("with %i I/O threads", (threads) => {
  test("pipelines, large values and many clients are served in order, and SIGTERM exits cleanly", async () => {
    const server = await launch(["--io-threads", threads]);
    const clients = await Promise.all(Array.from({ length: 40 }, server.connect));
    const value = randomBytes(5 * MIB).toString("latin1");
    const [first, ...others] = clients;
    first.socket.end(encode("SET", "big", value) + encode("GET", "big"), "latin1");
    for (const [i, client] of others.entries()) client.socket.end(encode("INCR", `counter:${i}`).repeat(3000));

    expect((await first.readToEnd()) === `+OK\r\n$${value.length}\r\n${value}\r\n`).toBe(true);
    for (const client of others) expect(await client.readToEnd()).toBe(counted(3000));
    expect(await server.stop("SIGTERM")).toBe(0);
  });
});

test("a malformed frame closes that connection only, after the requests before it", async () => {
  const server = await launch(MEMORY);
  const [bad, good] = [await server.connect(), await server.connect()];
  bad.write("SET k 1\r\n*1\r\n:1\r\nSET k 2\r\n");
  expect(await bad.readToEnd()).toBe("+OK\r\n-ERR Protocol error: expected '$', got ':'\r\n");
  expect(await good.send("GET k")).toBe('"1"');
});

test("a client that leaves while blocked takes no element", async () => {
  const server = await launch(MEMORY);
  const [leaver, other] = [await server.connect(), await server.connect()];
  leaver.write(encode("BLPOP", "jobs", 0));
  await expect.poll(() => other.send("INFO clients")).toContain("blocked_clients:1");
  leaver.close();
  await expect.poll(() => other.send("INFO clients")).toContain("blocked_clients:0");
  expect([await other.send("RPUSH jobs one"), await other.send("LLEN jobs")]).toEqual([":1", ":1"]);
});

test("large frames need authentication, which may come in the same packet", async () => {
  const server = await launch([...MEMORY, "--requirepass", "secret"]);
  const [stranger, member] = [await server.connect(), await server.connect()];
  stranger.write("*1\r\n$20000\r\n");
  expect(await stranger.readToEnd()).toBe("-ERR Protocol error: unauthenticated bulk length\r\n");
  member.socket.end(encode("AUTH", "secret") + encode("APPEND", "k", "x".repeat(20_000)));
  expect(await member.readToEnd()).toBe("+OK\r\n:20000\r\n");
});

test("a client that does not read is held back, and gets every reply once it does", async () => {
  const server = await launch(MEMORY);
  const [hoarder, other] = [await server.connect(), await server.connect()];
  await other.send("SET", "big", "x".repeat(MIB));
  hoarder.socket.pause().end((encode("GET", "big") + encode("INCR", "served")).repeat(120));
  const served = async () => Number((await other.send("INCRBY served 0")).slice(1));
  await expect.poll(served).toBeGreaterThanOrEqual(60);
  expect(await served()).toBeLessThan(120);
  hoarder.socket.resume();
  expect((await hoarder.readToEnd()).endsWith("\r\n:120\r\n")).toBe(true);
});

test("limits on clients, input, output and idleness each disconnect the client that passes them", async () => {
  const server = await launch([
    ...MEMORY,
    "--client-query-buffer-limit",
    "1mb",
    "--client-output-buffer-limit",
    "pubsub 1mb 0 0",
  ]);
  const [admin, talker, deaf, idler] = await Promise.all(Array.from({ length: 4 }, server.connect));

  talker.write(encode("SET", "k", "x".repeat(2 * MIB)));
  expect(await talker.read()).toBe("closed");

  await deaf.send("SUBSCRIBE news");
  deaf.socket.pause();
  await expect.poll(() => admin.send("PUBLISH", "news", "x".repeat(MIB / 2)), { interval: 1 }).toBe(":0");

  expect(await admin.send("CONFIG SET maxclients 2")).toBe("+OK");
  expect(await (await server.connect()).readToEnd()).toBe("-ERR max number of clients reached\r\n");

  expect(await admin.send("CONFIG SET timeout 1")).toBe("+OK");
  expect(await idler.read()).toBe("closed");
});

test("one client's slow pipeline does not keep another waiting until it ends", async () => {
  const server = await launch(MEMORY);
  const [hog, other] = [await server.connect(), await server.connect()];
  hog.write(encode("EVAL", "for i = 1, 2e6 do end return redis.call('INCR', 'done')", 0).repeat(5000));
  expect(await hog.read()).toBe(":1");
  expect(Number((await other.send("INCRBY done 0")).slice(1))).toBeLessThan(5000);
});
