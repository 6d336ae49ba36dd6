import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

const CROSS_SLOT = "-CROSSSLOT Keys in request don't hash to the same slot";
const newNode = (settings = {}) => newSession({ settings: { "cluster-enabled": "yes", ...settings } });

test.each([
  ["123456789", 12739],
  ["foo", 12182],
  ["a{foo}b{bar}", 12182],
  ["foo{}{bar}", 8363],
  ["foo{{bar}}", 4015],
  ["", 0],
])("the key %j is in slot %i", (key, slot) => {
  expect(newNode().send("CLUSTER", "KEYSLOT", key)).toBe(`:${slot}`);
});

test("the node owns every slot, at the address that the client came to or the one announced", () => {
  const { send } = newNode();
  const id = JSON.parse(send("CLUSTER MYID"));
  expect(id).toMatch(/^[0-9a-f]{40}$/);
  expect(send("CLUSTER SLOTS")).toBe(`[[:0, :16383, ["127.0.0.1", :6379, "${id}", []]]]`);
  send("CONFIG SET cluster-announce-hostname db.example cluster-announce-port 7000");
  send("CONFIG SET cluster-preferred-endpoint-type hostname");
  expect(send("CLUSTER SLOTS")).toBe(`[[:0, :16383, ["db.example", :7000, "${id}", ["ip", "127.0.0.1"]]]]`);
  expect(send("CLUSTER NODES")).toContain(`${id} 127.0.0.1:7000@0,db.example myself,master - 0 0 0 connected 0-16383`);
  expect(send("CLUSTER SHARDS")).toContain('"endpoint", "db.example", "hostname", "db.example", "role", "master"');
  expect(send("HELLO 2")).toContain('"mode", "cluster"');
});

test("a slot's keys can be counted and listed", () => {
  const { send } = newNode();
  send("MSET {foo}1 a {foo}2 b");
  send("SET bar c");
  expect(send("CLUSTER COUNTKEYSINSLOT 12182")).toBe(":2");
  expect(send("CLUSTER GETKEYSINSLOT 12182 1")).toBe('["{foo}1"]');
});

test.each([
  ["MSET a 1 b 2", CROSS_SLOT],
  ["WATCH a b", CROSS_SLOT],
  ["SSUBSCRIBE a b", CROSS_SLOT],
  ["SORT a STORE b", CROSS_SLOT],
  ["EVAL 'return 1' 2 a b", CROSS_SLOT],
  ["SELECT 1", "-ERR SELECT is not allowed in cluster mode"],
  ["MOVE a 0", "-ERR MOVE is not allowed in cluster mode"],
  ["SWAPDB 0 0", "-ERR SWAPDB is not allowed in cluster mode"],
  ["COPY {a}1 {a}2 DB 1", "-ERR DB index is out of range"],
  ...["BY w*", "GET x", "GET {b}*", "GET ?{a}*", "GET {}{a}*", "GET {a*}"].map((option) => [
    `SORT {a}l ${option}`,
    `-ERR ${option.split(" ")[0]} option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.`,
  ]),
  ["SORT {a}l BY {a}w* GET # GET {a}*->f GET a", "[]"],
  ["CLUSTER COUNTKEYSINSLOT 16384", "-ERR Invalid slot"],
])("%s is refused", (request, error) => {
  expect(newNode().send(request)).toBe(error);
});

test("a transaction that spans slots is discarded at EXEC", () => {
  const { send } = newNode();
  const replies = ["MULTI", "SET a 1", "SET b 1", "EXEC", "DBSIZE"].map((request) => send(request));
  expect(replies).toEqual(["+OK", "+QUEUED", "+QUEUED", CROSS_SLOT, ":0"]);
});

test.each([
  ["", "redis.call('get', 'b')", ":1"],
  ["", "redis.call('mget', 'a', 'b')", "non local key"],
  ["#!lua\n", "redis.call('get', '{a}2')", ":1"],
  ["#!lua\n", "redis.call('get', 'b')", "keys that do not hash to the same slot"],
  ["#!lua flags=allow-cross-slot-keys\n", "redis.call('get', 'b')", ":1"],
  ["#!lua flags=no-cluster\n", "", "'no-cluster' flag is set"],
])("a script for the key a that starts with %j and runs %j gets %j", (shebang, call, reply) => {
  expect(newNode().send("EVAL", `${shebang}${call} return 1`, 1, "a")).toContain(reply);
});

test("outside cluster mode its commands say so", () => {
  const { send } = newSession();
  for (const request of ["CLUSTER SLOTS", "READONLY"]) {
    expect(send(request)).toBe("-ERR This instance has cluster support disabled");
  }
});

test("CLUSTER RESET is refused", () => {
  expect(newNode().send("CLUSTER RESET HARD")).toMatch(/^-ERR CLUSTER RESET is not supported/);
});
