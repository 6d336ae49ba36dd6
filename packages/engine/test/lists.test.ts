import { expect, test } from "vitest";
import { Deque } from "../src/base/structures/deque.js";
import { newSession, seededRandom } from "./support/harness.js";

const contentsOf = (deque) => Array.from({ length: deque.size }, (_, index) => deque.at(index));

test("a deque agrees with an array while it grows over several pages and shrinks to nothing", () => {
  const random = seededRandom(3);
  const deque = new Deque();
  const model = [];
  for (const [leftPushes, rightPushes, leftPops, steps] of [
    [0.6, 0.9, 0.95, 12_000],
    [0, 0.5, 1, 20_000],
    [0.5, 0.5, 0.5, 20_000],
    [0.05, 0.1, 0.55, 14_000],
    [0.25, 0.5, 0.75, 2_000],
  ]) {
    const popped = [];
    const expected = [];
    for (let step = 0; step < steps; step++) {
      const roll = random();
      const end = roll < leftPushes || (roll >= rightPushes && roll < leftPops) ? "left" : "right";
      if (roll < rightPushes) {
        deque.push(end, String(step));
        model[end === "left" ? "unshift" : "push"](String(step));
      } else if (model.length > 0) {
        popped.push(deque.pop(end));
        expected.push(end === "left" ? model.shift() : model.pop());
      }
    }
    expect(popped.join()).toBe(expected.join());
    expect(contentsOf(deque).join()).toBe(model.join());
  }
});

test.each([[[0]], [[4999]], [[3, 4, 2100]], [[2900, 4000, 4001]], [[0, 2500, 4999]]])(
  "removing the indexes %j from a deque closes the gaps, and inserting opens them again",
  (indexes) => {
    const model = Array.from({ length: 5000 }, (_, index) => (indexes.includes(index) ? "x" : String(index)));
    const deque = new Deque();
    for (const element of model) deque.push("right", element);
    deque.removeAt(indexes);
    expect(contentsOf(deque).join()).toBe(model.filter((element) => element !== "x").join());
    deque.insertAt(indexes, "x");
    expect(contentsOf(deque).join()).toBe(model.join());
  },
);

test.each([
  ["LREM l 2 a", ":2", "b c a"],
  ["LREM l -2 a", ":2", "a b c"],
  ["LREM l 0 a", ":3", "b c"],
  ["LINSERT l AFTER a x", ":6", "a x b a c a"],
  ["LINSERT l BEFORE none x", ":-1", "a b a c a"],
  ["LTRIM l -4 -2", "+OK", "b a c"],
  ["LTRIM l -9223372036854775808 9223372036854775807", "+OK", "a b a c a"],
  ["LSET l -6 x", "-ERR index out of range", "a b a c a"],
  ["RPOP l 2", '["a", "c"]', "a b a"],
  ["LPOP l 0", "[]", "a b a c a"],
  ["LPOS l a RANK -2 COUNT 0", "[:2, :0]", "a b a c a"],
  ["LPOS l c MAXLEN 3", "nil", "a b a c a"],
  ["LMOVE l l LEFT RIGHT", '"a"', "b a c a a"],
  ["LMPOP 2 none l LEFT COUNT 2", '["l", ["a", "b"]]', "a c a"],
])("%s on a b a c a replies %s and leaves %s", (line, reply, left) => {
  const { send } = newSession();
  send("RPUSH l a b a c a");
  expect(send(line)).toBe(reply);
  expect(JSON.parse(send("LRANGE l 0 -1")).join(" ")).toBe(left);
});

test("rotating a list of one element keeps its expiry time", () => {
  const { send } = newSession();
  for (const line of ["RPUSH l a", "EXPIRE l 100", "RPOPLPUSH l l"]) send(line);
  expect(send("TTL l")).toBe(":100");
});

test("a move to a key of another type loses nothing", () => {
  const { send } = newSession();
  for (const line of ["RPUSH l a", "SET s text"]) send(line);
  expect(send("LMOVE l s LEFT LEFT")).toMatch(/^-WRONGTYPE/);
  expect(send("LLEN l")).toBe(":1");
});

test("blocked clients are served in order of arrival, and journalled as plain pops after the push", () => {
  const { send, connect, journal } = newSession();
  const waiters = ["BLPOP q 0", "BLMPOP 0 2 other q RIGHT COUNT 9", "BRPOP q 0"].map((line) => {
    const waiter = connect();
    waiter.send(line);
    return waiter;
  });
  expect(send("RPUSH q a b c")).toBe(":3");
  expect(waiters.map(({ read }) => read())).toEqual(['["q", "a"]', '["q", ["c", "b"]]', ""]);
  expect(journal()).toEqual(["RPUSH q a b c", "LPOP q", "RPOP q 2"]);
});

test("an element that a blocked move delivers wakes the next client", () => {
  const { send, connect, journal } = newSession();
  const [last, middle, first] = [connect(), connect(), connect()];
  last.send("BLPOP c 0");
  middle.send("BRPOPLPUSH b c 0");
  first.send("BLMOVE a b LEFT RIGHT 0");
  send("LPUSH a job");
  expect([first.read(), middle.read(), last.read()]).toEqual(['"job"', '"job"', '["c", "job"]']);
  expect(journal()).toEqual(["LPUSH a job", "LMOVE a b LEFT RIGHT", "RPOPLPUSH b c", "LPOP c"]);
});

test("nothing is handed to a blocked client that has gone or timed out", () => {
  const { send, connect, lane, advanceMs } = newSession();
  const [gone, late] = [connect(), connect()];
  gone.send("BLPOP q 0");
  late.send("BLMOVE q to LEFT LEFT 0.25");
  lane.disconnect(gone.client);
  advanceMs(249);
  expect(late.read()).toBe("");
  advanceMs(1);
  expect(late.read()).toBe("nil-array");
  send("RPUSH q a");
  expect(send("LLEN q")).toBe(":1");
});
