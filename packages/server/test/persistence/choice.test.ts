// Which of the store, dump.rdb and Redis's AOF a start loads.
import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { RdbEnvelope } from "@onelane/engine/border";
import { expect, test } from "vitest";
import { runBinary, temporaryDir } from "../support/server.js";
import { encode } from "../support/wire.js";
import { restart, sendAll, start, tryToStart, untilIdle } from "./support.js";

const LOG_OFF = ["--appendonly", "no", "--save", "3600 1"];
const HOUR_MS = 3_600_000;
const UNRELATED = { status: 1, output: expect.stringMatching(/did not come from the store .*Move away the one/) };

/** Writes the key k as another server would have, at that time. */
function placeFile(dir, name, timeMs, value = "theirs") {
  const envelope = new RdbEnvelope(10, { ctime: String(Math.floor(timeMs / 1000)) });
  const record = Buffer.from(`\x00\x01k${String.fromCharCode(value.length)}${value}`);
  envelope.add(record);
  const dump = Buffer.concat([envelope.header, record, envelope.trailer()]);
  writeFileSync(join(dir, name), name === "dump.rdb" ? dump : encode("SET", "k", value));
  utimesSync(join(dir, name), new Date(timeMs), new Date(timeMs));
  return dir;
}

test("the data is followed from the store to the dump and back, whatever appendonly says", async () => {
  let server = await start();
  await sendAll(server, ["RPUSH trail saved", "SAVE", "RPUSH trail logged"]);
  server = await restart(server, LOG_OFF);
  await server.send("RPUSH trail dumped");
  server = await restart(server, [], "SIGTERM");
  await server.send("RPUSH trail logged-again");
  server = await restart(server);
  expect(await server.send("LRANGE trail 0 -1")).toBe('["saved", "logged", "dumped", "logged-again"]');
});

test.each(["dump.rdb", "appendonly.aof"])("a %s from a clock that is ahead is imported only once", async (name) => {
  let server = await start([], { dir: placeFile(temporaryDir(), name, Date.now() + HOUR_MS) });
  expect(await server.send("SET k mine GET")).toBe('"theirs"');
  server = await restart(server);
  await server.send("BGREWRITEAOF");
  await untilIdle(server);
  for (const flags of [[], LOG_OFF]) {
    server = await restart(server, flags);
    expect(await server.send("GET k")).toBe('"mine"');
  }
});

test.each([
  ["no", "dump.rdb", "appendonly.aof"],
  ["yes", "appendonly.aof", "dump.rdb"],
])("of Redis's two files, appendonly %s loads %s, though the other is newer", async (setting, chosen, other) => {
  const dir = placeFile(placeFile(temporaryDir(), chosen, Date.now() - HOUR_MS, chosen), other, Date.now(), other);
  const server = await start(["--appendonly", setting], { dir });
  expect(await server.send("GET k")).toBe(`"${chosen}"`);
  expect(await (await restart(server, ["--appendonly", setting])).send("GET k")).toBe(`"${chosen}"`);
});

test("with the log off, a dump supersedes the AOF that its data came from, whatever their times", async () => {
  const server = await start(LOG_OFF, { dir: placeFile(temporaryDir(), "appendonly.aof", Date.now() + HOUR_MS) });
  await server.send("SET k mine");
  const again = await restart(await restart(server, LOG_OFF, "SIGTERM"), LOG_OFF, "SIGTERM");
  expect(await again.send("GET k")).toBe('"mine"');
});

test.each([
  ["dump.rdb", -HOUR_MS],
  ["appendonly.aof", HOUR_MS],
])("a %s from elsewhere is not imported over the store, and is loaded with the log off", async (name, offsetMs) => {
  const server = await start();
  await server.send("SET k mine");
  await server.stop();
  placeFile(server.dir, name, Date.now() + offsetMs);
  expect(tryToStart(server.dir)).toMatchObject(UNRELATED);
  expect(await (await restart(server, LOG_OFF)).send("GET k")).toBe('"theirs"');
});

