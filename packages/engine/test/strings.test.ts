import { expect, onTestFinished, test, vi } from "vitest";
import { newSession, START_MS } from "./support/harness.js";

test.each([
  ["9007199254740992", "INCR n", ":9007199254740993"],
  ["9223372036854775807", "INCR n", "-ERR increment or decrement would overflow"],
  ["-9223372036854775808", "INCRBY n 9223372036854775807", ":-1"],
  ["0", "DECRBY n -9223372036854775808", "-ERR decrement would overflow"],
  ["007", "INCR n", "-ERR value is not an integer or out of range"],
  ["0.1", "INCRBYFLOAT n 0.2", '"0.3"'],
])("on %s, %s replies %s", (value, line, reply) => {
  const { send } = newSession();
  send("SET", "n", value);
  expect(send(line)).toBe(reply);
});

test.each([
  ["SET k w EX 10", `SET k w PXAT ${START_MS + 10_000}`],
  ["GETEX k PX 5", `PEXPIREAT k ${START_MS + 5}`],
  ["EXPIRE k 1", `PEXPIREAT k ${START_MS + 1000}`],
  ["EXPIRE k -1", "DEL k"],
  ["INCRBYFLOAT k 0.5", "SET k 1.5 KEEPTTL"],
  ["SET k w PXAT 1", "DEL k"],
  ["SET k w IFEQ 1 GET", "SET k w"],
  ["SET k w IFNE 2 KEEPTTL", "SET k w KEEPTTL"],
  ["DELEX k IFEQ 1", "DEL k"],
  ["DELIFEQ k 1", "DEL k"],
  ["MSETEX 1 k w XX EX 10", `SET k w PXAT ${START_MS + 10_000}`],
  ["INCREX k BYINT 9 UBOUND 5 SATURATE", "SET k 5 KEEPTTL"],
  ["INCREX k BYFLOAT 0.5 PX 5 ENX", `SET k 1.5 PXAT ${START_MS + 5}`],
  ["INCREX k EXAT 1", "DEL k"],
  ["BITOP ONE k k none", "SET k 1"],
  ["BITOP DIFF k none none", "DEL k"],
])("%s is journalled as %s", (line, effect) => {
  const { send, journal } = newSession();
  send("SET k 1");
  send(line);
  expect(journal()).toEqual(["SET k 1", effect]);
});

test("a store with AGGREGATE COUNT is journalled as its result", () => {
  const { send, journal } = newSession();
  send("ZADD z 5 a");
  journal();
  send("ZUNIONSTORE out 2 z z WEIGHTS 1 0.5 AGGREGATE COUNT");
  expect(journal()).toEqual(["MULTI", "DEL out", "ZADD out 1.5 a", "EXEC"]);
});

test("without WebAssembly, a digest is an error of that command alone", () => {
  const { send } = newSession();
  vi.stubGlobal("WebAssembly", undefined);
  onTestFinished(() => void vi.unstubAllGlobals());
  send("SET k mine");
  expect(send("SET k w IFDEQ 6bceea5f3c7fe0a6")).toMatch(/^-ERR Hashing needs WebAssembly/);
  expect(send("GET k")).toBe('"mine"');
});

test("INCREX saturates a decimal at the largest long double", () => {
  const { send } = newSession();
  send("SET n 1e4932");
  expect(send("INCREX n BYFLOAT 1e4932")).toMatch(/^\["10{4932}", "0"\]$/);
  expect(send("INCREX n BYFLOAT 1e4932 SATURATE")).toMatch(/^\["118973149535723176502\d{4912}", "18973\d+"\]$/);
});

test("adding an amount with 18 decimal places and taking it away again leaves zero", () => {
  const { send } = newSession();
  send("INCRBYFLOAT n 0.024390243902439025");
  expect(send("INCRBYFLOAT n -0.024390243902439025")).toBe('"0"');
});

test("SETRANGE pads with zeros, and refuses to pass proto-max-bulk-len", () => {
  const { send } = newSession({ settings: { "proto-max-bulk-len": "1mb" } });
  send("SETRANGE k 2 x");
  expect(send("SETRANGE k 1048576 x")).toMatch(/^-ERR string exceeds maximum allowed size/);
  expect(send("GET k")).toBe('"\\x00\\x00x"');
});

test("LCS gives the subsequence, its length, or its runs from last to first", () => {
  const { send } = newSession();
  send("MSET a ohmytext b mynewtext");
  expect([send("LCS a b"), send("LCS a b LEN"), send("LCS a none")]).toEqual(['"mytext"', ":6", '""']);
  expect(send("LCS a b IDX")).toBe('["matches", [[[:4, :7], [:5, :8]], [[:2, :3], [:0, :1]]], "len", :6]');
  expect(send("LCS a b IDX MINMATCHLEN 3 WITHMATCHLEN")).toBe('["matches", [[[:4, :7], [:5, :8], :4]], "len", :6]');
});

test("LCS refuses strings whose table would be too large", () => {
  const { send } = newSession();
  send("SETRANGE a 20000 x");
  expect(send("LCS a a")).toMatch(/^-ERR Insufficient memory/);
});
