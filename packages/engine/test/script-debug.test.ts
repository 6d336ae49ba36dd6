import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

const DELETE = "return redis.call('DEL', 'k')";

function debugging(mode = "YES", options = {}) {
  const session = newSession(options);
  session.send("SET k v");
  session.journal();
  expect(session.send("SCRIPT", "DEBUG", mode)).toBe("+OK");
  /** The lines of the trace, without the hint that ends it. */
  const trace = (script) => session.send("EVAL", script, 0).slice(2, -1).split(", +").slice(0, -1);
  return { ...session, trace, other: session.connect() };
}

test("the trace has each call with its line and reply, what redis.debug was given, and the result", () => {
  const { trace } = debugging();
  const script = [
    "redis.call('SET', 'a b', 1.5)",
    "redis.pcall('INCR', 'k')",
    "pcall(redis.call, 'NOSUCH')",
    "redis.debug('x', nil, {7, a = true})",
    "coroutine.wrap(function()",
    "  redis.call('MGET', 'k', 'none')",
    "end)()",
    "return redis.call('DEL', 'k')",
  ];
  expect(trace(script.join("\n"))).toEqual([
    '<redis> line 1: SET "a b" 1.5',
    '<reply> "+OK"',
    "<redis> line 2: INCR k",
    '<reply> "-ERR value is not an integer or out of range"',
    "<redis> line 3: NOSUCH",
    '<reply> "-ERR Unknown Redis command called from script"',
    '<debug> line 4: "x", nil, {[1]=7, ["a"]=true}',
    "<redis> line 6: MGET k none",
    '<reply> ["v", NULL]',
    "<redis> line 8: DEL k",
    "<reply> 1",
    "<retval> 1",
  ]);
});

test("nobody learns of a dry run: not the journal, a subscriber, a watcher, a cache or a blocked client", () => {
  const { trace, journal, connect, lane, other } = debugging("YES", { settings: { "notify-keyspace-events": "KEA" } });
  const [subscriber, cache, blocked] = [connect(), connect(), connect()];
  subscriber.send("PSUBSCRIBE *");
  for (const line of ["HELLO 3", "CLIENT TRACKING ON", "GET k"]) cache.send(line);
  blocked.send("BLPOP list 0");
  other.send("WATCH k");
  const { changeCount } = lane.shared;
  const calls = ["'FLUSHALL'", "'SET', 'k', 'new'", "'RPUSH', 'list', 'x'", "'PUBLISH', 'news', 'x'"];
  expect(trace(calls.map((words) => `redis.call(${words})`).join(" ")).at(-1)).toBe("<retval> NULL");
  expect([subscriber.read(), cache.read(), blocked.read()]).toEqual(["", "", ""]);
  expect(journal()).toEqual([]);
  expect(lane.shared.changeCount).toBe(changeCount);
  for (const line of ["MULTI", "GET k"]) other.send(line);
  expect(other.send("EXEC")).toBe('["v"]');
});

