import { expect, test } from "vitest";
import { Replayer } from "../src/lane/dispatch/replayer.js";
import { newSession, START_MS } from "./support/harness.js";

const MAX = "18446744073709551615";
const entry = (n) => `["${n}-0", ["n", "${n}"]]`;

/** A stream `s` with entries 1-0 to `count`-0, and a group `g` at its start. */
function withStream(count, options) {
  const session = newSession(options);
  for (let n = 1; n <= count; n++) session.send(`XADD s ${n} n ${n}`);
  session.send("XGROUP CREATE s g 0");
  return session;
}

test("IDs are exact over 128 bits, carry into the milliseconds, and end at the greatest", () => {
  const { send } = newSession();
  expect(send("XADD s * f v")).toBe(`"${START_MS}-0"`);
  expect(send("XADD s * f v")).toBe(`"${START_MS}-1"`);
  send(`XADD s 9007199254740993-${MAX} f v`);
  expect(send("XADD s 9007199254740993-* f v")).toMatch(/equal or smaller than the target stream top item/);
  expect(send("XADD s * f v")).toBe('"9007199254740994-0"');
  expect(send("XADD s 18446744073709551616-0 f v")).toMatch(/Invalid stream ID/);
  send(`XADD s ${MAX}-${MAX} f v`);
  expect(send("XADD s * f v")).toMatch(/exhausted the last possible ID/);
  expect(send(`XREAD STREAMS s ${MAX}-${MAX}`)).toBe("nil-array");
});

test("ranges cross nodes in both directions, and skip deleted entries", () => {
  const { send } = withStream(9, { settings: { "stream-node-max-entries": "2" } });
  send("XDEL s 3 4 5");
  expect(send("XRANGE s (1 7")).toBe(`[${[2, 6, 7].map(entry).join(", ")}]`);
  expect(send("XREVRANGE s (7-0 - COUNT 2")).toBe(`[${[6, 2].map(entry).join(", ")}]`);
  expect(send("XRANGE s 3 5")).toBe("[]");
});

test("an approximate trim removes whole nodes up to its limit, and is journalled as an exact one", () => {
  const { send, journal } = withStream(100, { settings: { "stream-node-max-entries": "10" } });
  journal();
  expect(send("XTRIM s MAXLEN ~ 95")).toBe(":0");
  expect(send("XTRIM s MAXLEN ~ 0 LIMIT 29")).toBe(":20");
  send("XADD s MINID ~ 45 * f v");
  expect(journal()).toEqual(["XTRIM s MAXLEN 80", `XADD s MAXLEN 61 ${START_MS}-0 f v`]);
});

test("Redis's logged form of a trim, exact but with a LIMIT, replays", () => {
  const { send, lane } = withStream(5);
  expect(send("XTRIM s MAXLEN = 1 LIMIT 2")).toMatch(/LIMIT cannot be used without the special ~ option/);
  new Replayer(lane).apply("XTRIM s MAXLEN = 1 LIMIT 2".split(" "));
  expect(send("XLEN s")).toBe(":1");
});

test("a blocked XREAD gets what follows the ID that $ stood for when it began", () => {
  const { send, connect } = withStream(1);
  const reader = connect();
  reader.send("XREAD BLOCK 0 STREAMS s $");
  for (const line of ["MULTI", "XADD s 2 n 2", "XADD s 3 n 3", "EXEC"]) send(line);
  expect(reader.read()).toBe(`[["s", [${entry(2)}, ${entry(3)}]]]`);
});

test("each new entry goes to one waiting consumer, and the others hear when the group goes", () => {
  const { send, connect } = withStream(1);
  send("XGROUP SETID s g $");
  const [first, second] = [connect(), connect()];
  first.send("XREADGROUP GROUP g first BLOCK 0 STREAMS s >");
  second.send("XREADGROUP GROUP g second BLOCK 0 STREAMS s >");
  send("XADD s 2 n 2");
  expect([first.read(), second.read()]).toEqual([`[["s", [${entry(2)}]]]`, ""]);
  expect(send("INFO clients")).toContain("total_blocking_keys_on_nokey:1");
  send("XGROUP DESTROY s g");
  expect(second.read()).toMatch(/^-NOGROUP/);
});

test("a consumer's history shows a deleted entry without content, and counts as a delivery", () => {
  const { send } = withStream(2);
  send("XREADGROUP GROUP g c STREAMS s >");
  send("XDEL s 1");
  expect(send("XREADGROUP GROUP g c STREAMS s 0")).toBe(`[["s", [["1-0", nil-array], ${entry(2)}]]]`);
  expect(send("XPENDING s g - + 9")).toBe('[["1-0", "c", :0, :1], ["2-0", "c", :0, :2]]');
});

test("XAUTOCLAIM takes idle entries, drops deleted ones, and says where to go on", () => {
  const { send, advanceMs } = withStream(4);
  send("XREADGROUP GROUP g c STREAMS s >");
  send("XDEL s 2");
  advanceMs(100);
  send("XCLAIM s g c 0 1");
  expect(send("XAUTOCLAIM s g d 50 - COUNT 2")).toBe(`["4-0", [${entry(3)}], ["2-0"]]`);
  expect(send("XPENDING s g")).toBe('[:3, "1-0", "4-0", [["c", "2"], ["d", "1"]]]');
});

