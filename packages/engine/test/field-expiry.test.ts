import { expect, test, vi } from "vitest";
import { loadSnapshotChunk } from "../src/data/rdb/loaders.js";
import { startSnapshot } from "../src/data/rdb/snapshot.js";
import { newSession, START_MS } from "./support/harness.js";

const fieldsUpTo = (count) => Array.from({ length: count }, (_, at) => `f${at}`);

/** A hash of `count` fields that expire in 10 ms, and one that stays. */
function withFleetingFields(count) {
  const session = newSession();
  session.send("HSETEX", "h", "PX", 10, "FIELDS", count, ...fieldsUpTo(count).flatMap((field) => [field, "1"]));
  session.send("HSET h stays 1");
  session.journal();
  return session;
}

test("the journal has absolute times, and only the fields that changed", () => {
  const { send, journal } = newSession();
  send("HSETEX h PX 50 FIELDS 2 a 1 b 2");
  send("HPEXPIRE h 90 GT FIELDS 2 a absent");
  send("HPEXPIRE h 10 GT FIELDS 1 a");
  send("HINCRBYFLOAT h a 0.5");
  send("HGETEX h PERSIST FIELDS 2 b b");
  send("HSETEX h KEEPTTL FIELDS 1 b 3");
  send("HGETEX h PXAT 1 FIELDS 1 a");
  expect(journal()).toEqual([
    "MULTI",
    "HSET h a 1 b 2",
    `HPEXPIREAT h ${START_MS + 50} FIELDS 2 a b`,
    "EXEC",
    `HPEXPIREAT h ${START_MS + 90} FIELDS 1 a`,
    "MULTI",
    "HSET h a 1.5",
    `HPEXPIREAT h ${START_MS + 90} FIELDS 1 a`,
    "EXEC",
    "HPERSIST h FIELDS 1 b",
    "HSET h b 3",
    "HDEL h a",
  ]);
});

test("fields go when they are due though nobody looks, and the key with its last", () => {
  const { send, journal, advanceMs, lane } = newSession();
  send("HSETEX h PX 10 FIELDS 1 a 1");
  send("HSETEX h PX 20 FIELDS 1 b 2");
  send("RENAME h moved");
  journal();
  expect([lane.nextTickMs, send("INFO keyspace")]).toEqual([START_MS + 11, expect.stringContaining("subexpiry=1")]);
  advanceMs(11);
  expect([journal(), lane.nextTickMs]).toEqual([["HDEL moved a"], START_MS + 21]);
  advanceMs(10);
  expect([journal(), send("DBSIZE"), lane.keyspace.bytes]).toEqual([["HDEL moved b"], ":0", 0]);
  expect(send("INFO stats")).toMatch(/expired_subkeys:2.*expired_subkeys_active:2/);
});

test("a command that only meets an expired field is not journalled for that", () => {
  const { send, journal, advanceMs, lane } = withFleetingFields(1);
  lane.expiresActively = false;
  advanceMs(11);
  expect(send("HPEXPIRE h 50 XX FIELDS 2 f0 stays")).toBe("[:-2, :0]");
  expect(journal()).toEqual(["HDEL h f0"]);
});

test("when very many fields expire at once, each command removes only a slice, and sees none of them", () => {
  const { send, advanceMs, lane } = withFleetingFields(9000);
  const stored = () => lane.keyspace.databases[0].peek("h").size;
  lane.expiresActively = false;
  advanceMs(11);
  expect([send("HLEN h"), stored()]).toEqual([":1", 8001]);
  expect(["HGET h f999", "HGETALL h", "HRANDFIELD h -2", "HSCAN h 0 COUNT 9999"].map((line) => send(line))).toEqual([
    "nil",
    '["stays", "1"]',
    '["stays", "stays"]',
    '["0", ["stays", "1"]]',
  ]);
  expect([send("HINCRBY h f999 5"), send("HTTL h FIELDS 1 f999")]).toEqual([":5", "[:-1]"]);
  lane.expiresActively = true;
  lane.tick("all");
  expect(stored()).toBe(2);
});

test("while writes are paused an expired field is hidden, and stays", () => {
  const { send, journal, advanceMs } = withFleetingFields(1);
  send("CLIENT PAUSE 1000 WRITE");
  advanceMs(11);
  const reads = ["HEXISTS h f0", "HKEYS h", "HLEN h", "HPTTL h FIELDS 1 f0"];
  expect(reads.map((line) => send(line))).toEqual([":0", '["stays"]', ":1", "[:-2]"]);
  expect(journal()).toEqual([]);
});

test("a field that expires aborts a transaction that watches its key", () => {
  const { send, advanceMs } = withFleetingFields(1);
  send("WATCH h");
  advanceMs(11);
  expect(["MULTI", "HLEN h", "EXEC"].map((line) => send(line))).toEqual(["+OK", "+QUEUED", "nil-array"]);
});

test("SORT does not see an expired field", () => {
  const { send, advanceMs, lane } = withFleetingFields(1);
  lane.expiresActively = false;
  send("RPUSH names h");
  advanceMs(11);
  expect(send("SORT names BY nosort GET *->f0 GET *->stays")).toBe('[nil, "1"]');
});

test("a hash without expiry times takes what it did", () => {
  const { send, lane } = newSession();
  send("HSETEX h FIELDS 1 a 1");
  send("HEXPIRE h 10 XX FIELDS 1 a");
  const { table } = lane.keyspace.databases[0];
  expect([table.valueAt(0).packedText, table.subexpiries]).toEqual([expect.any(String), undefined]);
});

test("HRANDFIELD draws around a hidden field, without a pass over the hash", () => {
  const { send, advanceMs, lane } = withFleetingFields(1);
  send("HSET", "h", ...fieldsUpTo(900).flatMap((field) => [`other-${field}`, "1"]));
  send("CLIENT PAUSE 1000 WRITE");
  advanceMs(11);
  const looks = vi.spyOn(lane.keyspace.databases[0].peek("h").expiries, "hasPassed");
  const drawn = JSON.parse(send("HRANDFIELD h 200"));
  expect([new Set(drawn).size, drawn.includes("f0")]).toEqual([200, false]);
  expect(looks.mock.calls.length).toBeLessThan(300);
});

test("a snapshot takes a large hash's times in slices, as they were at its start", () => {
  const { send, lane } = withFleetingFields(30_000);
  const looks = vi.spyOn(lane.keyspace.databases[0].peek("h").expiries, "get");
  const snapshot = startSnapshot(lane, { rdbVersion: 10 });
  const chunks = [snapshot.next()];
  expect(looks.mock.calls.length).toBeLessThan(20_000);
  for (const line of ["HPERSIST h FIELDS 1 f29999", "HDEL h f29998", "HEXPIRE h 9 FIELDS 3 f29997 f29999 stays"])
    send(line);
  for (let chunk = snapshot.next(); chunk !== undefined; chunk = snapshot.next()) chunks.push(chunk);
  const copy = newSession();
  for (const chunk of chunks) loadSnapshotChunk(copy.lane, chunk);
  expect(copy.send("HPTTL h FIELDS 4 f29997 f29998 f29999 stays")).toBe("[:10, :10, :10, :-1]");
});

test("a cache hears once of a hash that goes with its last field", () => {
  const { send, read, advanceMs } = newSession();
  for (const line of ["HELLO 3", "HSETEX h PX 10 FIELDS 1 a 1", "CLIENT TRACKING ON BCAST"]) send(line);
  advanceMs(11);
  expect(read().match(/invalidate/g)).toHaveLength(1);
});
