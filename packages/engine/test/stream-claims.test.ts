import { expect, test, vi } from "vitest";
import { Replayer } from "../src/lane/dispatch/replayer.js";
import { newSession } from "./support/harness.js";

const idsIn = (reply) => Array.from(reply.matchAll(/"(\d+)-0"/g), ([, ms]) => Number(ms));

/** A stream `s` with entries 1-0 to `count`-0, which are all pending in the group `g`. */
function withPending(count) {
  const session = newSession();
  for (let n = 1; n <= count; n++) session.send(`XADD s ${n} n ${n}`);
  session.send("XGROUP CREATE s g 0 MKSTREAM");
  session.send("XREADGROUP GROUP g first STREAMS s >");
  const claim = (terms) => session.send(`XREADGROUP GROUP g other ${terms} STREAMS s >`);
  function wait(terms) {
    const waiter = session.connect();
    expect(waiter.send(`XREADGROUP GROUP g waiter ${terms} STREAMS s >`)).toBe("");
    return waiter;
  }
  return { ...session, claim, wait };
}

test("CLAIM takes what was handed back, then what has waited longest, and then new entries", () => {
  const { send, advanceMs, claim } = withPending(4);
  advanceMs(10);
  send("XCLAIM s g first 0 1");
  send("XNACK s g FAIL IDS 2 4 3");
  send("XADD s 5 n 5");
  advanceMs(10);
  send("RESTORE", "s", 0, JSON.parse(send("DUMP s").replaceAll("\\x", "\\u00")), "REPLACE");
  expect(idsIn(claim("COUNT 2 CLAIM 10"))).toEqual([4, 3]);
  expect(claim("CLAIM 10")).toBe(
    '[["s", [["2-0", ["n", "2"], :20, :1], ["1-0", ["n", "1"], :10, :2], ["5-0", ["n", "5"], :0, :0]]]]',
  );
});

test("a waiting CLAIM is served the moment an entry has been idle long enough, in order of arrival", () => {
  const { advanceMs, wait } = withPending(1);
  const [early, late] = [wait("BLOCK 0 CLAIM 500"), wait("BLOCK 0 CLAIM 500")];
  advanceMs(499);
  expect(early.read()).toBe("");
  advanceMs(1);
  expect([idsIn(early.read()), late.read()]).toEqual([[1], ""]);
  advanceMs(500);
  expect(idsIn(late.read())).toEqual([1]);
});

test("a waiting CLAIM keeps its deadline when the entry that it expected is acknowledged", () => {
  const { send, advanceMs, wait, lane } = withPending(1);
  const waiter = wait("BLOCK 800 CLAIM 500");
  send("XACK s g 1");
  advanceMs(799);
  expect(waiter.read()).toBe("");
  advanceMs(1);
  expect(waiter.read()).toBe("nil-array");
  expect(lane.nextTickMs).toBe(Infinity);
});

test("a waiting CLAIM learns of an entry that becomes pending later", () => {
  const { send, advanceMs, wait } = withPending(1);
  send("XACK s g 1");
  const waiter = wait("BLOCK 0 CLAIM 500");
  send("XCLAIM s g first 0 1 FORCE IDLE 400");
  advanceMs(100);
  expect(idsIn(waiter.read())).toEqual([1]);
});

test("a waiting CLAIM writes nothing while writes are paused", () => {
  const { send, advanceMs, wait } = withPending(1);
  const waiter = wait("BLOCK 0 CLAIM 500");
  send("CLIENT PAUSE 1000 WRITE");
  advanceMs(600);
  expect(waiter.read()).toBe("");
  advanceMs(400);
  expect(idsIn(waiter.read())).toEqual([1]);
});

test("CLAIM steps over a deleted entry once, and looks at no more entries than it takes", () => {
  const { send, claim, client } = withPending(1000);
  send("XTRIM s MAXLEN 500");
  claim("COUNT 1 CLAIM 0");
  const lookUp = vi.spyOn(client.db.get("s"), "get");
  expect(idsIn(claim("COUNT 1 CLAIM 0"))).toEqual([502]);
  expect(lookUp.mock.calls.length).toBeLessThan(5);
  expect(send("XPENDING s g")).toMatch(/^\[:1000,/);
});

test("an entry that comes back, by a rollback or under its old ID, can be claimed again", () => {
  const { send, claim } = withPending(1);
  for (const line of ["CLIENT ATOMIC ON", "MULTI", "XDEL s 1"]) send(line);
  claim("CLAIM 0");
  send("SELECT -1");
  expect(send("EXEC")).toMatch(/rolled back/);
  expect(idsIn(claim("CLAIM 0"))).toEqual([1]);

  send("XTRIM s MAXLEN 0");
  expect(claim("CLAIM 0")).toBe("nil-array");
  send("XSETID s 0");
  send("XADD s 1 n again");
  expect(idsIn(claim("CLAIM 0"))).toEqual([1]);
});

test("deletions are journalled as commands that Redis 7.0 has", () => {
  const { send, journal } = withPending(4);
  journal();
  send("XACKDEL s g IDS 1 4");
  send("XTRIM s MINID 2 DELREF");
  expect(journal().filter((line) => line.startsWith("X"))).toEqual([
    "XACK s g 4-0",
    "XDEL s 4-0",
    "XACK s g 1-0",
    "XTRIM s MAXLEN 2",
  ]);
});

test("a trim that ACKED leaves gaps in replays to the same stream", () => {
  const { send, journal } = withPending(5);
  send("XACK s g 1 3 5");
  expect(send("XTRIM s MAXLEN 3 ACKED")).toBe(":2");
  const copy = newSession();
  const replayer = new Replayer(copy.lane);
  for (const line of journal()) replayer.apply(line.split(" "));
  expect(idsIn(copy.send("XRANGE s - +"))).toEqual([2, 4, 5]);
  expect(copy.send("XINFO STREAM s")).toBe(send("XINFO STREAM s"));
});
