import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "../support/server.js";
import { connect, encode } from "../support/wire.js";
import { EVERY_TYPE, info, moodyStore, restart, sendAll, start, survey, tryToStart, untilIdle } from "./support.js";

/** Counts as fast as it can until the returned function is called, which gives the last count acknowledged. */
async function keepCounting(server) {
  const { send } = await server.connect();
  let [count, isOn] = [0, true];
  const counting = (async () => {
    while (isOn && count < 100_000) count = Number((await send("INCR count")).slice(1));
  })();
  return () => {
    isOn = false;
    return counting.then(() => `"${count}"`);
  };
}

test("the server says what its settings can lose, at the start and when they change", async () => {
  const server = await start();
  await expect.poll(server.output).toMatch(/everysec.*a crash loses no acknowledged write.*about the last second/);
  await sendAll(server, ["CONFIG SET appendfsync async", "CONFIG SET appendonly no"]);
  await expect.poll(server.output).toMatch(/async.*still on their way.*\n.*memory only/);
});

test("a server that keeps its data in memory writes no file", async () => {
  const server = await start(["--appendonly", "no"]);
  await server.send("SET k v");
  expect(await server.send("WAITAOF 1 0 0")).toMatch(/^-ERR WAITAOF cannot be used when numlocal is set/);
  expect(await server.send("WAITAOF 0 0 0")).toBe("[:0, :0]");
  expect(await server.stop("SIGTERM")).toBe(0);
  expect(readdirSync(server.dir)).toEqual([]);
});

test("INFO shows what is at risk, until WAITAOF has it synced", async () => {
  const server = await start(["--appendfsync", "no"]);
  await sendAll(server, ["SET a 1", "SET b 2"]);
  const positions = { store_accepted_position: "100", store_written_position: "100" };
  const atRisk = { store_synced_position: "0", at_risk_commands: "2", at_risk_bytes: "100" };
  expect(await info(server)).toMatchObject({ ...positions, ...atRisk });
  await expect.poll(async () => Number((await info(server)).at_risk_ms)).toBeGreaterThan(0);
  expect(await server.send("WAITAOF 1 0 0")).toBe("[:1, :0]");
  const safe = { store_synced_position: "100", at_risk_commands: "0", at_risk_bytes: "0", at_risk_ms: "0" };
  expect(await info(server)).toMatchObject({ ...positions, ...safe });
  expect(await server.send("WAITAOF 1 1 20")).toBe("[:1, :0]");
});

test("a reply waits for just what its policy says, and so does a read of that write", async () => {
  const store = moodyStore();
  const server = await start(store.flags, store);
  const [writer, reader] = [await server.connect(), await server.connect()];
  for (const [policy, method] of [
    ["always", "sync"],
    ["everysec", "append"],
    ["no", "append"],
  ]) {
    await server.send(`CONFIG SET appendfsync ${policy}`);
    store.set("stall", method);
    writer.write(encode("SET", "k", policy));
    expect(await writer.read({ silenceMs: 150 })).toBe("silence");
    reader.write(encode("GET", "k"));
    const early = await reader.read({ silenceMs: 50 });
    expect(early).not.toBe(`"${policy}"`);
    store.clear("stall", method);
    expect(await writer.read()).toBe("+OK");
    if (early === "silence") await reader.read();
  }
  store.set("stall", "append");
  await sendAll(server, ["CONFIG SET appendfsync async", "SET k async"]);
  expect(await server.send("WAITAOF 1 0 50")).toBe("[:0, :0]");
  store.clear("stall", "append");
  expect(await server.send("WAITAOF 1 0 0")).toBe("[:1, :0]");
});

test("every type comes back from the log, and from a compaction under writes", async () => {
  let server = await start();
  await sendAll(server, [...EVERY_TYPE, "SET count 0"]);
  const before = await survey(server);
  server = await restart(server);
  expect(await survey(server)).toEqual(before);

  const stopCounting = await keepCounting(server);
  expect(await server.send("BGREWRITEAOF")).toBe("+Background append only file rewriting started");
  await untilIdle(server);
  expect(Number((await info(server)).store_snapshot_position)).toBeGreaterThan(0);
  const count = await stopCounting();
  server = await restart(server);
  expect([await survey(server), await server.send("GET count")]).toEqual([before, count]);
});

