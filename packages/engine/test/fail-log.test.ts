import { describe, expect, test, vi } from "vitest";
import { NO_CONNECTION } from "../src/base/protocol/connection.js";
import { Replayer } from "../src/lane/dispatch/replayer.js";
import { sha1Hex } from "../src/lane/scripting/program.js";
import { newSession, START_MS } from "./support/harness.js";

const NOT_INTEGER = "ERR value is not an integer or out of range";
const HALF_SCRIPT = "redis.call('SET', 'a', 1)\nreturn redis.call('INCR', 'text')";
const HALF_EVAL = ["EVAL", HALF_SCRIPT, 0];
const HALF = ["SET a 1", "INCR text"];

function setUp(options) {
  const session = newSession(options);
  const { send, lane } = session;
  send("SET text abc");
  let reply = [];
  const admin = lane.connect({ ...NO_CONNECTION, send: (sent) => (reply = sent) });
  return {
    ...session,
    /** A command is a line, or a list of words. */
    transact(commands, exec = "EXEC") {
      for (const command of ["MULTI", ...commands]) send(...[command].flat());
      return send(exec);
    },
    /** The log's entries as objects, starting with the newest. */
    entries() {
      lane.execute(admin, "FAILLOG", ["GET", "-1"]);
      return reply.map(({ items }) =>
        Object.fromEntries(items.flatMap((name, at) => (at % 2 ? [] : [[name, items[at + 1]]]))),
      );
    },
    /** The counters of INFO that are not 0. */
    counts: () =>
      Array.from(send("INFO transactions").matchAll(/(?:transactions|scripts)_\w+:[1-9]\d*/g), ([field]) => field),
  };
}

const outcomes = (entries) => entries().map(({ kind, outcome, writes }) => `${kind} ${outcome} ${writes}`);

describe("a transaction", () => {
  test("that is half applied is logged with its client, commands and error", () => {
    const { send, transact, entries, counts } = setUp();
    send("CLIENT SETNAME shop");
    transact(["SET a 1", "INCR text", "SELECT 2", "MSET b 1 c 2", "LPOP b"]);
    expect(entries()).toEqual([
      {
        id: 0,
        time: START_MS,
        kind: "transaction",
        outcome: "kept",
        writes: 2,
        error: NOT_INTEGER,
        "client-id": 1,
        "client-addr": "127.0.0.1:50000",
        "client-name": "shop",
        user: "default",
        db: 0,
        "command-count": 5,
        "error-count": 2,
        commands: [
          [1, ["SET", "a", "1"], null],
          [2, ["INCR", "text"], NOT_INTEGER],
          [3, ["SELECT", "2"], null],
          [4, ["MSET", "b", "1", "c", "2"], null],
          [5, ["LPOP", "b"], "WRONGTYPE Operation against a key holding the wrong kind of value"],
        ],
      },
    ]);
    expect(counts()).toEqual(["transactions_partly_kept:1"]);
  });

  test("has kept nothing if no command changed data", () => {
    const { send, transact, entries, counts, advanceMs, lane } = setUp();
    send("SET old 1 PX 1");
    lane.expiresActively = false;
    advanceMs(5);
    const halfDone = "JSON.MSET j $ 1 text $ 2";
    transact(["SET text x NX", "DEL old", "PUBLISH news x", halfDone, "INCR text"]);
    expect([outcomes(entries), counts()]).toEqual([["transaction nothing 0"], ["transactions_failed:1"]]);
  });

  test("counts FUNCTION LOAD and each of a script's writes, even when nothing is journalled", () => {
    const { transact, entries, lane } = setUp();
    lane.shared.journal.isRecording = false;
    const load = ["FUNCTION", "LOAD", "#!lua name=lib\nredis.register_function('f', function() end)"];
    transact([load, ["EVAL", "redis.call('INCR', 'n') redis.call('INCR', 'n')", 0], "INCR text"]);
    expect(outcomes(entries)).toEqual(["transaction kept 3"]);
  });

  test("that is rolled back is undone, or has done nothing", () => {
    const { transact, entries, counts } = setUp({ settings: { atomic: "yes" } });
    transact([...HALF, "SET b 1"]);
    transact(["INCR text", "SET b 1"]);
    expect(outcomes(entries)).toEqual(["transaction nothing 0", "transaction undone 1"]);
    expect(counts()).toEqual(["transactions_rolled_back:2"]);
  });

  test("with a refused command shows that refusal, and the commands around it", () => {
    const { transact, entries } = setUp();
    transact(["SET a 1", "GET", "SET b 2"]);
    const error = "ERR wrong number of arguments for 'get' command";
    const commands = [
      [1, ["SET", "a", "1"], null],
      [2, ["GET"], error],
      [3, ["SET", "b", "2"], null],
    ];
    expect(entries()).toMatchObject([{ outcome: "nothing", error, commands }]);
  });

  test("whose EXEC is refused shows why", () => {
    const { send, transact, connect, entries } = setUp();
    transact(["SET a 1"], "EXEC BOGUS");
    for (const line of ["MULTI", "SET a 1"]) send(line);
    connect().send("CONFIG SET maxmemory 1");
    send("EXEC");
    expect(entries()).toMatchObject([
      { outcome: "nothing", error: expect.stringMatching(/^OOM/), "command-count": 1 },
      { outcome: "nothing", error: "ERR invalid check condition syntax" },
    ]);
  });
});

