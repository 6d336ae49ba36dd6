import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND, hasProgram, runBinary, temporaryDir } from "../support/server.js";
import { encode } from "../support/wire.js";
import { restart, sendAll, start, untilIdle } from "./support.js";

const BOOKS = [
  "FT.CREATE books PREFIX 1 book: SCHEMA title TEXT",
  "FT.ALIASADD shelf books",
  "HSET book:1 title whale year 1851",
];
const QUESTIONS = ["FT._LIST", 'FT.SEARCH shelf "whale @year:[0 2000]" SORTBY year NOCONTENT', "DBSIZE"];
const ANSWERS = ["[+books]", '[:2, "book:1", "book:2"]', ":2"];

test("indexes outlast a crash, a reload and a clean stop, and are in what the store's tools give", async () => {
  const crashed = await start();
  await sendAll(crashed, [...BOOKS, "FT.CREATE drafts PREFIX 1 draft: SCHEMA title TEXT", "HSET draft:1 title x"]);
  await sendAll(crashed, ["BGREWRITEAOF"]);
  await untilIdle(crashed);
  await sendAll(crashed, [
    "FT.ALTER books SCHEMA ADD year NUMERIC",
    "HSET book:2 title whales year 1990",
    "FT.DROPINDEX drafts DD",
  ]);
  const reloaded = await restart(crashed, ["--enable-debug-command", "yes"]);
  expect(await sendAll(reloaded, QUESTIONS)).toEqual(ANSWERS);
  expect(await sendAll(reloaded, ["DEBUG RELOAD", ...QUESTIONS])).toEqual(["+OK", ...ANSWERS]);

  const server = await restart(reloaded, [], "SIGTERM");
  expect(await sendAll(server, QUESTIONS)).toEqual(ANSWERS);
  await sendAll(server, ["FLUSHALL", "BGREWRITEAOF"]);
  await untilIdle(server);

  // After the compaction, only the store's history has the index.
  const [, position] = / (\d+) \[0\] "FLUSHALL"/.exec(runBinary("log", server.dir).output);
  const dir = temporaryDir();
  expect(runBinary("export", server.dir, join(dir, "dump.rdb"), "--position", position).status).toBe(0);
  expect(await sendAll(await start([], { dir }), QUESTIONS)).toEqual(ANSWERS);
});

test("a server that was asked to load RediSearch lists it, and answers in full from an index that is being filled", async () => {
  const dir = temporaryDir();
  writeFileSync(join(dir, "redis.conf"), "loadmodule /opt/redis-stack/lib/redisearch.so\n");
  const server = await start([], { dir, command: [...COMMAND, join(dir, "redis.conf")] });
  expect(await server.send("MODULE LIST")).toContain('"name", "search"');

  await sendAll(server, [`EVAL "for n = 1, 4000 do redis.call('HSET', 'k' .. n, 'n', n) end" 0`]);
  const count = ["FT.SEARCH", "numbers", "@n:[1001 +inf]", "LIMIT", 0, 0];
  // One write carries both commands, so that the query comes before the index has had time to fill.
  const wire = await server.connect();
  wire.write(encode("FT.CREATE", "numbers", "SCHEMA", "n", "NUMERIC") + encode(...count) + encode("PING"));
  expect([await wire.read(), await wire.read(), await wire.read()]).toEqual(["+OK", "[:3000]", "+PONG"]);
  expect(await (await restart(server)).send(...count)).toBe("[:3000]");
});

test.runIf(hasProgram("redis-server", "loading a dump with indexes into Redis"))(
  "a Redis without search loads the keys from a dump that defines indexes",
  async () => {
    const server = await start(["--appendonly", "no"]);
    await sendAll(server, [...BOOKS, "SAVE"]);
    const redis = await start([], { command: ["redis-server"], dir: server.dir });
    expect(await sendAll(redis, ["DBSIZE", "HGET book:1 title"])).toEqual([":1", '"whale"']);
  },
);

test("an AOF with RediSearch's writes is imported, with a warning for each that is left out", async () => {
  const lines = [
    "FT._CREATEIFNX books PREFIX 1 book: SCHEMA title TEXT",
    "FT._ALTERIFNX books SCHEMA ADD year NUMERIC",
    "FT._ALIASADDIFNX shelf books",
    "FT.SYNUPDATE books group whale orca",
    "FT._CREATEIFNX brief TEMPORARY 9 SCHEMA title TEXT",
    "FT._CREATEIFNX drafts SCHEMA title TEXT",
    "HSET book:1 title whale year 1851",
    "HSET book:2 title whales year 1990",
    "FT._DROPINDEXIFX drafts _FORCEKEEPDOCS",
  ];
  const dir = temporaryDir();
  writeFileSync(join(dir, "appendonly.aof"), lines.map((line) => encode(...line.split(" "))).join(""));
  const server = await start([], { dir });
  expect(await sendAll(server, QUESTIONS)).toEqual(ANSWERS);
  await expect.poll(server.output).toMatch(/Left out FT.SYNUPDATE.*books.*Left out FT.CREATE.*brief.*TEMPORARY/s);
});