test("the store is compacted by itself once its log has grown", async () => {
  const server = await start(["--auto-aof-rewrite-min-size", "100kb"]);
  for (let i = 0; i < 12; i++) await server.send("SET", "k", "x".repeat(10_000));
  await expect.poll(async () => Number((await info(server)).aof_base_size)).toBeGreaterThan(10_000);
  expect(Number((await info(server)).aof_current_size)).toBeLessThan(50_000);
});

test("appendonly goes off and on under writes without a gap", async () => {
  const server = await start();
  const stopCounting = await keepCounting(server);
  await sendAll(server, ["SET gone 1", "CONFIG SET appendonly no", "DEL gone", "SET unlogged 1"]);
  await sendAll(server, ["CONFIG SET appendonly yes", "SET logged 1"]);
  const count = await stopCounting();
  expect(await (await restart(server)).send("MGET gone unlogged logged count")).toBe(`[nil, "1", "1", ${count}]`);
});

test("replies wait for the store whether it holds more or less than this process has written", async () => {
  const store = moodyStore();
  const flags = [...store.flags, "--appendfsync", "always"];
  const first = await start(flags, store);
  await first.send("SET", "padding", "x".repeat(1000));
  const server = await restart(first, flags);
  async function expectWriteToWait() {
    const writer = await server.connect();
    store.set("stall", "append");
    writer.write(encode("SET", "k", "v"));
    expect(await writer.read({ silenceMs: 150 })).toBe("silence");
    store.clear("stall", "append");
    expect(await writer.read()).toBe("+OK");
    expect(await writer.send("WAITAOF 1 0 0")).toBe("[:1, :0]");
  }
  await expectWriteToWait();

  await server.send("CONFIG SET appendonly no");
  for (const name of readdirSync(store.dir)) if (name.startsWith("onelane.db")) rmSync(join(store.dir, name));
  await sendAll(server, ["CONFIG SET appendonly yes"]);
  expect(await info(server)).toMatchObject({ store_accepted_position: "0" });
  await expectWriteToWait();
});

test("a store in use is refused to a second server, at its start or later", async () => {
  const { dir } = await start();
  expect(tryToStart(dir)).toMatchObject({ status: 1, output: expect.stringContaining("in use by another server") });
  const second = await start(["--appendonly", "no"], { dir });
  expect(await second.send("CONFIG SET appendonly yes")).toMatch(/^-ERR CONFIG SET failed.*in use by another server/);
  expect(await second.send("CONFIG GET appendonly")).toBe('["appendonly", "no"]');
});

test("SIGTERM loses nothing of a backlog, even of a value larger than the ring", async () => {
  const server = await start(["--appendfsync", "async"]);
  await server.send("SETRANGE big 20000000 x");
  await server.send("EVAL", "redis.call('SET', 'copy', redis.call('GET', 'big'))", 0);
  expect(await (await restart(server, [], "SIGTERM")).send("STRLEN copy")).toBe(":20000001");
});

test("clients get LOADING while the store is read, and a stop then changes nothing", async () => {
  const store = moodyStore();
  let server = await start(store.flags, store);
  await sendAll(server, ["SET k v", "BGREWRITEAOF"]);
  await untilIdle(server);
  await server.stop();

  store.set("stall", "readSnapshot");
  const port = await freePort();
  const flags = [...store.flags, "--appendonly", "no", "--save", "1 1"];
  const loading = start(flags, { dir: store.dir, port }).catch((error) => error.message);
  await expect.poll(async () => (await connect(port)).send("GET k")).toMatch(/^-LOADING/);
  const client = await connect(port);
  expect(await info(client)).toMatchObject({ loading: "1", loading_loaded_bytes: "0" });
  client.write(encode("SHUTDOWN"));
  expect(await client.read({ silenceMs: 100 })).toMatch(/silence|closed/);
  store.clear("stall", "readSnapshot");
  expect(await loading).toContain("The server did not start (0)");
  expect(existsSync(join(store.dir, "dump.rdb"))).toBe(false);

  server = await start([], store);
  expect(await server.send("GET k")).toBe('"v"');
});