describe("a script", () => {
  test("that raises an error is logged with its SHA, line and calls", () => {
    const { send, entries, counts } = setUp({ host: { isServer: true } });
    const error = send(...HALF_EVAL).slice(1);
    expect(entries()).toMatchObject([
      {
        kind: "script",
        outcome: "kept",
        writes: 1,
        error,
        script: sha1Hex(HALF_SCRIPT),
        line: 2,
        source: "return redis.call('INCR', 'text')",
        "in-transaction": 0,
        calls: [
          [1, ["SET", "a", "1"], null],
          [2, ["INCR", "text"], NOT_INTEGER],
        ],
      },
    ]);
    expect(counts()).toEqual(["scripts_partly_kept:1"]);
  });

  test.each([
    ["redis.error_reply('NO way')", 2],
    ["redis.pcall('INCR', 'text')", 2],
    ["{err = 'NO way'}", null],
  ])("that returns %s has failed", (returned, line) => {
    const { send, entries } = setUp();
    send("EVAL", `redis.call('SET', 'a', 1)\nreturn ${returned}`, 0);
    expect(entries()).toMatchObject([{ outcome: "kept", line }]);
  });

  test("shows its last calls, and none of an earlier script's", () => {
    const { send, entries } = setUp();
    send("EVAL", "for i = 1, 20000 do redis.call('SET', 'k', i) end redis.call('GET', {})", 0);
    send("EVAL", "error('no')", 0);
    const [second, { calls, ...first }] = entries();
    expect(second).toMatchObject({ outcome: "nothing", "call-count": 0, calls: [] });
    expect([first.writes, first["call-count"], calls.length]).toEqual([20_000, 20_001, 32]);
    expect([calls[0], calls[31][1]]).toEqual([
      [19_970, ["SET", "k", "19970"], null],
      ["GET", "(table)"],
    ]);
  });

  test("that is killed at the time limit is undone", () => {
    const { send, entries } = setUp({ settings: { "lua-time-limit": "1" } });
    send("EVAL", "redis.call('SET', 'a', 1)\nwhile true do end", 0);
    expect(entries()).toMatchObject([{ outcome: "undone", writes: 1, "call-count": 1 }]);
  });

  test("that SCRIPT KILL stops is logged", () => {
    const serveWhileBusy = () => other.send("SCRIPT KILL");
    const { send, connect, entries } = setUp({ settings: { "lua-time-limit": "1" }, host: { serveWhileBusy } });
    const other = connect();
    send("EVAL", "while true do end", 0);
    expect(entries()).toMatchObject([{ outcome: "nothing", error: expect.stringContaining("SCRIPT KILL") }]);
  });

  test("that is a function is logged by its name", () => {
    const { send, entries } = setUp();
    send("FUNCTION", "LOAD", `#!lua name=lib\nredis.register_function('half', function() ${HALF_SCRIPT}\nend)`);
    send("FCALL half 0");
    expect(entries()).toMatchObject([{ kind: "function", script: "half", line: 3, outcome: "kept" }]);
  });

  test("in a transaction has its own entry, but counts as one failure with it", () => {
    const { transact, entries, counts } = setUp();
    transact(["SET b 1", HALF_EVAL]);
    expect(entries()).toMatchObject([
      { kind: "transaction", outcome: "kept", writes: 2, script: sha1Hex(HALF_SCRIPT), line: 2 },
      { kind: "script", outcome: "kept", writes: 1, "in-transaction": 1 },
    ]);
    expect(counts()).toEqual(["transactions_partly_kept:1"]);
  });

  test("in an atomic transaction is undone with it", () => {
    const { transact, entries } = setUp({ settings: { atomic: "yes" } });
    transact(["SET b 1", HALF_EVAL]);
    expect(outcomes(entries)).toEqual(["transaction undone 2", "script undone 1"]);
  });

  test("that is atomic leaves an ordinary transaction only its other writes", () => {
    const { transact, entries } = setUp();
    const atomic = ["EVAL", `#!lua flags=atomic\n${HALF_SCRIPT}`, 0];
    transact([atomic]);
    transact([atomic, "SET c 1"]);
    const undone = "script undone 1";
    expect(outcomes(entries)).toEqual(["transaction kept 1", undone, "transaction undone 1", undone]);
  });
});

