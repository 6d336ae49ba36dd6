import { describe, expect, onTestFinished, test } from "vitest";
import { CommandError, Engine } from "../src/index.js";
import { newSession } from "./support/harness.js";

function open(options = {}) {
  const engine = new Engine(options);
  onTestFinished(() => engine.close());
  const session = engine.session();
  session.call("SET", "word", "text");
  return session;
}

function errorOf(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof CommandError) return error;
    throw error;
  }
  throw new Error("It did not fail");
}

const failureOf = (script, options) => errorOf(() => open(options).eval(script)).script;
const traceback = (...frames) => ["stack traceback:", ...frames].join("\n\t");

const NOT_INTEGER = "ERR value is not an integer or out of range";
const NESTED = "local function add(key)\n  return redis.call('INCRBY', key, 2)\nend\nadd('word')";
const NESTED_FAILURE = {
  traceback: traceback("user_script:2: in function 'add'", "user_script:4: in main chunk"),
  line: 2,
  source: "return redis.call('INCRBY', key, 2)",
  command: ["INCRBY", "word", "2"],
};
const NESTED_TEXT = [
  "  line 2: return redis.call('INCRBY', key, 2)",
  "  command: INCRBY word 2",
  "  stack traceback:",
  "  \tuser_script:2: in function 'add'",
  "  \tuser_script:4: in main chunk",
].join("\n");

describe("CommandError", () => {
  test("keeps Redis's message, and shows the failure between that and the JavaScript frames", () => {
    const session = open();
    const sha = session.call("SCRIPT", "LOAD", NESTED);
    for (const error of [
      errorOf(() => session.call("EVAL", NESTED, 0)),
      errorOf(() => session.call("EVALSHA", sha, 0)),
    ]) {
      expect(error.message).toBe(`${NOT_INTEGER} script: ${sha}, on @user_script:2.`);
      expect(error.script).toEqual(NESTED_FAILURE);
      expect(error.stack).toContain(`${error.message}\n${NESTED_TEXT}\n    at `);
      expect(error.cause).toEqual({ name: "Lua", message: `\n${NESTED_TEXT}` });
    }
  });

  test("has the source of a script that only EVAL has sent", () => {
    const session = open();
    errorOf(() => session.eval(NESTED));
    const sha = session.eval("return redis.sha1hex(ARGV[1])", [], [NESTED]);
    expect(errorOf(() => session.call("EVALSHA_RO", sha, 0)).script).toEqual(NESTED_FAILURE);
  });

  test.each(["FCALL", "FCALL_RO"])("%s gives the line of the library", (command) => {
    const session = open();
    const library = [
      "#!lua name=shop",
      "local function size(key) return redis.call('LLEN', key) end",
      "redis.register_function{function_name = 'f', flags = {'no-writes'}, callback = function(keys)",
      "  return size(keys[1])",
      "end}",
    ];
    session.call("FUNCTION", "LOAD", library.join("\n"));
    expect(errorOf(() => session.call(command, "f", 1, "word")).script).toEqual({
      traceback: traceback("user_function:2: in function 'size'", "user_function:4: in function <user_function:3>"),
      line: 2,
      source: library[1],
      command: ["LLEN", "word"],
    });
  });

  test.each([
    [false, "ERR"],
    [true, "EXECABORT"],
  ])("a transaction passes the failure on (atomic: %s)", (atomic, code) => {
    const error = errorOf(() => open({ atomic }).transaction([["PING"], ["EVAL", NESTED, 0]]));
    expect(error).toMatchObject({ code, script: NESTED_FAILURE, stack: expect.stringContaining(NESTED_TEXT) });
  });

  test("has no script for a command's error, a script's own reply, or a script that does not compile", () => {
    expect(errorOf(() => open().call("INCR", "word")).script).toBeUndefined();
    expect(failureOf("redis.pcall('INCR', 'word') return redis.error_reply('NO thanks')")).toBeUndefined();
    expect(failureOf("return (")).toBeUndefined();
  });
});

