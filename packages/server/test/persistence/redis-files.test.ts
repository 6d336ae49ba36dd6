import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AofReader } from "../../src/persistence/loading/aof-reader.js";
import { hasProgram, temporaryDir } from "../support/server.js";
import { encode } from "../support/wire.js";
import { EVERY_TYPE, info, restart, sendAll, start, survey, tryToStart, untilIdle } from "./support.js";

const withRedis = test.runIf(hasProgram("redis-server", "the exchange of files with Redis"));
const REDIS = { command: ["redis-server"] };
const LOG_OFF = ["--appendonly", "no", "--save", "3600 1"];

function dirWith(name, text) {
  const dir = temporaryDir();
  writeFileSync(join(dir, name), text, "latin1");
  return dir;
}

withRedis("data of every type goes from Redis's dump.rdb to Onelane, and back unchanged", async () => {
  const redis = await start([], REDIS);
  await sendAll(redis, [...EVERY_TYPE, "SAVE"]);
  const original = await survey(redis);
  let server = await restart(redis);
  rmSync(join(server.dir, "dump.rdb"));
  server = await restart(server);
  expect(await survey(server)).toEqual(original);

  await sendAll(server, ["SAVE"]);
  expect(statSync(join(server.dir, "dump.rdb")).mode & 0o777).toBe(0o600);
  await server.stop();
  expect(await survey(await start([], { ...REDIS, dir: server.dir }))).toEqual(original);
});

withRedis.each(["yes", "no"])("Redis's appendonlydir is imported, with aof-use-rdb-preamble %s", async (preamble) => {
  const flags = ["--appendonly", "yes", "--aof-use-rdb-preamble", preamble, "--aof-timestamp-enabled", "yes"];
  const redis = await start(flags, REDIS);
  await sendAll(redis, ["SET stale 1", "SAVE", "DEL stale", ...EVERY_TYPE, "BGREWRITEAOF"]);
  await untilIdle(redis);
  await sendAll(redis, ["MULTI", "RPUSH list later", "XREADGROUP GROUP group bob STREAMS stream >", "EXEC"]);
  await redis.stop("SIGTERM");
  const again = await start(flags, { ...REDIS, dir: redis.dir });
  const original = await survey(again);
  expect(await survey(await restart(again))).toEqual(original);
});

test("an AOF reads the same however it is split, and its time stamps are not taken for values", () => {
  const commands = [
    ["SET", "#k", "a\r\n#TS:2\r\n"],
    ["DEL", "#"],
  ];
  const aof = Buffer.from(`#TS:1\r\n#TS:1\r\n${encode(...commands[0])}#TS:3\r\n${encode(...commands[1])}`);
  for (let size = 1; size <= aof.length; size++) {
    const read = [];
    const reader = new AofReader({ replay: (command) => read.push(command), makeRoom() {} }, () => {});
    for (let at = 0; at < aof.length; at += size) reader.feed(aof.subarray(at, at + size));
    expect([read, reader.finish()]).toEqual([commands, false]);
  }
});

test("the single AOF of Redis 5 and 6 is imported, without a transaction that a crash cut off", async () => {
  const aof = `${encode("SET", "a", 1)}${encode("MULTI")}${encode("SET", "b", 2)}*3\r\n$3\r\nSE`;
  const dir = dirWith("appendonly.aof", aof);
  expect(tryToStart(dir, "--aof-load-truncated", "no").output).toContain("aof-load-truncated is off");
  expect(await (await start([], { dir })).send("MGET a b")).toBe('["1", nil]');
  expect(readFileSync(join(dir, "appendonly.aof"), "latin1")).toBe(aof);
});

test.each([
  ["dump.rdb", "REDIS0009\x00\x01k", /dump.rdb cannot be loaded.*at byte \d+.*redis-check-rdb/],
  ["appendonly.aof", encode("BF.ADD", "k"), /appendonly.aof cannot be loaded.*unknown command 'BF.ADD'/],
])("a %s that cannot be loaded stops the start", (name, text, message) => {
  expect(tryToStart(dirWith(name, text))).toMatchObject({ status: 1, output: expect.stringMatching(message) });
});

