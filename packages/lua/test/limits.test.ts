import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { evaluate, failure } from "./support/lua.js";

const SLOW = { timeout: 120_000 };

/** A process of its own has the default stack, and a crash there fails only this test. */
async function outcomesInChild(scripts, { heapMb = 0, memoryMb = 32 } = {}) {
  const child = fileURLToPath(new URL("support/limits-child.mjs", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [
    child,
    JSON.stringify({ scripts, heapMb, memoryMb }),
  ]);
  return JSON.parse(stdout);
}

const names = (length) => Array.from({ length }, (_, at) => `v${at}`).join();
const RECURSIONS = [
  "local function f() host() return 1 + f() end return f()",
  `local function f(${names(190)}) host() f(${names(50)}) end f()`,
  "local function f(...) host() f(...) end f(unpack({}, 1, 7000))",
  "local function f() host() string.gsub('a', 'a', f) end f()",
  "local function f() host() table.sort({1, 2, 3, 4, 5}, f) end f()",
  "local function f() host() assert(pcall(f)) end f()",
  "local function f() host() coroutine.wrap(f)() end f()",
  "local function f() f() end coroutine.wrap(f)()",
  "return setmetatable({}, {__index = function(t, k) host() return t[k] + 1 end}).x",
  "local t = setmetatable({}, {__call = function(t) host() t() end}) t()",
  "return tostring(setmetatable({}, {__tostring = tostring}))",
];

test.each([
  ["the main thread", 0, 3000],
  ["a worker", 512, 16_000],
])("recursion on %s goes deep, then fails while the host still has stack", SLOW, async (_, heapMb, depth) => {
  const deep = `local function f(n) if n == 0 then return 0 end return 1 + f(n - 1) end return f(${depth})`;
  expect(await outcomesInChild([deep, ...RECURSIONS], { heapMb, memoryMb: 200 })).toEqual([
    depth,
    ...RECURSIONS.map(() => expect.stringMatching(/stack overflow$/)),
  ]);
});

test("tail calls use no stack, however they pass their arguments", () => {
  const source = `local t = setmetatable({}, {})
    local function plain(n) if n == 0 then return 'plain' end return plain(n - 1) end
    local function spread(n, ...) if n == 0 then return ... end return spread(n - 1, ...) end
    getmetatable(t).__call = function(self, n) if n == 0 then return 'called' end return self(n - 1) end
    return {plain(1e5), spread(1e5, 'spread', 2), t(1e5)}`;
  expect(evaluate(source)).toEqual(["plain", "spread", "called"]);
});

test("a tail call in a function that a library calls stays inside it", () => {
  const source = `local t = setmetatable({}, {__index = function(_, key) return key:upper() end})
    local function f(n) if n == 0 then return ('a'):gsub('a', t) end return (f(n - 1)) end
    return f(500)`;
  expect(evaluate(source)).toBe("A");
});

const HOARDS = [
  "local t = {} for i = 1, 1e9 do t[i] = i end",
  "local t = {} for i = 1, 1e9 do t[-i] = i end",
  "local t while true do t = {t} end",
  "local f while true do local g = f f = function() return g end end",
  "local s = 'x' while true do s = s .. s end",
  "local t, s = {}, ('x'):rep(1e6) for i = 1, 1e9 do t[i] = s .. i end",
  "local t, s = {}, ('x'):rep(2e6) for i = 1, 1e9 do t[i] = s:reverse() end",
  "local t = {} while true do pcall(function() for i = 1, 1e9 do t[#t + 1] = {} end end) end",
  "local t = {} for i = 1, 1e9 do t[i] = coroutine.create(type) end",
  "return cjson.decode('[' .. ('{},'):rep(3e6) .. '1]')",
  "return ('x'):rep(1e4):gsub('.', ('y'):rep(1e5))",
  "return ('x'):rep(2^30)",
];

test("a script that keeps what it allocates runs out of memory", SLOW, async () => {
  expect(await outcomesInChild(HOARDS, { heapMb: 512 })).toEqual(HOARDS.map(() => "not enough memory"));
});

test("a limit above the heap's size still ends in a Lua error", SLOW, async () => {
  const outcomes = await outcomesInChild([HOARDS[2], HOARDS[5]], { heapMb: 128, memoryMb: 4096 });
  expect(outcomes).toEqual(["not enough memory", "not enough memory"]);
});

test("garbage does not count against the memory limit", SLOW, async () => {
  const scripts = [
    "for round = 1, 30 do local t = {} for i = 1, 5e4 do t[i] = {i} end end return 'done'",
    "local s = ('x'):rep(4e6) for i = 1, 40 do local copy = s:reverse() .. i end return 'done'",
    "local t = {a = 1} for i = 1, 1e6 do t.b = i t.b = nil end return 'done'",
    "local t = {} for i = 1, 5e5 do t['k' .. i] = i t['k' .. i - 20] = nil end return 'done'",
  ];
  expect(await outcomesInChild(scripts, { heapMb: 512 })).toEqual(scripts.map(() => "done"));
});

test.each([
  ["return cjson.decode(('['):rep(1e5))", "Found too many nested data structures (1001) at character 1001"],
  ["cjson.decode_max_depth(1e9) cjson.decode(('['):rep(1e5))", "Found too many nested data structures (2001)"],
  ["return cmsgpack.unpack(('\\145'):rep(1e5))", "stack overflow"],
  ["return unpack({}, 1, 1e8)", "too many results to unpack"],
  ["assert(loadstring(('a() '):rep(3e5)))", "chunk is too long"],
  ["assert(loadstring('return [[a[[b]]'))", "nesting of [[...]] is deprecated"],
])("%s is refused", SLOW, (source, message) => {
  expect(failure(source).value).toContain(message);
});

/** Work is counted in calls of the interrupt, which come about every 100,000 steps. */
function checkpointsIn(source) {
  let count = 0;
  evaluate(source, { interrupt: () => void count++ });
  return count;
}

test.each([
  "local q = {} for i = 1, 2e4 do q[i] = i q[i - 3] = nil next(q) end",
  "local q = {first = 1, last = 0} for i = 1, 2e4 do q[i] = i q[i] = nil q[i + 1] = i q[i - 1] = nil end",
  "local t = {n = 0} for i = 1, 5e4 do if i % 10 > 0 then t[i] = i end end",
  "local t = {} for i = 1, 2e4 do t['k' .. i] = i end for i = 1, 2e4 do t[next(t)] = nil end",
])("the work of a queue or a sparse array grows with its use alone: %s", (source) => {
  expect(checkpointsIn(source)).toBeLessThan(100);
});

test("a full window of keys costs no rebuilding until it is traversed, and that can be interrupted", () => {
  const slide = "local t = {} for i = 1, 4500 do if i > 4096 then t[1e12 + i - 4096] = nil end t[1e12 + i] = 1 end";
  expect(checkpointsIn(slide.replace("4500", "3e4"))).toBeLessThan(10);
  expect(checkpointsIn(`${slide} next(t)`)).toBeGreaterThan(10);
});

test("keys that all ask for one node cost no more than others", () => {
  // The two halves of each of these doubles have the same sum, which is the number's hash.
  const fill = (low) => `local t = {}
    for i = 1, 2e4 do t[struct.unpack('<d', struct.pack('<I4I4', ${low}, 2^30 + i))] = i next(t) end`;
  expect(checkpointsIn(fill("2^20 - i"))).toBeLessThan(1.5 * checkpointsIn(fill("i")));
});

test.each([
  ["hashing long keys", "local key = ('x'):rep(1e6) for i = 1, 200 do next({[key] = 1}) end"],
  ["rebuilding a full table", "local t = {} for i = 1, 6000 do t['k' .. i - 4096] = nil t['k' .. i] = i next(t) end"],
])("%s can be interrupted", (_, source) => {
  expect(checkpointsIn(source)).toBeGreaterThan(20);
});

test.each(["a == b", "rawequal(a, b)", "t[b]", "a < b"])("comparing long strings can be interrupted: %s", (test) => {
  const strings = "local a, b = ('x'):rep(1e6), ('x'):rep(1e6) local t = {[a] = 1}";
  expect(checkpointsIn(`${strings} for i = 1, 200 do local _ = ${test} end`)).toBeGreaterThan(20);
});

test("long keys of one length are told apart", () => {
  const source = `local t, start = {}, ('x'):rep(2e4)
    for i = 10, 49 do t[start .. i] = i end
    return {t[start .. 10], t[start .. 49], t[start .. 50] == nil}`;
  expect(evaluate(source)).toEqual([10, 49, true]);
});

test("a long pattern needs no stack", () => {
  expect(evaluate("return #(('a'):rep(5e4)):match(('a?'):rep(5e4))")).toBe(5e4);
});

test("a function with thousands of constants and branches runs", SLOW, () => {
  const branches = Array.from({ length: 3000 }, (_, at) => `if t.key == 'k${at}' then return math.abs(-${at})`);
  expect(evaluate(`local t = {key = 'k2999'} ${branches.join(" else")} end`)).toBe(2999);
});

test("a long string in the source takes little more memory than its text", SLOW, async () => {
  const lengthOf = (open, unit, close) =>
    `return loadstring([=[return #${open}]=] .. (${unit}):rep(4e6) .. [==[${close}]==])()`;
  const scripts = [lengthOf("'", `'"a'`, "'"), lengthOf("'", "'\\\\n'", "'"), lengthOf("[[x", "'\\r\\n'", "]]")];
  expect(await outcomesInChild(scripts, { heapMb: 128, memoryMb: 200 })).toEqual([8e6, 4e6, 4e6 + 1]);
});
