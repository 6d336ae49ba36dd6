import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

const numbers = (count) => Array.from({ length: count }, (_, n) => String(n));
const parse = (reply) => JSON.parse(reply);

test("a small set of integers lists them in numeric order, over all 64 bits", () => {
  const { send } = newSession();
  const ordered = ["-9223372036854775808", "-10", "-9", "-1", "0", "9", "10", "9007199254740992", "9007199254740993"];
  send("SADD", "s", ...ordered.toSorted().reverse());
  expect(parse(send("SMEMBERS s"))).toEqual(ordered);
});

test("once a small set has held anything but a plain integer, members are added at the end", () => {
  const { send } = newSession();
  send("SADD s 3 1 01 2");
  expect(parse(send("SMEMBERS s"))).toEqual(["1", "3", "01", "2"]);
});

test("a set finds every member after it has outgrown the compact form", () => {
  const { send } = newSession();
  expect(send("SADD", "s", ...numbers(600))).toBe(":600");
  expect(send("SREM", "s", "none", ...numbers(599))).toBe(":599");
  expect(send("SMEMBERS s")).toBe('["599"]');
});

test("SPOP is journalled as the removal of the members that it chose", () => {
  const { send, journal } = newSession();
  send("SADD s a b c d e");
  journal();
  const popped = parse(send("SPOP s 2"));
  const rest = parse(send("SPOP s 3"));
  expect([...popped, ...rest].sort()).toEqual(["a", "b", "c", "d", "e"]);
  expect(journal()).toEqual([`SREM s ${popped.join(" ")}`, "DEL s"]);
});

test("SSCAN returns every member that stays while others are removed", () => {
  const { send } = newSession();
  send("SADD", "s", ...numbers(1000));
  const seen = new Set();
  let cursor = "0";
  do {
    const [next, members] = parse(send(`SSCAN s ${cursor} COUNT 50`));
    for (const member of members) seen.add(member);
    send("SPOP s 20");
    cursor = next;
  } while (cursor !== "0");
  expect(parse(send("SMEMBERS s")).filter((member) => !seen.has(member))).toEqual([]);
});

test.each([
  ["SINTER a b", '["2", "3"]'],
  ["SINTER a none", "[]"],
  ["SINTERCARD 2 a b LIMIT 1", ":1"],
  ["SUNION c none a", '["1", "2", "3", "9"]'],
  ["SDIFF a b", '["1"]'],
  ["SDIFF b a c", '["4", "5"]'],
  ["SDIFF a a", "[]"],
  ["SINTER none text", "-WRONGTYPE Operation against a key holding the wrong kind of value"],
])("%s replies %s", (line, reply) => {
  const { send } = newSession();
  for (const setUp of ["SADD a 1 2 3", "SADD b 2 3 4 5 9", "SADD c 9", "SET text x"]) send(setUp);
  expect(send(line)).toBe(reply);
});

test("a stored result replaces a key of any type with its expiry, and an empty one deletes it", () => {
  const { send } = newSession();
  for (const line of ["SADD a 1", "SET to text EX 100", "SUNIONSTORE to a"]) send(line);
  expect([send("TYPE to"), send("TTL to")]).toEqual(["+set", ":-1"]);
  send("SDIFFSTORE to to a");
  expect(send("EXISTS to")).toBe(":0");
});