test.each([
  ["YES", ":1", []],
  ["SYNC", ":0", ["DEL k"]],
])(
  "after %s, a script that fails shows its error, and EXISTS of the key that it deleted is %s",
  (mode, exists, writes) => {
    const { trace, other, journal } = debugging(mode);
    expect(trace("redis.call('DEL', 'k') error('oops')")[2]).toMatch(/^<error> "-ERR user_script:1: oops/);
    expect(other.send("EXISTS k")).toBe(exists);
    expect(journal()).toEqual(writes);
  },
);

test("a dry run refuses a command that cannot be rolled back", () => {
  const { trace, lane } = debugging();
  const run = () => expect.unreachable();
  lane.commands.add([{ name: "launch", group: "server", summary: "", syntax: "", arity: 1, flags: [], run }]);
  expect(trace("redis.pcall('LAUNCH')")[1]).toContain("cannot be rolled back, so it is not allowed in a dry run");
});

test("at the prompt no command runs, and once the session has ended scripts are real again", () => {
  const { trace, send } = debugging();
  trace(DELETE);
  expect(send("DEL k")).toMatch(/^\[\+<error> /);
  expect(send("continue")).toBe("[+<endsession>]\n:1");
  expect(send("EVAL", DELETE, 0)).toBe(":1");
  expect(send("EXISTS k")).toBe(":0");
});

test("a script that does not compile ends the session at once", () => {
  expect(debugging().send("EVAL", "ret urn", 0)).toMatch(/^\[\+<endsession>\]\n-ERR Error compiling/);
});

test.each(["SCRIPT DEBUG NO", "RESET"])("%s takes the request back", (line) => {
  const { send } = debugging();
  send(line);
  expect(send("EVAL", DELETE, 0)).toBe(":1");
});

test("RESET leaves the prompt", () => {
  const { send, trace } = debugging();
  trace(DELETE);
  expect([send("RESET"), send("GET k")]).toEqual(["+RESET", '"v"']);
});

test("EVALSHA, FCALL and a transaction's EVAL are refused, and the next script is still a dry run", () => {
  const { send, trace, other } = debugging();
  const sha = JSON.parse(send("SCRIPT", "LOAD", DELETE));
  send("FUNCTION", "LOAD", `#!lua name=lib\nredis.register_function('f', function() ${DELETE} end)`);
  expect(send("EVALSHA", sha, 0)).toBe("-ERR Please use EVAL instead of EVALSHA for debugging");
  expect(send("FCALL f 0")).toBe("-ERR Please use EVAL instead of FCALL for debugging");
  send("MULTI");
  send("EVAL", DELETE, 0);
  expect(send("EXEC")).toBe("[-ERR A script cannot be debugged inside a transaction]");
  expect(trace(DELETE).at(-1)).toBe("<retval> 1");
  expect(other.send("GET k")).toBe('"v"');
});

test.each([
  ["an ACL", ["ACL SETUSER default -script|debug", "SCRIPT DEBUG YES"]],
  ["a misspelt mode", ["SCRIPT DEBUG YSE"]],
  ["a transaction", ["MULTI", "SCRIPT DEBUG YES", "EXEC"]],
])("when SCRIPT DEBUG fails because of %s, the next script is refused, and only that one", (_cause, lines) => {
  const { send } = newSession();
  for (const line of ["SET k v", ...lines]) send(line);
  expect(send("EVAL", DELETE, 0)).toBe("-ERR The script was not run, because the SCRIPT DEBUG before it was refused");
  expect(send("EVAL", DELETE, 0)).toBe(":1");
});

test("a dry run has no more rights than its user", () => {
  const { send, trace } = debugging();
  send("ACL SETUSER default -del");
  expect(trace(DELETE)[1]).toMatch(/^<reply> "-ERR ACL failure in script/);
});

test("a replica refuses a dry run's writes as it would the script's", () => {
  const { lane, trace } = debugging();
  lane.life.setRole({ name: "replica", isStale: false });
  expect(trace(DELETE)[1]).toMatch(/^<reply> "-READONLY /);
});

test("the trace is bounded, whatever the number of calls and the size of the values", () => {
  const { trace, send } = debugging();
  const lines = trace(`
    local loop, big = {}, string.rep('\\n', 2^20)
    loop[1], loop[2] = loop, loop
    redis.debug(loop)
    redis.call('SET', 'big', big)
    for i = 1, 1500 do redis.call('GET', 'big') end
    return big`);
  expect(lines).toHaveLength(2001);
  expect(Math.max(...lines.slice(0, -1).map(({ length }) => length))).toBeLessThan(600);
  expect(lines.at(-2)).toBe("<hint> 502 more calls are not shown.");
  expect(lines.at(-1).length).toBeLessThan(66_000);
  expect(send("c")).toBe("[+<endsession>]\n+(The result was too large to keep.)");
});
