import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { launch, runBinary, temporaryDir } from "../support/server.js";

/** Starts a server, and connects to it. */
export async function start(flags = [], options = {}) {
  const server = await launch(flags, options);
  const { send } = await server.connect();
  return { ...server, send };
}

export async function restart(server, flags = [], signal = "SIGKILL") {
  await server.stop(signal);
  return start(flags, { dir: server.dir });
}

/** For a start that must be refused. It listens on a socket in `dir` alone. */
export const tryToStart = (dir, ...flags) => runBinary("--port", 0, "--unixsocket", "try.sock", "--dir", dir, ...flags);

export async function info({ send }) {
  const lines = (await send("INFO persistence")).split("\\x0d\\x0a");
  return Object.fromEntries(lines.map((line) => line.split(/:(.*)/)));
}

export async function untilIdle(server) {
  const idle = { aof_rewrite_in_progress: "0", aof_rewrite_scheduled: "0", rdb_bgsave_in_progress: "0" };
  await expect.poll(() => info(server)).toMatchObject(idle);
}

/** A folder, and the flags for a SQLite store in it whose methods a test can make stall or fail. */
export function moodyStore() {
  const dir = temporaryDir();
  const marker = (mood, method) => join(dir, `${mood}-${method}`);
  const module = join(dir, "store.mjs");
  const fixture = new URL("fixtures/moody-store.mjs", import.meta.url);
  writeFileSync(module, `export default (await import("${fixture}")).moodyStoreIn(${JSON.stringify(dir)});`);
  return {
    dir,
    module,
    flags: ["--store", module],
    calls: (method) => statSync(marker("calls", method), { throwIfNoEntry: false })?.size ?? 0,
    set: (mood, method) => writeFileSync(marker(mood, method), ""),
    clear: (mood, method) => rmSync(marker(mood, method)),
  };
}

/** Data of every type, in commands that Redis 7.0 knows too. */
export const EVERY_TYPE = [
  'SET text "a\\x00\\xff\\r\\n#TS:1\\r\\n"',
  "SET number -12345 PXAT 99999999999999",
  `SET long ${"compressible".repeat(50)}`,
  "SETBIT bits 100 1",
  "PFADD sketch a b c",
  "RPUSH list a 1 b 2.5",
  "SADD integers 1 2 300000",
  "SADD words only",
  "HSET hash field value",
  "PEXPIREAT hash 88888888888888",
  "ZADD zset 1.5 a -inf b 3 c",
  "GEOADD places 13.5 38.25 port",
  "XADD stream 1-1 f 1",
  "XADD stream 2-1 f 2 g 3",
  "XADD stream 3-1 f 4",
  "XDEL stream 3-1",
  "XGROUP CREATE stream group 0",
  "XREADGROUP GROUP group alice COUNT 1 STREAMS stream >",
  "XGROUP CREATECONSUMER stream group bob",
  "XGROUP CREATE empty group $ MKSTREAM",
  `FUNCTION LOAD "#!lua name=library\\nredis.register_function('seven', function() return 7 end)"`,
  "SET moved elsewhere",
  "MOVE moved 3",
];

const QUESTIONS = [
  "DBSIZE",
  "MGET text number long bits",
  "PEXPIRETIME number",
  "PFCOUNT sketch",
  "LRANGE list 0 -1",
  "SORT integers",
  "SMEMBERS words",
  "HGETALL hash",
  "PEXPIRETIME hash",
  "ZRANGE zset 0 -1 WITHSCORES",
  "GEOHASH places port",
  "XINFO STREAM stream",
  "XINFO GROUPS stream",
  "XPENDING stream group",
  "XINFO GROUPS empty",
  "FCALL seven 0",
  "SELECT 3",
  "GET moved",
  "SELECT 0",
];

export async function sendAll({ send }, commands) {
  const replies = [];
  for (const command of commands) replies.push(await send(command));
  expect(replies.filter((reply) => reply.startsWith("-") || reply === "closed")).toEqual([]);
  return replies;
}

/** What a client can see of EVERY_TYPE, without the sizes of Redis's own index, or the fields that 7.0 lacks. */
export async function survey(server) {
  const replies = await sendAll(server, QUESTIONS);
  return replies.map((reply) =>
    reply.replace(/"radix-tree-keys".*(?="last-generated-id")|"idmp-duration".*(?="groups")/g, ""),
  );
}
