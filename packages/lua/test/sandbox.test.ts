import { describe, expect, test, vi } from "vitest";
import { compile, Environment, LuaError, LuaTable, run, standardLibrary, strictTable } from "../src/index.js";
import { evaluate, failure } from "./support/lua.js";

const LIMITS = { interrupt() {}, memoryBytesMax: 2 ** 28 };

describe("isolation", () => {
  test.each([
    "x = 1",
    "_G.type = nil",
    "rawset(_G, 'x', 1)",
    "setmetatable(_G, nil)",
    "getmetatable(_G).__index = nil",
    "cjson.null = 1",
    "for _, t in ipairs({{encode = 1}, cjson}) do t.encode = 2 end",
    "table.insert(math, 1)",
    "setmetatable(table, {})",
    "getmetatable('').__index = {}",
    "getmetatable('').__index.len = nil",
    "setmetatable({}, {__newindex = string}).len = 1",
  ])("what scripts share is read-only: %s", (source) => {
    expect(failure(source).value).toMatch(/Attempt to modify a readonly table$/);
  });

  test.each(["getfenv", "setfenv", "newproxy", "os", "io", "debug", "print", "require"])(
    "%s does not exist",
    (name) => {
      expect(failure(`return ${name}`).value).toBe(
        `user_script:1: Script attempted to access nonexistent global variable '${name}'`,
      );
    },
  );

  test("cjson's settings last for one run", () => {
    expect(evaluate("cjson.encode_number_precision(2) return cjson.encode(math.pi)")).toBe("3.1");
    expect(evaluate("return cjson.encode(math.pi)")).toBe("3.1415926535898");
  });

  test("a random seed lasts for one run", () => {
    const next = evaluate("math.randomseed(1) return math.random()");
    evaluate("math.randomseed(1)");
    expect(evaluate("return math.random()")).not.toBe(next);
  });

  test("a dumped function cannot be loaded", () => {
    expect(evaluate("return select(2, loadstring(string.dump(function() end), '=dump'))")).toBe(
      "dump:1: unexpected symbol near 'char(27)'",
    );
  });

  test("no name or string of a script becomes JavaScript source", () => {
    const construct = vi.spyOn(globalThis, "Function");
    const result = evaluate(
      "local function secret(secret2) return {secret3 = secret2 .. 'secret\"`'} end return secret(1).secret3",
    );
    const sources = construct.mock.calls.join();
    construct.mockRestore();
    expect(result).toBe('1secret"`');
    expect(sources).toContain("LuaTable");
    expect(sources).not.toContain("secret");
  });

  test("JavaScript's own property names are ordinary keys", () => {
    const source =
      "local t = {__proto__ = 1} return {t.__proto__, type(t.constructor), type(('').length), type(t.entries)}";
    expect(evaluate(source)).toEqual([1, "nil", "nil", "nil"]);
  });
});

describe("the host", () => {
  test("an error from a native function has the caller's source and line", () => {
    const value = LuaTable.fromRecord({ err: "no" });
    const environment = new Environment({
      fail() {
        throw new LuaError(value);
      },
    });
    expect(() => run(compile("\n\nreturn fail()", "@user_script"), [], environment, LIMITS)).toThrow(
      expect.objectContaining({ value, source: "@user_script", line: 3 }),
    );
  });

  test("its own exceptions pass through pcall", () => {
    const environment = new Environment({ ...standardLibrary(), crash: () => JSON.parse("{") });
    expect(() => run(compile("pcall(crash)", "@user_script"), [], environment, LIMITS)).toThrow(SyntaxError);
  });

  test("a callback keeps its upvalues, and sees the globals of each run", () => {
    const loading = new Environment({ redis: strictTable({}) });
    const calling = new Environment({ ...standardLibrary(), redis: LuaTable.fromRecord({ step: 2 }) });
    const library = compile(
      "local n = 0 return function(by) n = n + redis.step * by return math.abs(n) end",
      "@library",
    );
    const callback = run(library, [], loading, LIMITS);
    expect([run(callback, [1], calling, LIMITS), run(callback, [3], calling, LIMITS)]).toEqual([2, 8]);
    expect(() => run(callback, [1], loading, LIMITS)).toThrow(
      expect.objectContaining({ value: "library:1: Script attempted to access nonexistent global variable 'step'" }),
    );
  });

  test("a variable is a global with a writable table", () => {
    expect(evaluate("table.remove(ARGV, 1) return {ARGV[1], _G.ARGV == ARGV}", { argv: ["a", "b"] })).toEqual([
      "b",
      true,
    ]);
  });
});

describe("an interrupt", () => {
  const SPIN = "while true do end";

  test.each([
    SPIN,
    "repeat until false",
    "for i = 1, math.huge do end",
    "for _ in function() return 1 end do end",
    "local function f() return f() end return f()",
    "local function f(n) if n < 99 then f(n + 1) f(n + 1) end end f(0)",
    `while true do pcall(function() ${SPIN} end) end`,
    `xpcall(function() ${SPIN} end, function() return 1 end)`,
    `xpcall(error, function() ${SPIN} end)`,
    `coroutine.resume(coroutine.create(function() ${SPIN} end))`,
    "coroutine.wrap(function() local function f() return f() end f() end)()",
    `load(function() ${SPIN} end)`,
    "load(math.random)",
    "string.find(('a'):rep(200), ('.-'):rep(20) .. 'b')",
    "string.find(('('):rep(1e6), '%b()')",
    "table.insert({}, -2e9, 1)",
    "local t = {} for i = 1, 40 do t = {t, t} end cjson.encode(t)",
    "local t = {} for i = 1, 9 do t[i] = t end cmsgpack.pack(t)",
  ])("kills: %s", (source) => {
    let calls = 0;
    const interrupt = () => {
      if (++calls === 8) throw new LuaError("killed", true);
    };
    expect(failure(source, { interrupt })).toMatchObject({ value: "killed", source: "@user_script", line: 1 });
    expect(evaluate("return coroutine.running() == nil")).toBe(true);
  });
});
