import { describe, expect, test } from "vitest";
import { ReplyError } from "../src/base/protocol/reply.js";
import { newSession } from "./support/harness.js";

const serving = { host: { serveWhileBusy() {} } };

/** A session whose scripts run as they do in a server. */
function newScriptSession() {
  const session = newSession(serving);
  return { ...session, evaluate: (source, ...args) => session.send("EVAL", source, 0, ...args) };
}

describe("results", () => {
  test.each([
    ["return {7.9, -7.9, -0.4, 0/0}", "[:7, :-7, :0, :0]"],
    ["return {2^62, 2^63, -1/0}", "[:4611686018427387904, :9223372036854775807, :-9223372036854775808]"],
    ["return {1, true, false, 'x', {{2}}, nil, 'lost'}", '[:1, :1, nil, "x", [[:2]]]'],
    ["return {{ok = 'FINE'}, {err = 'BAD thing'}}", "[+FINE, -BAD thing]"],
    ["return {ok = 'up\\r\\ndown'}", "+up  down"],
    ["return redis.error_reply('oneword')", "-ERR oneword"],
    ["return redis.error_reply('-LIMIT over quota\\r\\n')", "-LIMIT over quota"],
    ["return {{double = 2.5}, {map = {k = 1}}, {set = {m = true}}}", '["2.5", ["k", :1], ["m"]]'],
    ["return type", "nil"],
  ])("%s gives %s", (source, reply) => {
    expect(newScriptSession().evaluate(source)).toBe(reply);
  });

  test("typed tables keep their type for a RESP3 client, and booleans do after setresp(3)", () => {
    const { client, evaluate } = newScriptSession();
    client.protocol = 3;
    const typed = "{double = 2.5}, {map = {k = 1}}, {set = {m = true}}, {big_number = '12'}";
    expect(evaluate(`return {${typed}, true}`)).toBe('[,2.5, map["k", :1], set["m"], (12, :1]');
    expect(evaluate("return {verbatim_string = {format = 'm', string = 'hi'}}")).toBe('="m  :hi"');
    expect(evaluate("redis.setresp(3) return {true, false}")).toBe("[#t, #f]");
  });

  test("a table that holds itself is cut at a depth, and one that holds itself twice is an error", () => {
    const { evaluate } = newScriptSession();
    expect(evaluate("local t = {} t[1] = t return t")).toMatch(/^\[{1000}-ERR reached lua stack limit]{1000}$/);
    expect(evaluate("local t = {} t[1] = t t[2] = t return t")).toMatch(/^-ERR A script's reply may take at most/);
  });

  test("a result that repeats one long string is refused before it is written out", () => {
    const source = "local s, t = string.rep('x', 1e6), {} for i = 1, 2000 do t[i] = s end return t";
    expect(newScriptSession().evaluate(source)).toMatch(/^-ERR A script's reply may take at most/);
  });
});

describe("calls", () => {
  test("numbers become arguments with all their digits", () => {
    const { evaluate } = newScriptSession();
    const source = `redis.call('MSET', 'a', 7367427898892289, 'b', 7367427898892289 / 4096, 'c', -ARGV[1], 'd', 1e300)
      return redis.call('MGET', 'a', 'b', 'c', 'd')`;
    expect(evaluate(source, 0)).toBe('["7367427898892289", "1798688451878.0002", "0", "1e+300"]');
  });

  test("replies arrive in the protocol that the script chose, which the next script does not inherit", () => {
    const { send, evaluate } = newScriptSession();
    send("HSET h f v");
    const look = "return {tostring(redis.call('GET', 'none')), type(redis.call('HGETALL', 'h').map)}";
    expect(evaluate(`redis.setresp(3) ${look}`)).toBe('["nil", "table"]');
    expect(evaluate(look)).toBe('["false", "nil"]');
  });

  test("changing a reply or KEYS changes nothing outside the script", () => {
    const { send, evaluate } = newScriptSession();
    send("RPUSH list a b");
    evaluate("redis.call('LRANGE', 'list', 0, -1)[1] = 'x' redis.call('SET', 'k', 1).ok = 'x' KEYS[1] = 'x'");
    expect(evaluate("return {redis.call('LINDEX', 'list', 0), redis.call('SET', 'k', 1), #KEYS}")).toBe(
      '["a", +OK, :0]',
    );
  });

  test("a failed call stops the script with its line, and the earlier writes stay", () => {
    const { send, evaluate } = newScriptSession();
    expect(evaluate("redis.call('SET', 'k', 'x')\nredis.call('INCR', 'k')")).toMatch(
      /^-ERR value is not an integer or out of range script: [\da-f]{40}, on @user_script:2\.$/,
    );
    expect(send("GET k")).toBe('"x"');
  });

  test.each([
    ["'NOSUCH'", "Unknown Redis command called from script"],
    ["'GET'", "Wrong number of args calling Redis command from script"],
    ["'MULTI'", "This Redis command is not allowed from script"],
    ["'GET', {}", "Lua redis lib command arguments must be strings or integers"],
    ["", "Please specify at least one argument for this redis lib call"],
  ])("redis.pcall(%s) returns the refusal", (args, message) => {
    expect(newScriptSession().evaluate(`return redis.pcall(${args}).err`)).toBe(`"ERR ${message}"`);
  });

  test("SELECT lasts only for the script", () => {
    const { send, evaluate } = newScriptSession();
    evaluate("redis.call('SELECT', 2) redis.call('SET', 'k', 'v')");
    expect([send("GET k"), evaluate("return redis.call('GET', 'k')")]).toEqual(["nil", "nil"]);
  });

  test("the journal holds a script's writes as one unit, whatever set_repl says", () => {
    const { evaluate, journal } = newScriptSession();
    evaluate(
      "redis.call('SET', 'a', 1) redis.call('GET', 'a') redis.set_repl(redis.REPL_NONE) redis.call('INCR', 'a')",
    );
    expect(journal()).toEqual(["MULTI", "SET a 1", "INCR a", "EXEC"]);
  });

  test("a script has its caller's permissions", () => {
    const { send, evaluate } = newScriptSession();
    send("ACL SETUSER clerk on nopass +@all ~shop:*");
    send("AUTH clerk any");
    expect(evaluate("return redis.pcall('GET', 'vault')")).toBe(
      "-ERR ACL failure in script: No permissions to access a key",
    );
    expect(evaluate("return {redis.acl_check_cmd('GET', 'shop:1'), redis.acl_check_cmd('GET', 'vault')}")).toBe(
      "[:1, nil]",
    );
  });

  test("EVAL_RO and the no-writes flag refuse writes", () => {
    const { send, evaluate } = newScriptSession();
    const write = "return redis.pcall('SET', 'k', 1)";
    const refusal = "-ERR Write commands are not allowed from read-only scripts.";
    expect([send("EVAL_RO", write, 0), evaluate(`#!lua flags=no-writes\r\n${write}`)]).toEqual([refusal, refusal]);
    expect(send("EVAL_RO", "#!lua\nreturn 1", 0)).toMatch(/^-ERR Can not execute a script with write flag/);
  });

  test("while the store fails, a script may read but not begin to write", () => {
    const { lane, evaluate } = newScriptSession();
    lane.life.setWriteError("log", new ReplyError("MISCONF disk full"));
    expect(evaluate("return {redis.call('EXISTS', 'k'), redis.pcall('SET', 'k', 1)}")).toBe("[:0, -MISCONF disk full]");
    expect(evaluate("#!lua\nreturn 1")).toBe("-MISCONF disk full");
    expect(evaluate("#!lua flags=no-writes\nreturn 1")).toBe(":1");
  });

  test("over maxmemory, a script may store more only if it has begun to write or is flagged allow-oom", () => {
    const { send, evaluate } = newScriptSession();
    const write = "return redis.pcall('SET', 'k', 1)";
    send("CONFIG SET maxmemory 1");
    expect(evaluate(write)).toMatch(/^-OOM/);
    expect(evaluate("#!lua\nreturn 1")).toMatch(/^-OOM/);
    expect([evaluate(`redis.call('DEL', 'k') ${write}`), evaluate(`#!lua flags=allow-oom\n${write}`)]).toEqual([
      "+OK",
      "+OK",
    ]);
  });

  test("redis.log writes one line at the given level", () => {
    const { evaluate, logs } = newScriptSession();
    evaluate("redis.log(redis.LOG_WARNING, 'left:', 3)");
    expect(logs).toEqual(["warning: left: 3"]);
  });
});

describe("the cache", () => {
  const shaOf = (send, source) => send("EVAL", "return redis.sha1hex(ARGV[1])", 0, source).slice(1, -1);

  test("EVAL caches a script under its SHA-1, in either letter case, until SCRIPT FLUSH", () => {
    const { send, evaluate } = newScriptSession();
    const sha = "E0E1F9FABFC9D4800C877A703B823AC0578FF8DB";
    evaluate("return 1");
    expect([send("EVALSHA", sha, 0), send("SCRIPT", "EXISTS", sha, "other")]).toEqual([":1", "[:1, :0]"]);
    send("SCRIPT FLUSH");
    expect(send("EVALSHA", sha, 0)).toBe("-NOSCRIPT No matching script. Please use EVAL.");
  });

  test("when it is full an unused script makes way, and loaded and used ones stay", () => {
    const { send, evaluate } = newScriptSession();
    const [loaded, used, unused] = [1, 2, 3].map((n) => shaOf(send, `return ${n}`));
    send("SCRIPT", "LOAD", "return 1");
    evaluate("return 2");
    evaluate("return 3");
    for (let n = 0; n < 80; n++) {
      evaluate(`--${n}${"x".repeat(100_000)}`);
      send("EVALSHA", used, 0);
    }
    expect([loaded, used, unused].map((sha) => send("EVALSHA", sha, 0).split(" ")[0])).toEqual([
      ":1",
      ":2",
      "-NOSCRIPT",
    ]);
  });
});

test("INFO counts a command's error once, however a script passes it on", () => {
  const { send, evaluate } = newScriptSession();
  evaluate("redis.call('SELECT', 99)");
  evaluate("return redis.pcall('SELECT', 99)");
  evaluate("error('its own')");
  expect(send("INFO errorstats")).toContain("errorstat_ERR:count=3");
});

test("INFO scripts counts the calls, failures and rollbacks of each script", () => {
  const { send } = newScriptSession();
  const sha = send("SCRIPT", "LOAD", "#!lua flags=atomic\nreturn assert(ARGV[1])").slice(1, -1);
  send("EVALSHA", sha, 0, "fine");
  send("EVALSHA", sha, 0);
  expect(send("INFO scripts")).toContain(`script_${sha}:calls=2,failed_calls=1,rolled_back_calls=1,usec=`);
});