describe("the line and the command", () => {
  const INCR = "redis.call('INCR', 'word')";
  const TRY = "redis.pcall('INCR', 'word')";

  test.each([
    ["a runtime error", ["local t", "return t.x"], 2],
    ["an error table", ["", "error({err = 'MINE no'})"], 2],
    ["an error that blames its caller", ["local function f() error('no', 2) end", "f()"], 2],
    ["a message that names no real line", ["", "error('user_script:99: no', 0)"], 2],
    ["an error in a loaded chunk", ["local f = loadstring('\\n\\n\\nerror({})')", "f()"], 2],
    ["an error in a coroutine", ["local f = coroutine.wrap(function()", "error('no')", "end)", "f()"], 2],
    ["an unknown command", ["redis.call('NOPE', 1.5)"], 1, ["NOPE", "1.5"]],
    ["a refused command", ["#!lua flags=no-writes", "redis.call('DEL', 'k')"], 2, ["DEL", "k"]],
    ["a nil argument", ["redis.call('SET', 'k', ARGV[1])"], 1, ["SET", "k", "(nil)"]],
    ["a call of nothing", ["redis.call()"], 1],
    ["UTF-8", ["-- é", "redis.call('LPUSH', 'word', 'é') -- voilà"], 2, ["LPUSH", "word", "é"]],
    ["an error after one that was handled", [TRY, "error('other')"], 2],
    ["a runtime error that is raised again", ["local _, e = pcall(function()", "return {} + 1", "end)", "error(e)"], 2],
    [
      "a command's error that is raised again after another",
      [`local _, e = pcall(function() ${INCR} end)`, "redis.pcall('LLEN', 'word')", "error(e)"],
      1,
      ["INCR", "word"],
    ],
    [
      "the first of two like errors",
      [`local e = ${TRY}`, "redis.pcall('DECR', 'word')", "error(e)"],
      1,
      ["INCR", "word"],
    ],
    [
      "an error too old to be known",
      [`local e = ${TRY}`, "for i = 1, 9 do redis.pcall('DECR', 'word') end", "error(e)"],
      3,
    ],
    ["a returned error", ["", `return ${TRY}`], 2, ["INCR", "word"]],
  ])("of %s", (_what, lines, line, command = undefined) => {
    expect(failureOf(lines.join("\n"))).toMatchObject({ line, source: lines[line - 1], command });
  });

  test.each(["\n", "\r\n", "\r", "\n\r"])("lines may end in %j", (end) => {
    const script = `#!lua\r\n${["", "local s = [[", "]]", "\terror('no') ", "return 1"].join(end)}`;
    const error = errorOf(() => open().eval(script));
    expect(error.script.source).toBe("error('no')");
    expect(error.message).toContain(`@user_script:${error.script.line}.`);
  });

  test("are cut to a bounded size, between characters", () => {
    const { source, command } = failureOf(
      `redis.call('NOPE', ('x'):rep(1e6), unpack({('y'):rep(99):byte(1, -1)})) --  ${"é".repeat(999)}`,
    );
    expect(source).toMatch(/é \.\.\.$/);
    expect(source.length).toBeLessThan(260);
    expect(command).toHaveLength(32);
    expect(command[1]).toBe(`${"x".repeat(128)}... (999872 more bytes)`);
  });
});

