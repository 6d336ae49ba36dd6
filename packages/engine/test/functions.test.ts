import { expect, test } from "vitest";
import { Libraries } from "../src/modules/functions/libraries.js";
import { packLibraries } from "../src/modules/functions/payload.js";
import { newSession } from "./support/harness.js";

const library = (name, functionName, result) =>
  `#!lua name=${name}\nredis.register_function('${functionName}', function(keys, args) return ${result} end)`;

test("a function gets its keys and arguments, and is found in any letter case", () => {
  const { send } = newSession();
  expect(send("FUNCTION", "LOAD", library("shop", "echo", "{keys, args}"))).toBe('"shop"');
  expect(send("FCALL ECHO 1 k a b")).toBe('[["k"], ["a", "b"]]');
  expect(send("FCALL other 0")).toBe("-ERR Function not found");
});

test("a library's locals last from call to call", () => {
  const { send } = newSession();
  send(
    "FUNCTION",
    "LOAD",
    "#!lua name=c\nlocal n = 0 redis.register_function('next', function() n = n + 1 return n end)",
  );
  expect([send("FCALL next 0"), send("FCALL next 0")]).toEqual([":1", ":2"]);
});

test("FCALL_RO runs only a function flagged no-writes, and FUNCTION LIST shows the flag", () => {
  const { send } = newSession();
  const named =
    "{function_name = 'peek', callback = function() return 1 end, flags = {'no-writes'}, description = 'd'}";
  send("FUNCTION", "LOAD", `#!lua name=reader\nredis.register_function${named}`);
  send("FUNCTION", "LOAD", library("writer", "poke", 1));
  expect(send("FCALL_RO peek 0")).toBe(":1");
  expect(send("FCALL_RO poke 0")).toBe("-ERR Can not execute a script with write flag using *_ro command.");
  expect(send("FUNCTION LIST LIBRARYNAME READ*")).toBe(
    '[["library_name", "reader", "engine", "LUA", "functions", [["name", "peek", "description", "d", "flags", [+no-writes]]]]]',
  );
});

test.each([
  ["return 1", "Missing library metadata"],
  ["#!lua name=a-b\n", "Library names can only contain"],
  ["#!perl name=shop\n", "Engine 'perl' not found"],
  ["#!lua name=shop\n(", "Error compiling function: user_function:2:"],
  ["#!lua name=shop\n", "No functions registered"],
  ["#!lua name=shop\nredis.call('SET', 'k', 1)", "attempted to access nonexistent global variable 'call'"],
  ["#!lua name=shop\nwhile true do end", "FUNCTION LOAD timeout"],
  ["#!lua name=shop\nredis.register_function{flags = {'atomic'}}", "unknown flag given"],
  [library("other", "PRICE", 2), "Function PRICE already exists"],
])("loading %j is refused and changes nothing", (source, message) => {
  const { send, journal } = newSession();
  send("FUNCTION", "LOAD", library("shop", "price", 1));
  journal();
  expect(send("FUNCTION", "LOAD", "REPLACE", source)).toContain(message);
  expect([send("FCALL price 0"), journal()]).toEqual([":1", []]);
});

test("a library is replaced only on request, and its old functions go", () => {
  const { send } = newSession();
  send("FUNCTION", "LOAD", library("shop", "old", 1));
  expect(send("FUNCTION", "LOAD", library("shop", "new", 2))).toBe("-ERR Library 'shop' already exists");
  send("FUNCTION", "LOAD", "REPLACE", library("shop", "new", 2));
  expect([send("FCALL old 0"), send("FCALL new 0")]).toEqual(["-ERR Function not found", ":2"]);
});

test("FUNCTION RESTORE adds a dump's libraries by its policy, or none of them", () => {
  const { send, lane } = newSession();
  send("FUNCTION", "LOAD", library("a", "one", 1));
  send("FUNCTION", "LOAD", library("b", "two", 2));
  const dump = packLibraries(lane.modules.stateOf(Libraries).save());
  const results = () => ["one", "two", "three"].map((name) => send("FCALL", name, 0).split(" ")[0]);
  send("FUNCTION FLUSH");
  send("FUNCTION", "LOAD", library("b", "two", 20));
  send("FUNCTION", "LOAD", library("c", "three", 3));

  expect(send("FUNCTION", "RESTORE", dump)).toBe("-ERR Library b already exists");
  expect(send("FUNCTION", "RESTORE", dump.slice(1), "FLUSH")).toBe("-ERR DUMP payload version or checksum are wrong");
  expect(results()).toEqual(["-ERR", ":20", ":3"]);
  send("FUNCTION", "RESTORE", dump, "REPLACE");
  expect(results()).toEqual([":1", ":2", ":3"]);
  send("FUNCTION", "RESTORE", dump, "FLUSH");
  expect(results()).toEqual([":1", ":2", "-ERR"]);
});

test("changes to libraries are journalled, and FLUSHALL leaves them alone", () => {
  const { send, journal } = newSession();
  send("FUNCTION", "LOAD", library("shop", "price", 1));
  send("FLUSHALL");
  send("FUNCTION DELETE shop");
  send("FUNCTION FLUSH");
  expect(journal()).toEqual([
    expect.stringMatching(/^FUNCTION LOAD #!lua name=shop/),
    "FLUSHALL",
    "FUNCTION DELETE shop",
    "FUNCTION FLUSH",
  ]);
});

test("an atomic transaction rolls back changes to libraries", () => {
  const { send } = newSession({ settings: { atomic: "yes" } });
  send("FUNCTION", "LOAD", library("a", "one", 1));
  send("FUNCTION", "LOAD", library("b", "two", 2));
  const before = send("FUNCTION LIST WITHCODE");
  send("MULTI");
  send("FUNCTION", "LOAD", "REPLACE", library("a", "three", 3));
  send("FUNCTION FLUSH");
  send("FCALL one 0");
  expect(send("EXEC")).toMatch(/^-EXECABORT Transaction rolled back because command 3/);
  expect([send("FUNCTION LIST WITHCODE"), send("FCALL one 0")]).toEqual([before, ":1"]);
});

test("a function is atomic when its connection is", () => {
  const { send } = newSession({ settings: { atomic: "yes" } });
  send("FUNCTION", "LOAD", library("shop", "sell", "redis.call('DECR', keys[1]) and error('stop')"));
  expect(send("FCALL sell 1 stock")).toBe("-ERR user_function:2: stop script: sell, on @user_function:2.");
  expect(send("EXISTS stock")).toBe(":0");
});
