import assert from "node:assert/strict";
import { CommandError, defineCommand, Engine } from "@onelane/engine";

const double = defineCommand({
  name: "double",
  arity: 2,
  flags: ["write"],
  keys: { first: 1, last: 1 },
  run: ({ call }, [key]) => call("INCRBY", key, call("GET", key) ?? 0),
});

const session = new Engine({ commands: [double] }).session();
const replies = session.transaction([
  ["SET", "n", 21, "EX", 3600],
  ["STRLEN", "n"],
]);
const length: number | undefined = replies?.[1];
assert.equal(length, 2);
assert.equal(session.call("DOUBLE", "n"), 42);

const text: string | null = session.call("get", "n");
// @ts-expect-error GET can find nothing.
const careless: string = session.call("GET", "n");
assert.equal(text, careless);
assert.equal(session.eval("return redis.call('GET', KEYS[1]) * 1e9", ["n"]), 42e9);
assert.throws(() => session.call("LPUSH", "n", 1), CommandError);

// Neither this wait nor the key's expiry may keep the program from ending.
void session.wait("BLPOP", "jobs", 3600);
