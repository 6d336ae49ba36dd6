import { expect, test } from "vitest";
import { loadSnapshotChunk } from "../src/data/rdb/loaders.js";
import { startSnapshot } from "../src/data/rdb/snapshot.js";
import { newSession } from "./support/harness.js";

test.each([
  ["BITCOUNT b", ":32"],
  ["BITCOUNT b 5 13 BIT", ":7"],
  ["BITCOUNT b -2 -1", ":16"],
  ["BITPOS b 0", ":12"],
  ["BITPOS b 1 12 -1 BIT", ":28"],
  ["BITPOS b 0 4", ":48"],
  ["BITPOS b 0 4 -1", ":-1"],
  ["GETBIT b 4294967295", ":0"],
  ["GETBIT b 4294967296", "-ERR bit offset is not an integer or out of range"],
  ["BITFIELD_RO b GET u8 8 GET i4 #2 GET u8 44", "[:240, :-1, :240]"],
])("%s on ff f0 00 0f ff ff replies %s, however the string is stored", (line, reply) => {
  for (const write of ["SET", "APPEND"]) {
    const { send } = newSession();
    send(write, "b", "\xff\xf0\x00\x0f\xff\xff");
    expect(send(line)).toBe(reply);
  }
});

test.each([
  ["AND to a b", "\\x01\\x00\\x01\\x00\\x01\\x00"],
  ["OR to a b", "\\x03\\x03\\x03\\x03\\x03\\x03"],
  ["XOR to a b", "\\x02\\x03\\x02\\x03\\x02\\x03"],
  ["NOT to b", "\\xfe\\xff\\xfe\\xff\\xfe"],
])("BITOP %s pads the shorter string with zeros", (words, stored) => {
  const { send } = newSession();
  send("MSET", "a", "\x03".repeat(6), "b", "\x01\x00\x01\x00\x01");
  send(`BITOP ${words}`);
  expect(send("GET to")).toBe(`"${stored}"`);
});

test.each([
  ["SET i64 3 9223372036854775807 INCRBY i64 3 1", "[:0, :-9223372036854775808]"],
  ["SET i64 3 -9223372036854775807 OVERFLOW SAT INCRBY i64 3 -2", "[:0, :-9223372036854775808]"],
  ["SET u63 1 9223372036854775807 OVERFLOW FAIL INCRBY u63 1 1 GET u63 1", "[:0, nil, :9223372036854775807]"],
  ["OVERFLOW SAT SET u8 0 -1 GET u8 0 INCRBY u8 0 -999", "[:0, :255, :0]"],
  ["SET u8 0 255 SET u2 3 0 GET u8 0", "[:0, :3, :231]"],
])("BITFIELD %s replies %s", (operations, reply) => {
  expect(newSession().send(`BITFIELD b ${operations}`)).toBe(reply);
});

test("a BITFIELD with a mistake in its last operation performs none", () => {
  const { send } = newSession();
  expect(send("BITFIELD b SET u8 0 1 GET u64 0")).toMatch(/^-ERR Invalid bitfield type/);
  expect(send("EXISTS b")).toBe(":0");
});

test("a bit write is journalled if it changes a bit or the length, and not otherwise", () => {
  const { send, journal } = newSession();
  const changing = ["SETBIT b 0 0", "BITFIELD b OVERFLOW FAIL SET u2 8 9"];
  for (const line of [...changing, "SETBIT b 1 0", "BITFIELD b SET u8 8 0"]) send(line);
  expect(journal()).toEqual(changing);
  expect(send("STRLEN b")).toBe(":2");
});

test("the last bit of the largest bitmap can be set, and survives a snapshot", { timeout: 60_000 }, () => {
  const [first, second] = [newSession(), newSession()];
  expect(first.send("SETBIT b 4294967295 1")).toBe(":0");
  expect(first.send("GET b")).toMatch(/^-ERR string exceeds maximum allowed size/);
  const snapshot = startSnapshot(first.lane, { rdbVersion: 11 });
  for (let chunk = snapshot.next(); chunk !== undefined; chunk = snapshot.next()) loadSnapshotChunk(second.lane, chunk);
  expect([second.send("STRLEN b"), second.send("GETRANGE b -1 -1")]).toEqual([":536870912", '"\\x01"']);
});
