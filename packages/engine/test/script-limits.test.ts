import { describe, expect, test } from "vitest";
import { newSession } from "./support/harness.js";

const SPIN = "while true do end";
const WRITE = "redis.call('SET', 'k', 'half')";
const ATOMIC = "#!lua flags=atomic\n";
const LIBRARY = `#!lua name=slow\nredis.register_function('spin', function() ${SPIN} end)`;
const KILLED = /^-ERR Script killed by user with SCRIPT KILL/;
const KILLED_AT_LIMIT = /^-ERR Script killed .*lua-time-limit \(1 ms\), and rolled back/;

/** Another client sends `requests` as soon as a script is over its limit, and `answers` collects the replies. */
function newBusySession(requests, settings = {}) {
  const answers = [];
  const serveWhileBusy = () => answers.push(...requests.splice(0).map((request) => other.send(request)));
  const session = newSession({ settings: { "lua-time-limit": "1", ...settings }, host: { serveWhileBusy } });
  const other = session.connect();
  return { ...session, answers };
}

describe("past the time limit", () => {
  test("others get BUSY until SCRIPT KILL, which pcall cannot catch", () => {
    const { send, answers, logs } = newBusySession(["GET k", "FUNCTION KILL", "SCRIPT KILL"]);
    expect(send("EVAL", `while true do pcall(function() ${SPIN} end) end`, 0)).toMatch(KILLED);
    const busy = "-BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.";
    expect(answers).toEqual([busy, busy, "+OK"]);
    expect(logs[0]).toMatch(/^warning: Slow script detected/);
    expect([send("GET k"), send("SCRIPT KILL")]).toEqual(["nil", "-NOTBUSY No scripts in execution right now."]);
  });

  test("a function is shown by FUNCTION STATS and stopped by FUNCTION KILL", () => {
    const { send, answers } = newBusySession(["SCRIPT KILL", "FUNCTION STATS", "FUNCTION KILL"]);
    send("FUNCTION", "LOAD", LIBRARY);
    expect(send("FCALL spin 0")).toMatch(KILLED);
    expect(answers[0]).toMatch(/^-BUSY .* only call FUNCTION KILL/);
    expect(answers[1]).toContain('["name", "spin", "command", ["fcall", "spin", "0"], "duration_ms"');
  });

  test("a script that has written is unkillable, and its work stays", () => {
    const { send, answers } = newBusySession(["SCRIPT KILL"]);
    expect(send("EVAL", `${WRITE} for i = 1, 2e7 do end return 'done'`, 0)).toBe('"done"');
    expect(answers[0]).toMatch(/^-UNKILLABLE Sorry the script already executed write commands/);
    expect(send("GET k")).toBe('"half"');
  });

  test("an atomic script can be killed after it has written, and leaves nothing", () => {
    const { send, journal } = newBusySession(["SCRIPT KILL"]);
    expect(send("EVAL", `${ATOMIC}${WRITE} ${SPIN}`, 0)).toMatch(KILLED);
    expect([send("GET k"), journal()]).toEqual(["nil", []]);
  });

  test("with the kill action a script is rolled back, but not for an error of its own", () => {
    const { send, answers } = newBusySession(["PING"], { "lua-time-limit-action": "kill" });
    expect(send("EVAL", `${WRITE} ${SPIN}`, 0)).toMatch(KILLED_AT_LIMIT);
    expect([send("GET k"), answers]).toEqual(["nil", []]);
    send("CONFIG SET lua-time-limit 60000");
    send("EVAL", `${WRITE} error('stop')`, 0);
    expect(send("GET k")).toBe('"half"');
  });

  test("where nobody could send SCRIPT KILL, a script is killed and rolled back", () => {
    const { send } = newSession({ settings: { "lua-time-limit": "1" } });
    expect(send("EVAL", `${WRITE} ${SPIN}`, 0)).toMatch(KILLED_AT_LIMIT);
    expect(send("GET k")).toBe("nil");
  });
});

describe("atomic scripts", () => {
  const newPatientSession = () => newBusySession([], { "lua-time-limit": "0" });

  test.each([
    ["raises", "error('stop')"],
    ["makes a call that fails", "redis.call('INCR', 'k')"],
    ["returns an error", "return redis.error_reply('SOLDOUT none left')"],
  ])("one that %s is undone, unseen by the journal and by watchers", (_how, ending) => {
    const { send, connect, journal } = newPatientSession();
    const watcher = connect();
    watcher.send("WATCH k");
    expect(send("EVAL", `${ATOMIC}${WRITE} ${ending}`, 0)).toMatch(/^-/);
    watcher.send("MULTI");
    expect([send("GET k"), journal(), watcher.send("EXEC")]).toEqual(["nil", [], "[]"]);
  });

  test("an error that the script handles undoes nothing", () => {
    const { send } = newPatientSession();
    send("EVAL", `${ATOMIC}${WRITE} redis.pcall('INCR', 'k') pcall(error)`, 0);
    expect(send("GET k")).toBe('"half"');
  });

  test("subscribers hear only from one that succeeds", () => {
    const { send, connect } = newPatientSession();
    const subscriber = connect();
    subscriber.send("SUBSCRIBE news");
    const source = `${ATOMIC}redis.call('PUBLISH', 'news', ARGV[1]) assert(ARGV[1] == 'kept')`;
    send("EVAL", source, 0, "undone");
    send("EVAL", source, 0, "kept");
    expect(subscriber.read()).toBe('["message", "news", "kept"]');
  });

  test("it may not call a command that cannot be undone, which any other script may", () => {
    const { send } = newSession();
    const source = "return redis.pcall('SLOWLOG', 'RESET')";
    expect(send("EVAL", ATOMIC + source, 0)).toMatch(/^-ERR Command 'slowlog\|reset' cannot be rolled back/);
    expect(send("EVAL", source, 0)).toBe("+OK");
  });

  test("in a plain transaction it undoes only itself", () => {
    const { send, journal } = newPatientSession();
    send("MULTI");
    send("SET before 1");
    send("EVAL", `${ATOMIC}${WRITE} error('stop')`, 0);
    send("SET after 1");
    expect(send("EXEC")).toMatch(/^\[\+OK, -ERR .*stop.*, \+OK]$/);
    expect(journal()).toEqual(["MULTI", "SET before 1", "SET after 1", "EXEC"]);
  });

  test("in an atomic transaction, a later failure undoes a script that succeeded", () => {
    const { send } = newBusySession([], { "lua-time-limit": "0", atomic: "yes" });
    send("MULTI");
    send("EVAL", WRITE, 0);
    send("INCR k");
    expect(send("EXEC")).toMatch(/^-EXECABORT Transaction rolled back because command 2 \(incr\)/);
    expect(send("GET k")).toBe("nil");
  });
});

test("a script that writes for ever is stopped at the limit on what it may add", () => {
  const { send, lane } = newBusySession([], { "lua-time-limit": "0" });
  lane.shared.journal.isRecording = false;
  // The request's own argument is stored without a copy, so the account grows and the test's memory does not.
  const source = `${ATOMIC}for i = 1, 1 / 0 do redis.call('SET', i, ARGV[1]) end`;
  expect(send("EVAL", source, 0, "x".repeat(2 ** 20))).toMatch(/^-ERR Script killed after writing more than/);
  expect(send("DBSIZE")).toBe(":0");
});
