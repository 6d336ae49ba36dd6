import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import { describe, expect, onTestFinished, test } from "vitest";
import { COMMAND, hasProgram, runBinary, temporaryDir } from "../support/server.js";
import { MAY_MOUNT, smallDisk } from "./small-disk.js";
import { EVERY_TYPE, info, restart, sendAll, start, survey, untilIdle } from "./support.js";

const HAS_CLI = hasProgram("redis-cli", "the tests of putting keys back");

async function compact(server) {
  await server.send("BGREWRITEAOF");
  await untilIdle(server);
}

/** The lines of `onelane log`, without their times and positions. */
const logged = (...args) =>
  runBinary("log", ...args)
    .output.replace(/^\S+Z \d+ /gm, "")
    .trimEnd()
    .split("\n");

const positionOf = (dir, key, name) =>
  new RegExp(`^\\S+ (\\d+) .*"${name}"`, "m").exec(runBinary("log", dir, "--key", key).output)[1];

/** `onelane export ... | redis-cli --pipe`. Returns what the first says. */
function putBack({ dir, port }, ...args) {
  const exported = spawnSync(COMMAND[0], [...COMMAND.slice(1), "export", dir, ...args]);
  const piped = spawnSync("redis-cli", ["-h", "127.0.0.1", "-p", port, "--pipe"], { input: exported.stdout });
  expect(String(piped.stdout)).toContain("errors: 0");
  return String(exported.stderr).trim();
}

describe.runIf(HAS_CLI)("a key from the past", () => {
  test("is put back after five compactions of a busy job queue, and a crash", async () => {
    const server = await start(["--auto-aof-rewrite-min-size", "100kb"]);
    const connection = { host: "127.0.0.1", port: server.port };
    const [queue, worker] = [
      new Queue("mail", { connection }),
      new Worker("mail", async () => {}, { connection, removeOnComplete: { count: 0 } }),
    ];
    await sendAll(server, ["HSET user:42 name Ada", "PEXPIREAT user:42 99999999999999", "DEL user:42", "SET later 1"]);
    for (let round = 0; round < 500 && Number((await info(server)).aof_rewrites) < 6; round++)
      await Promise.all(Array.from({ length: 20 }, () => queue.add("send", { round })));
    await Promise.all([queue.close(), worker.close()]);
    expect(Number((await info(server)).aof_rewrites)).toBeGreaterThan(5);

    const again = await restart(server);
    expect(await info(again)).toMatchObject({ store_earliest_position: "0" });
    const position = positionOf(again.dir, "user:42", "DEL");
    expect(putBack(again, "--position", position, "--key", "user:42")).toBe("Exported 1 key");
    const replies = await sendAll(again, ["HGET user:42 name", "PEXPIRETIME user:42", "GET later"]);
    expect(replies).toEqual(['"Ada"', ":99999999999999", '"1"']);
  });

  test("undoes the half-applied EXEC of the transactions guide, as that shows", async () => {
    const page = readFileSync(new URL("../../../../docs/transactions.md", import.meta.url), "utf8");
    const [, log, exportArgs, value] = /--key stock\n(.*?)\$ onelane export \S+ (.*?) \|.*?GET stock\n(\S+)/s.exec(
      page,
    );
    const server = await start();
    for (const command of ["MSET stock 5 orders oops", "MULTI", "DECR stock", "INCR orders", "EXEC"])
      await server.send(command);
    const withoutTimes = (text) => text.replace(/^\S+Z /gm, "");
    expect(withoutTimes(runBinary("log", server.dir, "--key", "stock").output)).toBe(withoutTimes(log));
    putBack(server, ...exportArgs.split(" "));
    expect(await server.send("GET stock")).toBe(value);
  });

  test("comes back whole, whatever its type and database", async () => {
    const server = await start();
    await sendAll(server, EVERY_TYPE);
    const before = await survey(server);
    await sleep(2);
    const time = new Date().toISOString();
    await sleep(2);
    await sendAll(server, ["FLUSHALL", "SET text other"]);
    await compact(server);
    putBack(server, "--time", time, "--key", "*");
    expect(await survey(server)).toEqual(before);
  });

  test("whose time has passed does not delete a newer one, and comes back only on request", async () => {
    const server = await start();
    await sendAll(server, ["SET é old PX 200", "SET é new", "SELECT 1", "SET é other", "SELECT 0"]);
    const [, position] = /^\S+ (\d+) .*"new"/m.exec(runBinary("log", server.dir).output);
    await sleep(200);
    expect(putBack(server, "--position", position, "--key", "?*")).toContain("Left out 1 key whose time has passed");
    expect(await server.send("GET é")).toBe('"new"');
    expect(putBack(server, "--key", "*", "--db", "1")).toBe("Exported 1 key");
    putBack(server, "--position", position, "--key", "*", "--no-expiry");
    expect(await sendAll(server, ["GET é", "TTL é"])).toEqual(['"old"', ":-1"]);
  });

  test("is treated alike if it is a hash whose fields have expired, and is named as the log shows it", async () => {
    const server = await start();
    const key = '"\\xff\\n*"';
    await sendAll(server, [`HSETEX ${key} PX 200 FIELDS 1 old 1`, `DEL ${key}`, `HSET ${key} new 1`]);
    const point = ["--key", "\\xff\\n\\*", "--position", positionOf(server.dir, "\\xff\\n\\*", "DEL")];
    await sleep(200);
    expect(putBack(server, ...point)).toContain("Left out 1 key");
    expect(await server.send(`HKEYS ${key}`)).toBe('["new"]');
    putBack(server, ...point, "--no-expiry");
    expect(await server.send(`HTTL ${key} FIELDS 1 old`)).toBe("[:-1]");
  });
});

