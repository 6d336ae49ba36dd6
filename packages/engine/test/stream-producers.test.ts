import { expect, test } from "vitest";
import { STREAM } from "../src/data/catalog/stream.js";
import { LATEST_VERSION, TYPE } from "../src/data/codec/format.js";
import { dumpValue } from "../src/data/rdb/payload.js";
import { contentId } from "../src/data/types/stream/content-id.js";
import { Replayer } from "../src/lane/dispatch/replayer.js";
import { newSession, START_MS } from "./support/harness.js";

/** XINFO's duration, size, producers, IDs, IDs ever added, and duplicates. */
const figures = (send) =>
  Array.from(send("XINFO STREAM s").matchAll(/"(?:idmp|[pi]ids)-\w+", :(\d+)/g), ([, figure]) => Number(figure));

function replay(lines, options) {
  const session = newSession(options);
  const replayer = new Replayer(session.lane);
  for (const line of lines) replayer.apply(line.split(" "));
  return session;
}

test("a message is recognized until its duration has passed", () => {
  const { send, advanceMs } = newSession();
  const id = send("XADD s IDMP p i * f v");
  advanceMs(99_999);
  expect(send("XADD s IDMP p i * f w")).toBe(id);
  advanceMs(1);
  expect(figures(send)).toEqual([100, 100, 0, 0, 1, 1]);
  expect(send("XADD s IDMP p i * f v")).not.toBe(id);
  expect(figures(send)).toEqual([100, 100, 1, 1, 2, 1]);
});

test("producers that have gone quiet give their memory back at the next message", () => {
  const [busy, calm] = [newSession(), newSession()];
  for (let n = 0; n < 50; n++) busy.send(`XADD s IDMP p${n} i MAXLEN 0 * f v`);
  for (const { send, advanceMs } of [busy, calm]) {
    advanceMs(100_000);
    send("XADD s IDMP p i * f v");
  }
  expect(busy.lane.keyspace.bytes).toBe(calm.lane.keyspace.bytes);
});

test("the journal gives the same producers under other settings and an earlier clock", () => {
  const { send, advanceMs, journal } = newSession({ settings: { "stream-idmp-maxsize": "2" } });
  send("XADD s IDMP p again * f v");
  advanceMs(100_000);
  const id = send("XADD s IDMP p again * f v");
  for (const value of ["a", "b", "c", "c"]) send(`XADD s IDMP q ${value} * f v`);
  const copy = replay(journal(), { settings: { "stream-idmp-duration": "5" } });
  copy.advanceMs(100_000);
  expect(figures(copy.send)).toEqual([100, 2, 2, 3, 5, 1]);
  expect(copy.send("XINFO STREAM s FULL")).toBe(send("XINFO STREAM s FULL"));
  expect(copy.send("XADD s IDMP p again * f v")).toBe(id);
});

test("what Redis propagates for a duplicate adds no entry, however late it is applied", () => {
  const lines = ["XADD s IDMP p i 5-0 f v", "XADD s MAXLEN 0 IDMP p i * f v", "XADD s IDMP p i 6-0 f v"];
  const { send } = replay(lines);
  expect(send("XLEN s")).toBe(":2");
  expect(figures(send).slice(4)).toEqual([2, 1]);
});

test("a duplicate adds no entry in replay after XSETID has gone below the original", () => {
  const { send, journal } = newSession();
  const id = send("XADD s IDMP p i MAXLEN 0 * f v");
  send("XSETID s 1");
  expect(send("XADD s IDMP p i * f v")).toBe(id);
  expect(replay(journal()).send("XLEN s")).toBe(":0");
});

// The IDs are from the DUMP payloads of Redis 8.8.
test.each([
  [["a", "b"], "d6d908589f096a8947096f2ddd9dc09c"],
  [["ab", ""], "49a5ba74a79bae8490affdb3a351965f"],
  [["", "ab"], "e83c5dc5d9d2a05936b92a4794b2a937"],
  [["c", "d", "a", "b"], "65320e3f13a71f52e0616326fab89970"],
  [["a", "b", "a", "b"], "242e89abe84b3bb5c44ecc0d6bacf753"],
])("IDMPAUTO gives %j the ID that Redis does", (pairs, hex) => {
  expect(Buffer.from(contentId(pairs), "latin1").toString("hex")).toBe(hex);
});

test("a stream is written as the oldest type that holds it", () => {
  const { send, client } = newSession({ settings: { "stream-idmp-duration": "5" } });
  function formAfter(line) {
    send(line);
    const stream = client.db.get("s");
    return [stream.rdbVersion, STREAM.rdbType(stream, LATEST_VERSION)];
  }
  send("XGROUP CREATE s g 0 MKSTREAM");
  expect(formAfter("XADD s 1 f v")).toEqual([undefined, TYPE.stream3]);
  expect(formAfter("XNACK s g FAIL IDS 1 1 FORCE")).toEqual([14, TYPE.stream5]);
  expect(formAfter("XCLAIM s g c 0 1")).toEqual([undefined, TYPE.stream3]);
  expect(formAfter("XADD s IDMP p i * f v")).toEqual([13, TYPE.stream4]);
  expect(formAfter("XNACK s g FAIL IDS 1 1")).toEqual([14, TYPE.stream5]);
  expect(formAfter("XGROUP DESTROY s g")).toEqual([13, TYPE.stream4]);
});

test("a plain stream from Redis 8.8 can go back to Redis 7.0", () => {
  const { send, client } = newSession();
  const payload =
    "1b0110000000000000000100000000000000001d1d0000000a0001010001010181610200010201000100018162020401ff" +
    "010100010000000100406440640000000e003403bdc3ee727431";
  expect(send("RESTORE", "s", 0, Buffer.from(payload, "hex").toString("latin1"))).toBe("+OK");
  expect(client.db.get("s").rdbVersion).toBeUndefined();
});

test("a payload brings the producers along, with the order in which their IDs are forgotten", () => {
  const { send, client } = newSession({ settings: { "stream-idmp-maxsize": "2" } });
  for (const value of ["z", "a", "a"]) send(`XADD s IDMP p ${value} * f v`);
  const copy = newSession();
  copy.send("RESTORE", "s", 0, dumpValue(client.db.get("s"), LATEST_VERSION));
  expect(figures(copy.send)).toEqual([100, 2, 1, 2, 2, 1]);
  copy.send("XADD s IDMP p next * f v");
  expect(copy.send("XADD s IDMP p a * f v")).toBe(`"${START_MS}-1"`);
  expect(copy.send("XADD s IDMP p z * f v")).toBe(`"${START_MS}-3"`);
});
