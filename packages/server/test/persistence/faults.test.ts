import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { binDir, PASSWORD, startPostgres } from "../../../persist/test/support/postgres.js";
import { hasProgram } from "../support/server.js";
import { encode } from "../support/wire.js";
import { EVERY_TYPE, info, moodyStore, restart, sendAll, start, survey, tryToStart, untilIdle } from "./support.js";

test.runIf(hasProgram("prlimit", "the test of a full disk"))(
  "on a full disk no write is falsely acknowledged, reads go on, and the server recovers by itself",
  async () => {
    const server = await start();
    const limitFiles = (bytes) => execFileSync("prlimit", [`--pid=${server.pid}`, `--fsize=${bytes}:`]);
    await server.send("SET before 1");
    limitFiles(100_000);
    expect(await (await server.connect()).send("SET", "doubtful", "x".repeat(200_000))).toBe("closed");
    await expect.poll(async () => (await server.connect()).send("GET before")).toBe('"1"');
    expect(await server.send("SET refused 1")).toMatch(/^-MISCONF Errors writing to the AOF file: /);
    expect(await server.send("EVAL", "return redis.call('SET', 'refused', 1)", 0)).toMatch(/^-MISCONF/);
    expect(await info(server)).toMatchObject({ aof_last_write_status: "err" });

    limitFiles("unlimited");
    await expect.poll(() => server.send("SET after 1")).toBe("+OK");
    expect(await (await restart(server)).send("MGET before refused after")).toBe('["1", nil, "1"]');
  },
);

test("the server will not stop while that would lose acknowledged writes", async () => {
  const store = moodyStore();
  const server = await start([...store.flags, "--appendfsync", "async"], store);
  store.set("fail", "append");
  await server.send("SET k v");
  expect(await server.send("SHUTDOWN")).toBe("-ERR Errors trying to SHUTDOWN. Check logs.");
  store.clear("fail", "append");
  expect(await (await restart(server, [], "SIGTERM")).send("GET k")).toBe('"v"');
});

test("the server will not stop if the log that it was turning on then fails", async () => {
  const store = moodyStore();
  const server = await start([...store.flags, "--appendonly", "no"], store);
  await server.send("SET k v");
  store.set("stall", "commitDraft");
  store.set("fail", "commitDraft");
  (await server.connect()).write(encode("CONFIG", "SET", "appendonly", "yes"));
  await expect.poll(() => info(server)).toMatchObject({ aof_rewrite_in_progress: "1" });
  const stopper = await server.connect();
  stopper.write(encode("SHUTDOWN"));
  expect(await stopper.read({ silenceMs: 100 })).toBe("silence");
  store.clear("stall", "commitDraft");
  expect(await stopper.read()).toBe("-ERR Errors trying to SHUTDOWN. Check logs.");
});

test("a compaction that fails is reported, and costs nothing", async () => {
  const store = moodyStore();
  const server = await start(store.flags, store);
  store.set("fail", "commitDraft");
  await sendAll(server, ["SET before 1", "BGREWRITEAOF"]);
  await untilIdle(server);
  expect(await info(server)).toMatchObject({ aof_last_bgrewrite_status: "err", aof_last_write_status: "ok" });
  await server.send("SET after 1");
  expect(await (await restart(server)).send("MGET before after")).toBe('["1", "1"]');
});

test.runIf(hasProgram("prlimit", "the test of descriptors running out"))(
  "a compaction that finds no descriptor to spare fails, the server goes on, and a later one succeeds",
  async () => {
    const server = await start();
    const limitDescriptors = (count) => execFileSync("prlimit", [`--pid=${server.pid}`, `--nofile=${count}:`]);
    await server.send("SET k v");
    limitDescriptors(3);
    await server.send("BGREWRITEAOF");
    await expect.poll(() => info(server)).toMatchObject({ aof_last_bgrewrite_status: "err" });
    limitDescriptors(1000);
    await sendAll(server, ["SET after 1", "BGREWRITEAOF"]);
    await expect.poll(() => info(server)).toMatchObject({ aof_last_bgrewrite_status: "ok" });
    expect(await (await restart(server)).send("MGET k after")).toBe('["v", "1"]');
  },
);

test("while save points are all that keeps the data, a failed save stops writes and a shutdown", async () => {
  const server = await start(["--appendonly", "no", "--save", "3600 1"]);
  mkdirSync(join(server.dir, "dump.rdb"));
  expect(await server.send("SAVE")).toMatch(/^-ERR Saving failed: /);
  expect(await server.send("SET k v")).toMatch(/^-MISCONF Redis is configured to save RDB snapshots/);
  expect(await server.send("SHUTDOWN")).toBe("-ERR Errors trying to SHUTDOWN. Check logs.");
  rmdirSync(join(server.dir, "dump.rdb"));
  await sendAll(server, ["SAVE", "SET k v"]);
});

test("a damaged store is refused with the place and the way out, and it and its WAL are left untouched", async () => {
  const server = await start();
  await sendAll(server, ["SET a precious", ...Array(50).fill(`SET filler ${"x".repeat(2000)}`)]);
  await server.stop("SIGTERM");
  const after = await start([], server);
  await sendAll(after, ["SET in the-wal", "WAITAOF 1 0 0"]);
  await after.stop();

  const files = ["onelane.db", "onelane.db-wal"].map((name) => join(server.dir, name));
  writeFileSync(files[0], readFileSync(files[0], "latin1").replaceAll("precious", "Precious"), "latin1");
  const contents = () => files.map((file) => readFileSync(file, "hex"));
  const before = contents();
  const { status, output } = tryToStart(server.dir);
  expect(status).toBe(1);
  expect(output).toMatch(/is damaged: at log position 0, a record fails its checksum.*onelane restore/);
  expect(contents()).toEqual(before);
});

test("a sound store that other settings cannot load is not called damaged", async () => {
  const server = await start();
  await sendAll(server, ["SELECT 9", "SET k v"]);
  await server.stop();
  const { status, output } = tryToStart(server.dir, "--databases", 4);
  expect([status, output]).toEqual([1, expect.stringMatching(/out of range.*Use the settings.*databases/)]);
  expect(output).not.toContain("damaged");
});

if (!binDir) console.warn("Skipped the server on PostgreSQL: initdb was not found");

test.runIf(binDir)("a server in an empty folder recovers all from PostgreSQL, and shows no password", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const flags = ["--store", await postgres.newStore()];
  const first = await start(flags);
  await sendAll(first, [...EVERY_TYPE, "BGREWRITEAOF"]);
  await untilIdle(first);
  await first.send("RPUSH list logged");
  const before = await survey(first);
  await first.stop();

  const second = await start(flags);
  expect(await survey(second)).toEqual(before);
  const shown = [...(await sendAll(second, ["INFO everything", "CONFIG GET *"])), first.output(), second.output()];
  expect(shown.join()).toContain(`postgres://127.0.0.1:${postgres.port}`);
  expect(shown.join()).not.toContain(PASSWORD);
});
