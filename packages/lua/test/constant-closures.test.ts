import { expect, test } from "vitest";
import { compile, Environment, LuaTable, run, standardLibrary } from "../src/index.js";

const LIMITS = { interrupt() {}, memoryBytesMax: 2 ** 28 };

/** Runs one compiled script once for each word, which it gets as ARGV[1]. */
function runs(
  source,
  words,
  environment = new Environment(standardLibrary()),
  script = compile(source, "@s", "script"),
) {
  const setArgv = environment.variable("ARGV");
  return words.map((word) => {
    setArgv(new LuaTable([word]));
    return run(script, [], environment, LIMITS);
  });
}

test("a closure over functions, constants and the library is made once", () => {
  const source = `local upper, mark = string.upper, '!'
    local function shout(text, times) return times == 0 and upper(text) or shout(text, times - 1) .. mark end
    local function twice(text) return shout(text, 2) end
    return twice`;
  const [first, second] = runs(source, ["a", "b"]);
  expect(first).toBeTypeOf("function");
  expect(second).toBe(first);
});

test.each([
  "local word = ARGV[1] local function f() return word end return f()",
  "local args = ARGV local function f() return args[1] end return f()",
  "local word = 'x' local function f() return word end word = ARGV[1] return f()",
  "local word = ARGV[1] == 'a' and 'a' or 'b' local function f() return word end return f()",
  "local word = '' local function add() word = word .. ARGV[1] end add() return word",
  "local seen = {} local function f() seen[#seen + 1] = ARGV[1] return table.concat(seen) end return f()",
  "local word = ARGV[1] local function g() return word end local function f() return g() end return f()",
  "local function f() local own = ARGV[1] f = function() return own end return own end return f()",
  "do local word = 'x' local function f() return word end end local word = ARGV[1] return (function() return word end)()",
  "local f for _, word in ipairs(ARGV) do f = function() return word end end return f()",
  "local word = (ARGV[1] == 'a' and {pi = 'a'} or {pi = 'b'} or math).pi return (function() return word end)()",
])("no run sees what an earlier one captured: %s", (source) => {
  expect(runs(source, ["a", "b", "a"])).toEqual(["a", "b", "a"]);
});

test("each turn of a loop makes a function of its own", () => {
  const source = "local all = {} for i = 1, 2 do all[i] = function() end end return all[1] == all[2]";
  expect(runs(source, ["a", "b"])).toEqual([false, false]);
});

test("a script that runs in another environment uses that one's globals", () => {
  const script = compile("local name = name local function f() return name end return f()", "@s", "script");
  const names = ["one", "two"].flatMap((name) => runs("", [""], new Environment({ name }), script));
  expect(names).toEqual(["one", "two"]);
});

test("a module's table holds its functions in Redis's order, the last of a name winning", () => {
  const source = `local M = {tag = ARGV[1]} function M.a() return M.tag end function M.b() return 1 end
    local N = {} function N.b() return 1 end function N.b() return 2 end
    local names = '' for name in pairs(M) do names = names .. name end
    return names .. M.a() .. N.b()`;
  expect(runs(source, ["x", "y"])).toEqual(["abtagx2", "abtagy2"]);
});

test.each([
  ["local t = {x = 1} local M = t or {} function M.f() end return type(t.x) .. type(t.f)", "numberfunction"],
  ["local t = {} local M = t or {a = 1} M.f = function() end return type(t.f) .. #{1} .. type(({}).f)", "function1nil"],
  ["local n, M = 0, {} repeat function M.f() end n = n + 1 M = n == 1 and {a = 1} or M until n == 2 return M.a", 1],
  ["return (pcall(function() local M = ARGV[1] or {} function M.f() end end))", false],
  ["return (pcall(function() local M = cjson or {} function M.f() end end))", false],
])("a function is put into whatever the variable holds: %s", (source, expected) => {
  expect(runs(source, ["a"])).toEqual([expected]);
});