test("a save point writes the RDB file, and BGSAVE saves the data as it was at the command", async () => {
  const server = await start(["--appendonly", "no", "--save", "1 2"]);
  await sendAll(server, ["SET a 1", "SET b 2"]);
  await expect.poll(() => info(server)).toMatchObject({ rdb_changes_since_last_save: "0", rdb_saves: "1" });
  expect(await server.send("LASTSAVE")).toBe(`:${(await info(server)).rdb_last_save_time}`);
  await server.send('CONFIG SET save ""');
  const client = await server.connect();
  client.write(encode("BGSAVE") + encode("BGSAVE") + encode("DEL", "a"));
  expect(await client.read()).toBe("+Background saving started");
  expect(await client.read()).toBe("-ERR Background save already in progress");
  await untilIdle(server);
  expect(await (await restart(server, LOG_OFF)).send("MGET a b")).toBe('["1", "2"]');
});

test.each([
  ["a count", `*x\r\n`],
  ["a length", `*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$zz\r\n2\r\n`],
])("an AOF with %s in mid-file that is no number is refused, and not taken for one that was cut off", (_, damage) => {
  const dir = dirWith("appendonly.aof", encode("SET", "a", 1) + damage + encode("SET", "c", 3));
  expect(tryToStart(dir)).toMatchObject({
    status: 1,
    output: expect.stringMatching(/cannot be loaded.*invalid .*length/),
  });
});

test.each([
  ["LF", "\n", 1],
  ["LF", "\n", 10_000],
  ["CR", "\r", 1],
  ["CR CR LF", "\r\r\n", 1],
])("an AOF whose line ends have become %s (%j, %i commands) is refused, naming them", (_, lineEnd, count) => {
  const changed = encode("SET", "k", "v").replaceAll("\r\n", lineEnd).repeat(count);
  expect(tryToStart(dirWith("appendonly.aof", changed))).toMatchObject({
    status: 1,
    output: expect.stringContaining("line ends are not CRLF"),
  });
});

test("an AOF passes for cut off wherever a crash can end it, and nowhere else", () => {
  const whole = encode("SET", "a", 1);
  const rest = `#TS:1\r\n${encode("SET", "key", "two\nlines")}`;
  function finish(text) {
    const reader = new AofReader({ replay() {}, makeRoom() {} }, () => {});
    reader.feed(Buffer.from(whole + text));
    return reader.finish();
  }
  for (let length = 1; length < rest.length; length++) expect(finish(rest.slice(0, length))).toBe(length !== 7);
  expect(() => finish("*1\n$4\nPING\n")).toThrow("line ends are not CRLF");
  for (const text of ["*1\n", "*2x", "some text"]) expect(() => finish(text)).toThrow("other than a command");
});

test("a line of text in an AOF is refused, and not run", () => {
  const dir = dirWith("appendonly.aof", `${encode("SET", "a", 1)}FLUSHALL\r\n${encode("SET", "c", 3)}`);
  expect(tryToStart(dir)).toMatchObject({ status: 1, output: expect.stringContaining("a line of text") });
});

test.each([
  ["by itself", encode("FLUSHALL"), "+OK\r\n"],
  ["in a transaction", encode("MULTI") + encode("FLUSHALL") + encode("EXEC"), "+OK\r\n+QUEUED\r\n*1\r\n+OK\r\n"],
  ["in a script", encode("EVAL", "return redis.call('FLUSHALL')", 0), "+OK\r\n"],
])("with save points only, a FLUSHALL %s outlives kill -9 once it is answered", async (_, requests, replies) => {
  const server = await start(LOG_OFF);
  await sendAll(server, ["SET a 1", "SAVE"]);
  const client = await server.connect();
  client.write(requests + encode("QUIT"));
  expect(await client.readToEnd()).toBe(`${replies}+OK\r\n`);
  expect(await (await restart(server, LOG_OFF)).send("DBSIZE")).toBe(":0");
});

test("a command that fails in an imported AOF is logged and skipped, but one that is unknown stops the start", async () => {
  const aofOf = (...lines) => dirWith("appendonly.aof", lines.map((line) => encode(...line.split(" "))).join(""));
  const server = await start([], { dir: aofOf("SET a x", "INCR a", "MULTI", "LPUSH a 1", "SET b y", "EXEC") });
  expect(await server.send("MGET a b")).toBe('["x", "y"]');
  await expect.poll(server.output).toMatch(/Skipped a failing INCR .*not an integer.*\n.*failing LPUSH .*WRONGTYPE/);
  for (const [line, fault] of [
    ["TS.ADD t 1 1", "unknown command"],
    ["SELECT 99", "out of range"],
  ]) {
    expect(tryToStart(aofOf(line, "SET a x"))).toMatchObject({ status: 1, output: expect.stringContaining(fault) });
  }
});
