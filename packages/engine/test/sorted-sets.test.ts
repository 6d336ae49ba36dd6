import { expect, test } from "vitest";
import { RankTree } from "../src/base/structures/rank-tree.js";
import { newSession, seededRandom } from "./support/harness.js";

function withBoard() {
  const session = newSession();
  session.send("ZADD z 10 p 20 q 30 r 40 s");
  return session;
}

const pairs = (count) => Array.from({ length: count }, (_, at) => [at, `m${at}`]).flat();

test("the tree keeps order and ranks while it grows to three levels and shrinks to nothing", () => {
  const random = seededRandom(7);
  const tree = new RankTree();
  const entries = Array.from({ length: 9000 }, (_, at) => [`m${at}`, Math.floor(random() * 300) / 2]);
  for (const [member, score] of entries) tree.insert(member, score);
  while (entries.length > 0) {
    const sorted = entries.toSorted((a, b) => a[1] - b[1] || (a[0] < b[0] ? -1 : 1));
    const start = Math.floor(random() * sorted.length);
    const seen = [];
    tree.walk(start, tree.size, (member, score) => seen.push([member, score]));
    expect(seen.join()).toBe(sorted.slice(start).join());
    expect(tree.countWhile((_, score) => score < 70)).toBe(sorted.filter(([, score]) => score < 70).length);
    for (const [member, score] of entries.splice(0, Math.ceil(entries.length / 3))) tree.remove(member, score);
  }
  expect(tree.size).toBe(0);
});

test("members of one score are in order of their bytes", () => {
  const { send } = newSession();
  send("ZADD", "z", 1, "\xff", 1, "a", 1, "B", 1, "", 0, "z");
  expect(send("ZRANGE z 0 -1")).toBe('["z", "", "B", "a", "\\xff"]');
});

test("a range of members is right in a large set that once had other scores", () => {
  const { send } = newSession();
  send("ZADD", "z", ...pairs(1000));
  send("ZADD", "z", ...pairs(1000).map((word, at) => (at % 2 ? word : 500)));
  expect(send("ZRANGEBYLEX z (m199 [m200")).toBe('["m2", "m20", "m200"]');
  expect(send("ZLEXCOUNT z [m9 +")).toBe(":111");
});

test.each([
  ["ZADD z NX 1 p 1 t", ":1"],
  ["ZADD z XX CH 1 p 1 t", ":1"],
  ["ZADD z GT CH 5 p 25 q 1 t", ":2"],
  ["ZADD z LT INCR 1 p", "nil"],
  ["ZADD z INCR 0 p", '"10"'],
  ["ZADD z nx 1", "-ERR syntax error"],
  ["ZADD z NX GT 1 p", "-ERR GT, LT, and/or NX options at the same time are not compatible"],
  ["ZRANGE z -inf +inf BYSCORE LIMIT 0 0", "[]"],
  ["ZRANGE z -inf +inf BYSCORE LIMIT 1 -7", '["q", "r", "s"]'],
  ["ZRANGE z -inf +inf BYSCORE LIMIT -1 2", "[]"],
  ["ZRANGE z (40 10 BYSCORE REV LIMIT 1 5 WITHSCORES", '["q", "20", "p", "10"]'],
  ["ZRANGE z 10 40 BYSCORE REV", "[]"],
  ["ZREVRANGE z -2 9223372036854775807", '["q", "p"]'],
  ["ZCOUNT z (10 (20", ":0"],
  ["ZCOUNT z nan 1", "-ERR min or max is not a float"],
  ["ZREVRANK z q WITHSCORE", '[:2, "20"]'],
  ["ZRANK z none WITHSCORE", "nil-array"],
  ["ZPOPMAX z 2", '["s", "40", "r", "30"]'],
  ["ZMPOP 2 none z MIN COUNT 2", '["z", [["p", "10"], ["q", "20"]]]'],
  ["ZINTERCARD 2 z z LIMIT 3", ":3"],
])("%s gives %s", (command, reply) => {
  expect(withBoard().send(command)).toBe(reply);
});

test("a bad score anywhere in ZADD adds nothing", () => {
  const { send } = newSession();
  expect(send("ZADD z 1 a nan b")).toBe("-ERR value is not a valid float");
  expect(send("EXISTS z")).toBe(":0");
});

test("an increment that would give NaN leaves the score", () => {
  const { send } = newSession();
  send("ZADD z inf a");
  expect(send("ZINCRBY z -inf a")).toBe("-ERR resulting score is not a number (NaN)");
  expect(send("ZSCORE z a")).toBe('"inf"');
});

test("RESP3 nests a popped pair only when a count was given", () => {
  const { send, client } = withBoard();
  client.protocol = 3;
  expect(send("ZPOPMIN z")).toBe('["p", ,10]');
  expect(send("ZPOPMIN z 1")).toBe('[["q", ,20]]');
});

test("a plain set is an input with scores of 1, and an undefined product counts as 0", () => {
  const { send } = newSession();
  send("SADD s a b");
  send("ZADD z inf a 5 c");
  expect(send("ZUNION 2 s z WEIGHTS 3 0 WITHSCORES")).toBe('["c", "0", "a", "3", "b", "3"]');
  expect(send("ZINTER 2 s z AGGREGATE MAX WITHSCORES")).toBe('["a", "inf"]');
  expect(send("ZDIFF 2 s z WITHSCORES")).toBe('["b", "1"]');
});

test("storing an empty result removes the destination, even when it is the source", () => {
  const { send } = withBoard();
  expect(send("ZRANGESTORE z z 10 40 BYSCORE LIMIT 9 1")).toBe(":0");
  expect(send("EXISTS z")).toBe(":0");
});

test("blocked clients are served in order of arrival, and journalled as plain pops", () => {
  const { send, connect, journal } = newSession();
  const [first, second] = [connect(), connect()];
  first.send("BZPOPMAX other z 0");
  second.send("BZMPOP 0 1 z MIN COUNT 5");
  send("ZADD z 1 a 2 b 3 c");
  expect(first.read()).toBe('["z", "c", "3"]');
  expect(second.read()).toBe('["z", [["a", "1"], ["b", "2"]]]');
  expect(journal()).toEqual(["ZADD z 1 a 2 b 3 c", "ZPOPMAX z", "ZPOPMIN z 2"]);
});

test("ZSCAN returns every member that stays, while others are removed and scores change", () => {
  const { send } = newSession();
  send("ZADD", "z", ...pairs(600));
  const seen = new Set();
  let cursor = "0";
  let removed = 0;
  do {
    const [next, found] = JSON.parse(send("ZSCAN", "z", cursor));
    for (const word of found) seen.add(word);
    send("ZREM", "z", `m${removed++}`);
    send("ZADD", "z", -removed, `m${600 - removed}`);
    cursor = next;
  } while (cursor !== "0");
  expect(pairs(600).filter((word, at) => at % 2 && at > 2 * removed && !seen.has(word))).toEqual([]);
});
