import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

function newSortSession() {
  const session = newSession();
  const lines = ["RPUSH l 10 2 1", "SADD s b c a", "ZADD z 1 c 2 a 3 b", "MSET w1 5 w2 5", "HSET h2 name two"];
  for (const line of lines) session.send(line);
  session.journal();
  return session;
}

test.each([
  ["SORT l", '["1", "2", "10"]'],
  ["SORT l ALPHA DESC LIMIT 1 -1", '["10", "1"]'],
  ["SORT l BY w*", '["10", "1", "2"]'],
  ["SORT l BY nosort DESC LIMIT 0 2", '["1", "2"]'],
  ["SORT z BY nosort LIMIT 1 9223372036854775807", '["a", "b"]'],
  ["SORT l LIMIT 0 2 GET # GET h*->name", '["1", nil, "2", "two"]'],
  ["SORT s", "-ERR One or more scores can't be converted into double"],
  ["SORT_RO l STORE to", "-ERR syntax error"],
])("%s replies %s", (line, reply) => {
  expect(newSortSession().send(line)).toBe(reply);
});

test("a stored SORT is journalled as its result, and gives an unsorted set an order", () => {
  const { send, journal } = newSortSession();
  expect(send("SORT s BY nosort STORE l")).toBe(":3");
  expect(journal()).toEqual(["MULTI", "DEL l", "RPUSH l a b c", "EXEC"]);
});

test("patterns need the right to read every key, and the destination the right to write it", () => {
  const { send } = newSortSession();
  send("ACL SETUSER reader on nopass ~l ~get +@all");
  send("AUTH reader any");
  expect(send("SORT l BY w*")).toBe("-ERR BY option of SORT denied due to insufficient ACL permissions.");
  expect(send("SORT l GET w*")).toBe("-ERR GET option of SORT denied due to insufficient ACL permissions.");
  expect(send("SORT l STORE get STORE other")).toMatch(/^-NOPERM/);
  expect(send("SORT l BY nosort")).toBe('["10", "2", "1"]');
});