test("lag is unknown while a deleted entry lies ahead of the group", () => {
  const { send } = withStream(4);
  send("XREADGROUP GROUP g c COUNT 1 STREAMS s >");
  expect(send("XINFO GROUPS s")).toContain('"entries-read", :1, "lag", :3');
  send("XDEL s 3");
  expect(send("XINFO GROUPS s")).toContain('"entries-read", :1, "lag", nil');
  send("XREADGROUP GROUP g c STREAMS s >");
  expect(send("XINFO GROUPS s")).toContain('"entries-read", :4, "lag", :0');
});

test("work on consumer groups does not disturb WATCH", () => {
  const { send, connect } = withStream(1);
  const watcher = connect();
  watcher.send("WATCH s");
  send("XREADGROUP GROUP g c STREAMS s >");
  send("XACK s g 1");
  watcher.send("MULTI");
  expect(watcher.send("EXEC")).toBe("[]");
});

test("a copy shares nothing that changes with its source", () => {
  const { send } = withStream(3);
  send("XREADGROUP GROUP g c STREAMS s >");
  const before = send("XINFO STREAM s FULL");
  send("COPY s t");
  for (const line of ["XADD s 4 n 4", "XDEL s 2", "XACK s g 1", "XCLAIM s g d 0 3"]) send(line);
  expect(send("XINFO STREAM t FULL")).toBe(before);
});

const CHANGES = [
  "XADD s MAXLEN 4 * other fields",
  "XDEL s 6 1 2 3 4",
  "XTRIM s MINID ~ 5",
  "XSETID s 99 ENTRIESADDED 50 MAXDELETEDID 70",
  "XREADGROUP GROUP g new STREAMS s s > 0",
  "XREADGROUP GROUP g c NOACK STREAMS s >",
  "XCLAIM s g d 0 1 1 2 6 FORCE IDLE 5 LASTID 5",
  "XCLAIM s g c 0 1 RETRYCOUNT 9223372036854775807",
  "XAUTOCLAIM s g d 10 0 JUSTID",
  "XACK s g 1 3",
  "XGROUP DELCONSUMER s g c",
  "XGROUP SETID s g 0 ENTRIESREAD 0",
  "XGROUP DESTROY s g",
  "XGROUP CREATE s h $",
  "XGROUP CREATE s h 0 ENTRIESREAD 99",
  "XDELEX s DELREF IDS 3 1 2 7",
  "XACKDEL s g ACKED IDS 3 1 2 7",
  "XTRIM s MAXLEN ~ 3 DELREF",
  "XADD s DELREF MINID 3 8 n 8",
  "XNACK s g SILENT IDS 3 3 1 6 FORCE",
  "XREADGROUP GROUP g d COUNT 3 CLAIM 50 STREAMS s >",
  "XADD s IDMP p i MAXLEN 0 * n 8",
  "XIDMPRECORD s p i 1",
  "XCFGSET s IDMP-MAXSIZE 5",
];

function withDeliveries() {
  const session = withStream(7, { settings: { "stream-node-max-entries": "2" } });
  session.send("XREADGROUP GROUP g c COUNT 3 STREAMS s >");
  session.send("XDEL s 2");
  session.advanceMs(50);
  return session;
}

test.each(CHANGES)("%s is undone exactly", (change) => {
  const { send, lane } = withDeliveries();
  const state = () => [send("DUMP s"), lane.keyspace.bytes];
  const before = state();
  const { undo, journal } = lane.shared;
  journal.isRecording = false;
  const savepoint = undo.open();
  send(change);
  expect(state()).not.toEqual(before);
  undo.rollBack(savepoint);
  expect(state()).toEqual(before);
});

test.each(CHANGES)("%s replays to the same stream under another clock", (change) => {
  const { send, journal } = withDeliveries();
  send(change);
  const replica = newSession({ startMs: START_MS - 60_000 });
  const replayer = new Replayer(replica.lane);
  for (const line of journal()) replayer.apply(line.split(" "));
  const lasting = (info) => info.replace(/"(radix-tree-\w+|seen-time|active-time)", :-?\d+/g, "");
  expect(lasting(replica.send("XINFO STREAM s FULL"))).toBe(lasting(send("XINFO STREAM s FULL")));
});

test("idempotent IDs free their memory when their time has passed, though nobody looks", () => {
  const { send, advanceMs, journal, lane } = newSession();
  send("XADD s IDMP first x MAXLEN 1 * f v");
  const { bytes } = lane.keyspace;
  for (let producer = 0; producer < 100; producer++) send(`XADD s IDMP p${producer} x MAXLEN 1 * f v`);
  journal();
  advanceMs(99_999);
  expect(lane.keyspace.bytes).toBeGreaterThan(10 * bytes);
  advanceMs(1);
  expect(lane.keyspace.bytes).toBeLessThan(bytes);
  expect([journal(), send("INFO keyspace")]).toEqual([[], expect.stringContaining("subexpiry=0")]);
});