test("what is no failure is not logged", () => {
  const { send, transact, connect, entries, lane } = setUp();
  send("INCR text");
  transact(["SET a 1"]);
  transact(["BOGUS"], "DISCARD");
  transact(HALF, "EXEC NX text");
  send("WATCH a");
  connect().send("SET a 2");
  transact(HALF);
  send("EVALSHA", "0".repeat(40), 0);
  send("EVAL", "redis.call('SET', 'a', 1) pcall(redis.call, 'INCR', 'text') return {redis.pcall('INCR', 'text')}", 0);
  new Replayer(lane).apply(["EVAL", HALF_SCRIPT, "0"], () => {});
  send("SCRIPT DEBUG YES");
  send(...HALF_EVAL);
  expect(entries()).toEqual([]);
});

describe("the log", () => {
  test("has GET, LEN and RESET as the slow log does, and keeps to faillog-max-len", () => {
    const { send, entries } = setUp({ settings: { "faillog-max-len": "12" } });
    for (let i = 0; i < 13; i++) send(...HALF_EVAL);
    const ids = (line) => Array.from(send(line).matchAll(/"id", :(\d+)/g), ([, id]) => +id);
    expect([send("FAILLOG LEN"), ids("FAILLOG GET").length, ids("FAILLOG GET 2")]).toEqual([":12", 10, [12, 11]]);
    expect(send("FAILLOG GET -2")).toBe("-ERR count should be greater than or equal to -1");
    send("CONFIG SET faillog-max-len 1");
    expect(ids("FAILLOG GET")).toEqual([12]);
    expect([send("FAILLOG RESET"), entries()]).toEqual(["+OK", []]);
  });

  test("needs admin rights", () => {
    const { send } = setUp();
    send("ACL SETUSER default -@admin");
    expect(send("FAILLOG GET")).toMatch(/^-NOPERM/);
  });

  test("shows the failed command of a long transaction, cut by the slow log's settings", () => {
    const { transact, entries } = setUp({
      settings: { "slowlog-entry-max-argc": "3", "slowlog-entry-max-string-len": "4" },
    });
    transact([...Array(999).fill("SET a 1"), "LPUSH text x y", "SET b 1"]);
    transact(["SET b abcdef", "INCR text"]);
    const [short, { commands, "command-count": count }] = entries();
    expect([count, commands.length]).toEqual([1001, 33]);
    expect(commands[32].slice(0, 2)).toEqual([1000, ["LPUSH", "text", "... (2 more arguments)"]]);
    expect(short.commands[0][1]).toEqual(["SET", "b", "abcd... (2 more bytes)"]);
  });

  test("is bounded in bytes, however high the settings are", () => {
    const settings = { "faillog-max-len": "100000", "slowlog-entry-max-string-len": "1gb" };
    const { send, entries } = setUp({ settings });
    const script = "for i = 1, 32 do redis.call('EXISTS', ARGV[1]) end error(ARGV[1])";
    for (let i = 0; i < 150; i++) send("EVAL", script, 0, "x".repeat(5000));
    expect(JSON.stringify(entries()).length).toBeLessThan(16 * 2 ** 20);
    expect(entries()[0].id).toBe(149);
  });

  test.each([
    [["AUTH nobody hunter2"]],
    [["ACL SETUSER app hunter2"]],
    [["ACL SETUSR app >hunter2"]],
    [["CONFIG SET requirepass hunter2 bogus 1"]],
    [[["SCRIPT", "LOAD", "redis.call('AUTH', 'hunter2')"], "INCR text"]],
    [["MIGRATE host 1 k 0 1 AUTH hunter2"]],
    [[["EVAL", "redis.call('AUTH', 'hunter2')", 0]]],
    [[["EVAL", "redis.call('AUTH', 'hunter2')", 0], "BOGUS"]],
    [[["EVAL", "redis.pcall('AUTH', ARGV[1]) error('refused ' .. ARGV[1])", 0, "hunter2"]]],
    [[["EVAL", "local pw = 'hunter2' redis.pcall('AUTH', pw) error('x')", 0]]],
    [[["EVAL", "redis.pcall('AUTH', ARGV[1]) for i = 1, 99 do redis.call('PING') end error(ARGV[1])", 0, "hunter2"]]],
    [[["EVAL", "redis.call('AUTH', 'hunter2\n')", 0]]],
    [["AUHT hunter2"]],
    [[["AUTH hunter2", "x"]]],
  ])("shows no password of %j", (commands) => {
    const { send, transact } = setUp();
    transact(commands);
    expect(send("FAILLOG GET")).toContain("(redacted)");
    expect(send("FAILLOG GET")).not.toContain("hunter2");
  });
});

