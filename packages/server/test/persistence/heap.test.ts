import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startNode } from "../scaling/support.js";
import { BINARY, temporaryDir } from "../support/server.js";
import { inContainer, peakMib } from "./small-machine.js";
import { restart, sendAll, start, untilIdle } from "./support.js";

const SMALL_HEAP = ["--max-old-space-size=48", BINARY];
const WITH_SMALL_HEAP = { command: [process.execPath, ...SMALL_HEAP] };
const TOO_SMALL = /does not fit in a heap of 48 MiB.*--max-old-space-size/;
const ADD_ONE_MB = "for i = 1, 1000 do redis.call('rpush', 'list', string.rep('x', 1000) .. i) end";

function expectRefusal(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [...SMALL_HEAP, ...args], {
    encoding: "utf8",
    timeout: 60_000,
  });
  expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(TOO_SMALL)]);
}

const expectRefusedStart = (dir) => expectRefusal("--port", "0", "--unixsocket", "try.sock", "--dir", dir);

test("data that is too large for the heap stops a replica's link, a start or an export with a message", async () => {
  const server = await start();
  const replica = await startNode([], WITH_SMALL_HEAP);
  await replica.follow(server);
  for (let mb = 0; mb < 50; mb++) await server.send("EVAL", ADD_ONE_MB, 0);
  await expect.poll(replica.output).toMatch(TOO_SMALL);
  expect(await replica.client.llen("list")).toBeGreaterThan(0);
  await replica.stop();

  const exported = temporaryDir();
  expectRefusal("export", server.dir, join(exported, "dump.rdb"));
  await sendAll(server, ["BGREWRITEAOF", "SAVE"]);
  await untilIdle(server);
  await server.stop("SIGTERM");
  expectRefusedStart(server.dir);
  copyFileSync(join(server.dir, "dump.rdb"), join(exported, "dump.rdb"));
  expectRefusedStart(exported);
  expect(await (await restart(server)).send("LLEN list")).toBe(":50000");
});

const WITH_DEBUG = ["--enable-debug-command", "yes"];
const WORDS = Array.from({ length: 10_000 }, (_, i) => `order-state${i % 10}`);

test.each([
  ["words that repeat", () => ["RPUSH", "list", ...WORDS]],
  ["copies of a string", (n) => ["COPY", "long", `copy:${n}`]],
  ["unions that share their members", (n) => ["SUNIONSTORE", `union:${n}`, "set"]],
  [
    "a script's argument",
    () => ["EVAL", "for i = 1, 99 do redis.call('rpush', 'l', ARGV[1]) end", 0, "x".repeat(9999)],
  ],
])("a heap that was filled with %s holds them again after a restart", async (_, write) => {
  const first = await start(WITH_DEBUG, WITH_SMALL_HEAP);
  await first.send("SET", "long", "x".repeat(1_000_000));
  await first.send("SADD", "set", ...Array.from({ length: 10 }, (_, i) => `${i}`.repeat(100_000)));
  let reply = "";
  for (let n = 0; n < 200 && !reply.startsWith("-"); n++) reply = await first.send(...write(n));
  expect(reply).toMatch(/^-OOM/);
  await first.send("BGREWRITEAOF");
  await untilIdle(first);
  const digest = await first.send("DEBUG DIGEST");
  expect(digest).toMatch(/^\+[0-9a-f]{40}$/);
  await first.stop();
  expect(await (await start(WITH_DEBUG, { ...WITH_SMALL_HEAP, dir: first.dir })).send("DEBUG DIGEST")).toBe(digest);
});

test("a long string that has been loaded can be read on a full heap, and a transaction's reply is its own", async () => {
  const first = await start();
  await first.send("SETRANGE", "k", 12e6 - 3, "end");
  await first.send("SETRANGE", "other", 2e6, "x");
  await first.send("BGREWRITEAOF");
  await untilIdle(first);
  await first.stop("SIGTERM");
  const { client } = await startNode(["--appendonly", "yes"], { ...WITH_SMALL_HEAP, dir: first.dir });
  const [[, before]] = await client.multi().getBuffer("other").setrange("other", 0, "y").exec();
  expect(before[0]).toBe(0);
  const fill = async () => {
    for (let mb = 0; mb < 50; mb++) await client.eval(ADD_ONE_MB, 0);
  };
  await expect(fill()).rejects.toThrow("OOM");
  const isWhole = (text) => text === "end".padStart(12e6, "\0");
  expect([await client.get("k"), ...(await client.mget("k")), await client.getdel("k")].every(isWhole)).toBe(true);
});

const ADD_TO_DOCUMENT = `
  redis.call('json.set', 'k', '$', '[]', 'NX')
  for i = 1, 40 do redis.call('json.arrappend', 'k', '$', '"' .. string.rep('x', 50000) .. '"') end`;

test.each([
  ["a bitmap", [["SETBIT", "k", 8 * 50e6 - 1, 1]], "STRLEN", ":50000000"],
  ["a document", Array(25).fill(["EVAL", ADD_TO_DOCUMENT, 0]), "JSON.ARRLEN", ":1000"],
])("%s of 50 MB loads from a snapshot inside a container of 256 MiB", async (_, commands, question, answer) => {
  const first = await start();
  for (const command of commands) await first.send(...command);
  await first.send("BGREWRITEAOF");
  await untilIdle(first);
  await first.stop("SIGTERM");
  const second = await start([], { ...inContainer(256), dir: first.dir });
  expect(await second.send(question, "k")).toBe(answer);
  expect(peakMib(second)).toBeLessThan(256);
});