describe("the traceback", () => {
  test("of a killed script shows where it was, through pcall", () => {
    const script = "local function spin()\n  while true do end\nend\npcall(spin)";
    expect(failureOf(script, { settings: { "lua-time-limit": 5 } })).toEqual({
      traceback: traceback(
        "user_script:2: in function <user_script:1>",
        "[C]: in function 'pcall'",
        "user_script:4: in main chunk",
      ),
      line: 2,
      source: "while true do end",
      command: undefined,
    });
  });

  test("of a stack overflow has only its ends", () => {
    const frames = (count) => Array(count).fill("user_script:1: in function 'f'");
    expect(failureOf("local function f() return 1 + f() end\nf()").traceback).toBe(
      traceback(...frames(12), "...", ...frames(9), "user_script:2: in main chunk"),
    );
  });

  test("gives no function another's name in a long chain of tail calls", () => {
    const script = [
      "local t = {}",
      "function t.a(n) return t.b(n) end",
      "function t.b(n) if n == 0 then error('no') end return t.a(n - 1) end",
      "t.a(1000)",
    ].join("\n");
    for (const text of [script, script.replace("t.a(1000)", "t.b(1000)"), script.replace("if n == 0", "if n == 1")]) {
      const frames = failureOf(text).traceback;
      expect(frames).toContain("user_script:3: in function 'b'");
      expect(frames).not.toMatch(/:2: in function 'b'|:3: in function 'a'/);
    }
  });
});

describe("the log", () => {
  function logOf(script, options) {
    const { send, logs } = newSession(options);
    send("SET word text");
    send("EVAL", script, 0);
    return logs;
  }

  test("of an embedded engine reaches onLog", async () => {
    const logs = [];
    const { message } = errorOf(() => open({ onLog: (...entry) => logs.push(entry) }).eval(NESTED));
    await expect
      .poll(() => logs)
      .toEqual([["verbose", `Script ${/\w{40}/.exec(message)} failed: ${message}\n${NESTED_TEXT}`]]);
  });

  test.each([
    ["notice", 0],
    ["verbose", 1],
    ["debug", 1],
  ])("of a server at the level %s is given %i entries", (loglevel, count) => {
    expect(logOf(NESTED, { host: { isServer: true }, settings: { loglevel } })).toHaveLength(count);
  });

  test.each([
    "redis.call('AUTH', 'hunter2')",
    "local p = 'hunter2' redis.call('HELLO', 3, 'AUTH', 'me', p)",
    "redis.call('CONFIG', 'SET', 'requirepass', 'hunter2')",
    "redis.call('CONFIG', 'SETT', 'requirepass', 'hunter2')",
    "redis.call('AUTH', 'hunter2', nil)",
    "return redis.pcall('ACL', 'SETUSER', 'me', '>hunter2')",
    "redis.pcall('auth', 'hunter2') error('other')",
    "redis.call('MIGRATE', 'h', 1, 'k', 0, 1, 'AUTH', 'hunter2')",
    "redis.pcall('MIGRATE', 'h', 1, 'k', 0, 1, 'AUTH2', 'me', 'hunter2') error('other')",
  ])("has no password after %s", (script) => {
    const [entry] = logOf(script);
    expect(entry).toContain("(redacted)");
    expect(entry).not.toContain("hunter2");
  });

  test("is written for a line of 400,000 calls of unknown commands", () => {
    const [entry] = logOf(`local s = [[${'call("x",'.repeat(400_000)}]] error('other')`);
    expect(entry).toContain('line 1: local s = [[call("x",');
  });

  test("has no password of a renamed command", () => {
    const { lane, send, logs } = newSession();
    lane.commands.rename("auth", "open");
    send("EVAL", "redis.call('open', 'hunter2')", 0);
    expect(logs[0]).toContain("line 1: (redacted)\n  command: open (redacted)\n");
  });

  test.each([
    "error('a\\nFORGED\\27[2J')",
    "redis.call('NOPE', 'a\\nFORGED\\27[2J')",
    "local t = {['a\\nFORGED\\27[2J'] = function() error('no') end} t['a\\nFORGED\\27[2J']()",
    "loadstring('error({})', '=a\\nFORGED\\27[2J')()",
    "error('no') -- \xe2\x80\xa8FORGED\xc2\x85FORGED\x1b[2J",
  ])("gets no line or control character from %j", (script) => {
    const [entry] = logOf(script);
    expect(entry).toContain("FORGED");
    expect(entry).toMatch(/^[\t -~]+(?:\n {2}[\t -~]+)+$/);
    expect(entry).not.toMatch(/^\s*FORGED/m);
  });
});