test("a server's transaction of failing scripts holds details for no more of them than it lists", () => {
  const { lane, transact, entries } = setUp();
  Object.assign(lane.host, { isServer: true });
  const report = vi.spyOn(lane.failures, "transactionFailed");
  const remember = vi.spyOn(lane.failures.failedScripts, "set");
  transact(Array(100).fill(["EVAL", `#!lua flags=atomic\n${HALF_SCRIPT}`, 0]));
  expect(report.mock.calls[0][1].replies.filter(({ script }) => script !== undefined)).toEqual([]);
  expect(remember).toHaveBeenCalledTimes(40);
  expect(entries()[0]).toMatchObject({ outcome: "undone", writes: 100, "error-count": 100, line: 3 });
});

test("CONFIG RESETSTAT clears the counts, which go on while the log is off", () => {
  const { send, transact, counts } = setUp({ settings: { "faillog-max-len": "0" } });
  transact(HALF);
  send(...HALF_EVAL);
  expect([send("FAILLOG LEN"), counts()]).toEqual([":0", ["transactions_partly_kept:1", "scripts_partly_kept:1"]]);
  send("CONFIG RESETSTAT");
  expect(counts()).toEqual([]);
});

test("the server log warns of kept work at most once a minute", () => {
  const { send, transact, logs, advanceMs } = setUp({ host: { isServer: true } });
  transact(["INCR text"]);
  transact(HALF);
  advanceMs(59_999);
  transact(HALF);
  advanceMs(1);
  send(...HALF_EVAL);
  expect(logs).toEqual([
    expect.stringMatching(
      /^warning: A transaction failed halfway and kept 1 write. See entry 1 of FAILLOG GET. .*atomic mode/,
    ),
    expect.stringMatching(/^warning: A script .* entry 3 .* 1 more failed halfway/),
  ]);
});

describe("MONITOR", () => {
  function watched(work) {
    const session = setUp();
    const monitor = session.connect();
    monitor.send("MONITOR");
    work(session);
    return monitor
      .read()
      .split("\n")
      .map((line) => line.replace("+1700000000.000000 [0 127.0.0.1:50000] ", ""));
  }
  const marks = (lines) => lines.filter((line) => line.includes("ROLLBACK"));

  test("marks a transaction's rollback once, after its EXEC", () => {
    const lines = watched(({ send, transact }) => [send("CLIENT ATOMIC ON"), transact(["SET b 1", HALF_EVAL])]);
    expect(lines.slice(-2)).toEqual(['"EXEC"', '"ROLLBACK" "transaction" "2 writes undone"']);
    expect(marks(lines)).toHaveLength(1);
  });

  test("marks a script's rollback and a dry run", () => {
    const lines = watched(({ send }) => {
      send("EVAL", `#!lua flags=atomic\n${HALF_SCRIPT}`, 0);
      send("SCRIPT DEBUG YES");
      send("EVAL", "redis.call('SET', 'a', 1)", 0);
    });
    expect(marks(lines)).toEqual(Array(2).fill('"ROLLBACK" "script" "1 write undone"'));
  });

  test("does not mark work that is kept", () => {
    expect(marks(watched(({ send, transact }) => [transact(HALF), send(...HALF_EVAL)]))).toEqual([]);
  });
});

test("CLIENT INFO and LIST add a field for an atomic connection only", () => {
  const { send } = setUp();
  expect(send("CLIENT LIST")).not.toContain("atomic");
  send("CLIENT ATOMIC ON");
  expect(send("CLIENT INFO")).toMatch(/ flags=N .* atomic=1\\x0a"$/);
  expect(send("CLIENT LIST").match(/ atomic=1/g)).toHaveLength(1);
});

test("SCRIPT SHOW gives the source of a script that was loaded or run", () => {
  const { send } = setUp();
  send("SCRIPT", "LOAD", "return 1");
  send("EVAL", "return 2", 0);
  const shown = [sha1Hex("return 1"), sha1Hex("return 2").toUpperCase(), "abc"].map((sha) =>
    send("SCRIPT", "SHOW", sha),
  );
  expect(shown).toEqual(['"return 1"', '"return 2"', "-NOSCRIPT No matching script."]);
});