test("the log shows databases and units, and picks commands by key, database and time", async () => {
  const server = await start();
  await sendAll(server, ["SET a 1", "MULTI", "SET b a", "SELECT 2", "MSET x 1 ab 2", "EXEC", "MOVE ab 0"]);
  await compact(server);
  await sleep(2);
  const time = new Date().toISOString();
  await sleep(2);
  await sendAll(server, ["FLUSHDB"]);
  const [set, multi, first, second, exec, move, flush] = [
    '[0] "SET" "a" "1"',
    '[0] "MULTI"',
    '[0]   "SET" "b" "a"',
    '[2]   "MSET" "x" "1" "ab" "2"',
    '[2] "EXEC"',
    '[2] "MOVE" "ab" "0"',
    '[2] "FLUSHDB"',
  ];
  expect(logged(server.dir)).toEqual([set, multi, first, second, exec, move, flush]);
  expect(logged(server.dir, "--key", "[a]?")).toEqual(['[2] "MULTI"', second, exec, move, flush]);
  expect(logged(server.dir, "--db", "0", "--key", "a*")).toEqual([set, move]);
  expect(logged(server.dir, "--since", time)).toEqual([flush]);
  expect(logged(server.dir, "--since", "1h", "--until", time, "--key", "a", "--follow")).toEqual([set]);
});

test("--follow prints writes as they come, across a restart", async () => {
  const server = await start();
  await server.send("SET a 1");
  const child = spawn(COMMAND[0], [...COMMAND.slice(1), "log", server.dir, "--follow"]);
  onTestFinished(() => void child.kill());
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output).toContain('"a"');
  const again = await restart(server);
  await again.send("SET b 2");
  await compact(again);
  await expect.poll(() => output.match(/"SET" "."/g)).toEqual(['"SET" "a"', '"SET" "b"']);
});

test("INFO and check give the earliest moment, and history is gone when CONFIG SET has turned it off", async () => {
  const server = await start();
  expect(await info(server)).toMatchObject({ store_earliest_time: "", store_history_bytes: "0" });
  await server.send("SET secret hunter2");
  const { store_earliest_time: time } = await info(server);
  await server.send("DEL secret");
  await compact(server);
  expect(await info(server)).toMatchObject({ store_earliest_time: time, store_earliest_position: "0" });
  expect(runBinary("check", server.dir).output).toContain(`any moment from position 0, ${time}, to now`);

  const dump = join(temporaryDir(), "dump.rdb");
  expect(runBinary("export", server.dir, dump, "--position", positionOf(server.dir, "secret", "DEL")).status).toBe(0);
  expect(readFileSync(dump, "latin1")).toContain("hunter2");

  const copy = temporaryDir();
  expect(runBinary("backup", server.dir, copy).output).toContain("does not take the history");
  expect(readdirSync(copy)).toEqual(["onelane.db"]);
  expect(readFileSync(join(copy, "onelane.db"), "latin1")).not.toContain("hunter2");

  expect(await server.send("CONFIG SET store-history-seconds 0")).toBe("+OK");
  expect(existsSync(join(server.dir, "onelane.db-history"))).toBe(false);
  expect(await info(server)).toMatchObject({ store_history_bytes: "0" });
  expect(logged(server.dir)).toEqual([""]);
});

test.runIf(MAY_MOUNT).each(["runs", "is stopped"])(
  "history gives its room to writers if another program fills the disk while the server %s",
  async (state) => {
    const disk = await smallDisk(200);
    let server = await start([], disk.place);
    const write = () => server.send("SET", "k", randomBytes(2 ** 20).toString("latin1"));
    for (let mib = 0; mib < 16; mib++) await write();
    await compact(server);
    expect(Number((await info(server)).store_history_bytes)).toBeGreaterThan(16 * 2 ** 20);
    // A server that saw the disk filling would give its history's room to the other program.
    if (state === "runs") process.kill(server.pid, "SIGSTOP");
    else await server.stop();
    disk.fill();
    if (state === "runs") process.kill(server.pid, "SIGCONT");
    else server = await start([], disk.place);
    for (let mib = 0; mib < 4; mib++)
      expect([await write(), await server.send("WAITAOF 1 0 0")]).toEqual(["+OK", "[:1, :0]"]);
    await expect.poll(() => info(server)).toMatchObject({ store_history_bytes: "0" });
    expect(server.output()).toContain("disk is short of space");
    expect(server.output()).not.toContain("Writes are refused");
  },
);