test("a backup that is passed over is set aside before a stop saves, and loads as the log says", async () => {
  let server = await start();
  const [dump, aside] = ["dump.rdb", "dump.rdb.passed-over-1"].map((name) => join(server.dir, name));
  await sendAll(server, ["SET k backup", "SAVE", "SET k later"]);
  const backup = readFileSync(dump);
  server = await restart(server, LOG_OFF, "SIGTERM");
  expect(await server.send("GET k")).toBe('"later"');
  await server.stop("SIGTERM");
  expect(readFileSync(aside)).toEqual(backup);
  await expect.poll(server.output).toContain(`it has been kept as ${aside}. To load it`);

  server = await restart(server, LOG_OFF);
  await server.stop("SIGTERM");
  expect(readdirSync(server.dir).filter((name) => name.includes("passed-over"))).toHaveLength(1);
  rmSync(join(server.dir, "onelane.db"));
  copyFileSync(aside, dump);
  expect(await (await restart(server)).send("GET k")).toBe('"backup"');
});

test("a dump from when the store was unused is passed over, and SAVE beside a log sets nothing aside", async () => {
  let server = await start();
  await sendAll(server, ["SAVE", "SET k v"]);
  server = await restart(server);
  expect(await sendAll(server, ["GET k", "SAVE"])).toEqual(['"v"', "+OK"]);
  expect(existsSync(join(server.dir, "dump.rdb.passed-over-1"))).toBe(false);
});

test("a dump from before the log was turned on again is behind, though nothing has been logged since", async () => {
  const server = await start();
  await sendAll(server, ["SET k 1", "CONFIG SET appendonly no", "SET k 2", "SAVE"]);
  const old = readFileSync(join(server.dir, "dump.rdb"));
  await sendAll(server, ["SET k 3", "SAVE", "CONFIG SET appendonly yes"]);
  writeFileSync(join(server.dir, "dump.rdb"), old);
  expect(await (await restart(server)).send("GET k")).toBe('"3"');
});

test("a backup taken as redis-cli --rdb does is known for the store's own", async () => {
  const server = await start();
  await server.send("SET k 1");
  const client = await server.connect();
  client.write(encode("REPLCONF", "rdb-only", 1) + encode("SYNC"));
  const stream = await client.readToEnd();
  writeFileSync(join(server.dir, "dump.rdb"), stream.slice(stream.indexOf("REDIS")), "latin1");
  await server.send("SET k 2");
  expect(await (await restart(await restart(server), LOG_OFF)).send("GET k")).toBe('"2"');
});

test("a dump saved with the log off is not passed over when the store has gone on without it", async () => {
  let server = await start();
  const [dump, away] = ["dump.rdb", "away"].map((name) => join(server.dir, name));
  await sendAll(server, ["SET a 1", "CONFIG SET appendonly no", "SET b 1", "SAVE"]);
  renameSync(dump, away);
  server = await restart(server);
  await server.send("SET c 1");
  await server.stop();
  renameSync(away, dump);
  expect(tryToStart(server.dir)).toMatchObject(UNRELATED);
  await expect.poll((await restart(server, LOG_OFF)).output).toMatch(/may hold writes that .*dump.rdb lacks/);
});

test("a dump that is further on than a restored store is not passed over", async () => {
  const server = await start();
  const restored = temporaryDir();
  await server.send("SET k 1");
  runBinary("backup", server.dir, restored);
  await sendAll(server, ["SET k 2", "SAVE"]);
  copyFileSync(join(server.dir, "dump.rdb"), join(restored, "dump.rdb"));
  expect(tryToStart(restored)).toMatchObject(UNRELATED);
});

test("beside a store of release 0.1.0, which recorded no imports, times decide until its next compaction", async () => {
  const dir = temporaryDir();
  copyFileSync(new URL("fixtures/format-1.db", import.meta.url), join(dir, "onelane.db"));
  expect(tryToStart(placeFile(dir, "dump.rdb", 2 ** 41))).toMatchObject(UNRELATED);
  const server = await start([], { dir: placeFile(dir, "dump.rdb", HOUR_MS) });
  await sendAll(server, ["SET k mine", "BGREWRITEAOF"]);
  await untilIdle(server);
  expect(await (await restart(server, LOG_OFF)).send("GET k")).toBe('"mine"');
});
