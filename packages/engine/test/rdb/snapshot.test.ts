import { expect, test } from "vitest";
import { checkSnapshotEnd, loadSnapshotChunk, RdbLoader } from "../../src/data/rdb/loaders.js";
import { startSnapshot } from "../../src/data/rdb/snapshot.js";
import { newSession } from "../support/harness.js";
import { ALL_KEYS, chunksOf, describeAll, fileOf, LIBRARY, SMALL_KEYS } from "./samples.js";

function filled(commands) {
  const session = newSession();
  for (const words of commands) session.send(...words);
  return session;
}

function loaded(chunks) {
  const session = newSession();
  for (const chunk of chunks) loadSnapshotChunk(session.lane, chunk);
  checkSnapshotEnd(session.lane);
  return session;
}

const start = ({ lane }) => startSnapshot(lane, { rdbVersion: 11 });

test("a snapshot holds the data as it was at its start, whatever commands do meanwhile", async () => {
  const source = filled([["FUNCTION", "LOAD", LIBRARY], ...ALL_KEYS]);
  const { send } = source;
  const before = await describeAll(send);
  const snapshot = start(source);
  const first = snapshot.next();
  for (const line of ["LPOP list", "DEL hash", "RENAME names zset", "XACK stream g 3", "PERSIST expiring"]) send(line);
  for (const line of ["SET new v", "SWAPDB 0 1", "SELECT 1", "SETBIT bitmap 1 1", "FLUSHALL", "FUNCTION FLUSH"])
    send(line);

  const copy = loaded([first, ...chunksOf(snapshot)]);
  expect(await describeAll(copy.send)).toEqual(before);
  expect(copy.send("DBSIZE")).toBe(`:${before.length}`);
  expect(copy.send("FCALL answer 0")).toBe(":42");
  expect(copy.journal()).toEqual([]);
});

test("chunks are bounded, own their memory, and load in any order", () => {
  const source = newSession();
  for (let n = 0; n < 600; n++) {
    source.send("SELECT", n % 3);
    source.send("SET", `key:${n}`, "v".repeat(1000));
  }
  const snapshot = start(source);
  for (let n = 0; n < 600; n += 2) {
    source.send("SELECT", n % 3);
    source.send("DEL", `key:${n}`);
  }
  const chunks = chunksOf(snapshot);
  expect(chunks.filter((chunk) => chunk.length > 130 * 1024 || chunk.buffer.byteLength !== chunk.length)).toEqual([]);
  const { databases } = loaded(chunks.reverse()).lane.keyspace;
  expect(databases.slice(0, 4).map(({ table }) => table.size)).toEqual([200, 200, 200, 0]);
});

test("a lane has one snapshot at a time, and a cancelled one makes way", () => {
  const source = filled(SMALL_KEYS);
  const cancelled = start(source);
  expect(() => start(source)).toThrow(/already under way/);
  cancelled.cancel();
  const snapshot = start(source);
  cancelled.cancel();
  expect(cancelled.next()).toBeUndefined();
  expect(loaded(chunksOf(snapshot)).send("DBSIZE")).toBe(source.send("DBSIZE"));
});

test("a key whose time has passed is loaded, for the log that follows may renew it", () => {
  const chunks = chunksOf(start(filled([["SET", "k", "v", "PXAT", "4000000000000"]])));
  const { lane, send } = newSession({ startMs: 5_000_000_000_000 });
  loadSnapshotChunk(lane, chunks[0]);
  expect(lane.keyspace.databases[0].table.size).toBe(1);
  expect(send("GET k")).toBe("nil");
});

test("a chunk that is cut short is refused", () => {
  const [chunk] = chunksOf(start(filled(SMALL_KEYS)));
  expect(() => loaded([chunk.subarray(0, -1)])).toThrow(/ends too soon/);
});

test.each([1, 7, 4096])(
  "a file fed in pieces of %i bytes through one buffer loads, and its end is found",
  async (size) => {
    const source = filled(size === 1 ? SMALL_KEYS : ALL_KEYS);
    const file = fileOf(source.lane, 11, { "repl-offset": "12" });
    const bytes = Buffer.concat([file, Buffer.from("*1\r\n$4\r\nPING\r\n")]);
    const copy = newSession();
    const loader = new RdbLoader(copy.lane);
    const piece = Buffer.alloc(size);
    for (let at = 0; at < bytes.length; at += size) loader.feed(piece.subarray(0, bytes.copy(piece, 0, at)));
    expect(loader.finish()).toMatchObject({ version: 11, bytes: file.length, aux: new Map([["repl-offset", "12"]]) });
    expect(await describeAll(copy.send)).toEqual(await describeAll(source.send));
  },
);

test("a file that cannot be loaded is refused with the place and the cause", () => {
  const file = fileOf(
    filled([
      ["SELECT", "9"],
      ["SADD", "s", "one", "two"],
    ]).lane,
    10,
  ).toString("latin1");
  const load = (text, settings) => () => {
    const loader = new RdbLoader(newSession({ settings }).lane);
    loader.feed(Buffer.from(text, "latin1"));
    loader.finish();
  };
  expect(load(file.replace("two", "one"))).toThrow('at byte 23, in the key "s": a set has the same member twice');
  expect(load(file.replace("two", "too"))).toThrow("the checksum does not match");
  expect(load(file.slice(0, 21))).toThrow('at byte 21, in the key "s": the data ends too soon');
  expect(load(file.replace("\x02\x01s", "\x07\x01s"))).toThrow("comes from a module");
  expect(load(file, { databases: "4" })).toThrow("it uses database 9");
  expect(load("port 6379\n")).toThrow("does not start as an RDB file does");
  expect(load(file.slice(0, -8) + "\0".repeat(8))).not.toThrow();
});
