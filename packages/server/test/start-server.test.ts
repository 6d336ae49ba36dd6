import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../src/index.js";
import { temporaryDir } from "./support/server.js";
import { connect, encode } from "./support/wire.js";

async function start(options) {
  const server = await startServer(options);
  onTestFinished(server.close);
  return server;
}

test("advancing the clock expires keys, moves TIME and times out blocked clients", async () => {
  const server = await start();
  const [client, blocked] = [await connect(server.port), await connect(server.port)];
  await client.send("SET session 1 EX 3600");
  await client.send("EVAL", "for i = 1, 50000 do redis.call('SET', i, 1, 'EX', 3600) end", 0);
  blocked.write(encode("BLPOP", "jobs", 3600));
  await expect.poll(() => client.send("INFO clients")).toContain("blocked_clients:1");
  const earliest = Math.floor(Date.now() / 1000) + 7199;

  await server.advanceClock(7_200_000);
  expect(await client.send("DBSIZE")).toBe(":0");
  expect(await client.send("GET session")).toBe("nil");
  expect(await blocked.read()).toBe("nil-array");
  expect(Number(JSON.parse(await client.send("TIME"))[0])).toBeGreaterThanOrEqual(earliest);
  for (const ms of [-1, 1e300]) await expect(server.advanceClock(ms)).rejects.toThrow(RangeError);
});

test("a seed repeats the random choices", async () => {
  const draws = [];
  for (const seed of [1, 1, 2]) {
    const client = await connect((await start({ seed })).port);
    await client.send("SADD", "cards", ...Array.from({ length: 1000 }, (_, i) => i));
    draws.push(await client.send("SPOP cards 8"));
  }
  expect(draws[1]).toBe(draws[0]);
  expect(draws[2]).not.toBe(draws[0]);
});

test("a client reconnects across a restart and a crash, and data in a dir is kept", async () => {
  const server = await start({ dir: temporaryDir() });
  const redis = new Redis(server.url, { maxRetriesPerRequest: null }).on("error", () => {});
  onTestFinished(() => redis.disconnect());
  await redis.incr("n");
  await server.restart();
  await redis.incr("n");
  await server.crash();
  await expect(connect(server.port)).rejects.toThrow("ECONNREFUSED");
  await server.restart();
  expect(await redis.incr("n")).toBe(3);
});

test("a crash that overlaps a restart leaves the server down", async () => {
  const server = await start();
  await Promise.all([server.restart(), server.crash()]);
  await expect(connect(server.port)).rejects.toThrow("ECONNREFUSED");
});

test("without a dir nothing is read or written, even when a client asks", async () => {
  const before = readdirSync(".");
  const server = await start();
  const client = await connect(server.port);
  await client.send("SET k v");
  for (const line of ["SAVE", "BGSAVE", "BGREWRITEAOF", "CONFIG SET appendonly yes"])
    expect(await client.send(line)).toMatch(/^-ERR/);
  await server.restart();
  expect(await (await connect(server.port)).send("DBSIZE")).toBe(":0");
  expect(readdirSync(".")).toEqual(before);
});

test("SHUTDOWN ends that server alone, and no signal handler is installed", async () => {
  const handlers = process.listenerCount("SIGTERM");
  const [first, second] = [await start(), await start()];
  expect(process.listenerCount("SIGTERM")).toBe(handlers);
  expect(await (await connect(first.port)).send("SHUTDOWN")).toBe("closed");
  expect(await first.stopped).toBeUndefined();
  expect(await (await connect(second.port)).send("PING")).toBe("+PONG");
});

test("a taken port or a bad setting rejects with its cause", async () => {
  const { port } = await start();
  await expect(startServer({ port })).rejects.toThrow("already in use");
  await expect(startServer({ settings: { maxclients: "lots" } })).rejects.toThrow("maxclients");
});

test.each([
  [{ requirepass: "secret" }, "Unknown option 'requirepass'. Give it in 'settings'"],
  [{ dir: "" }, "'dir' must be"],
  [{ onLog: console }, "'onLog' must be"],
  [0, "must be an object"],
])("a bad option is refused before anything starts (%#)", async (options, message) => {
  await expect(start(options)).rejects.toThrow(message);
});

test("a port and a dir among the settings last across a restart, and undefined sets nothing", async () => {
  const { port, restart } = await start({ settings: { port: 0, DIR: temporaryDir(), requirepass: undefined } });
  await (await connect(port)).send("SET k 1");
  await restart();
  expect(await (await connect(port)).send("EXISTS k")).toBe(":1");
});

test("a log listener that throws holds up no script, and node:test's fake timers hold up no close", () => {
  const program = `
    const { once } = require("node:events");
    process.on("uncaughtException", () => {});
    require("./dist/server.js").startServer({ onLog() { throw new Error("faulty"); } }).then(async (server) => {
      const socket = require("node:net").connect(server.port, "127.0.0.1").on("error", () => {});
      const script = "for i = 1, 1000 do redis.log(3, 'x') end return string.rep('x', 3e7)";
      socket.write('EVAL "' + script + '" 0\\r\\n');
      await once(socket, "readable"); // And the rest is never read.
      require("node:test").mock.timers.enable();
      await server.close();
      socket.destroy();
      console.log("closed");
    });`;
  const options = { cwd: new URL("..", import.meta.url), timeout: 30_000, stdio: "pipe", encoding: "utf8" };
  expect(execFileSync(process.execPath, ["-e", program], options)).toContain("closed");
});

test.runIf(process.platform === "linux")("starting and closing leaves no thread or descriptor behind", async () => {
  const dir = temporaryDir();
  const held = () => ["task", "fd"].map((kind) => readdirSync(`/proc/self/${kind}`).length);
  await (await startServer({ dir })).close();
  const before = held();
  for (const options of [{}, { dir }, {}, { dir }]) await (await startServer(options))[Symbol.asyncDispose]();
  await expect.poll(() => held().map((count, i) => Math.max(count - before[i], 0))).toEqual([0, 0]);
});

test("a server's rings are not the program's to collect", async () => {
  const before = process.memoryUsage().arrayBuffers;
  await start();
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 20);
});
