import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Histogram } from "../src/base/structures/histogram.js";
import { newSession } from "./support/harness.js";

/** The fields of INFO, as one client sees them. */
function infoOf({ send }, section = "all") {
  const lines = send("INFO", section).split("\\x0d\\x0a");
  return Object.fromEntries(lines.filter((line) => /^\w/.test(line)).map((line) => line.split(/:(.*)/, 2)));
}

function run({ send }, ...lines) {
  for (const line of lines) send(line);
}

function conflictOn(session, key) {
  session.send("WATCH", key);
  session.send("SET", key, "v");
  run(session, "MULTI", "EXEC");
}

describe("INFO", () => {
  test("an engine on its own gives what client libraries look for", () => {
    const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
    expect(infoOf(newSession(), "default")).toMatchObject({
      redis_version: "8.8.0",
      onelane_version: version,
      redis_mode: "standalone",
      loading: "0",
      role: "master",
    });
  });

  test("the keyspace section counts keys and expiry times", () => {
    const session = newSession();
    run(session, "SELECT 2", "SET a 1", "SET b 1 PX 1000", "SET c 1 PX 3000");
    expect(infoOf(session, "KEYSPACE")).toEqual({ db2: "keys=3,expires=2,avg_ttl=2000,subexpiry=0" });
  });

  test("calls, failures and refusals are counted apart, until RESETSTAT", () => {
    const session = newSession({ settings: { "slowlog-log-slower-than": "-1" } });
    run(session, "LPUSH l x", "GET k", "GET l", "GET");
    expect(infoOf(session)).toMatchObject({
      cmdstat_get: expect.stringMatching(/^calls=2,.*,rejected_calls=1,failed_calls=1$/),
      errorstat_ERR: "count=1",
      errorstat_WRONGTYPE: "count=1",
    });
    run(session, "CONFIG RESETSTAT");
    expect(infoOf(session)).toMatchObject({ total_error_replies: "0", keyspace_misses: "0" });
    expect(infoOf(session)).not.toHaveProperty("cmdstat_get");
  });

  test("a key that expires when it is due is counted apart from one that a command finds expired", () => {
    const session = newSession();
    run(session, "SET a 1 PX 10");
    session.advanceMs(20);
    session.lane.expiresActively = false;
    run(session, "SET b 1 PX 10");
    session.advanceMs(20);
    run(session, "GET b");
    expect(infoOf(session)).toMatchObject({ expired_keys: "2", expired_keys_active: "1" });
  });

  test("an empty engine is not reported as fragmented by the size of its process", () => {
    expect(Number(infoOf(newSession()).mem_fragmentation_ratio)).toBeLessThan(5);
  });

  test("an error that ends a script counts once, and made-up codes are bounded", () => {
    const session = newSession();
    session.send("EVAL", "redis.call('SET', 'k', 'v') redis.call('INCR', 'k')", 0);
    expect(infoOf(session).total_error_replies).toBe("1");
    for (let i = 0; i < 200; i++) session.send("EVAL", "return {err = ARGV[1]}", 0, `E${i} made up`);
    expect(Object.keys(infoOf(session, "errorstats"))).toHaveLength(128);
  });

  test("operations a second are those of the last whole second", () => {
    const session = newSession();
    run(session, "PING", "PING", "PING");
    session.advanceMs(1000);
    expect(infoOf(session).instantaneous_ops_per_sec).toBe("3");
    session.advanceMs(2000);
    expect(infoOf(session).instantaneous_ops_per_sec).toBe("0");
  });

  test("each way for a transaction to end has its count", () => {
    const session = newSession();
    run(session, "MULTI", "EXEC", "MULTI", "GET", "EXEC", "MULTI", "DISCARD", "EXEC");
    run(session, "CLIENT ATOMIC ON", "MULTI", "SET k v", "INCR k", "EXEC");
    conflictOn(session, "a,b=\r\n");
    expect(infoOf(session, "transactions")).toEqual({
      transactions_committed: "1",
      transactions_partly_kept: "0",
      transactions_failed: "0",
      scripts_partly_kept: "0",
      transactions_aborted: "1",
      transactions_rolled_back: "1",
      transactions_conflicted: "1",
      transactions_discarded: "1",
      conflict0: "db=0,key=a%2cb%3d%0d%0a,count=1",
    });
  });

  test("a key that often conflicts stays on top among many that do so once", () => {
    const session = newSession();
    for (let i = 0; i < 1000; i++) conflictOn(session, i % 20 === 0 ? "hot" : `cold:${i}`);
    expect(infoOf(session).conflict0).toBe("db=0,key=hot,count=50");
  });

  test("a user is not shown conflicts on keys that it may not read", () => {
    const session = newSession();
    for (const key of ["secret", "secret", "public"]) conflictOn(session, key);
    run(session, "ACL SETUSER ann on nopass +info ~public", "AUTH ann x");
    expect(infoOf(session).conflict0).toBe("db=0,key=public,count=1");
    expect(session.send("INFO all")).not.toContain("secret");
  });
});

describe("SLOWLOG and MONITOR", () => {
  test.each([
    "AUTH hunter2",
    "AUTH ann hunter2",
    "HELLO 2 AUTH ann hunter2",
    "HELLO 9 auth hunter2",
    "ACL SETUSER ann >hunter2",
    "CONFIG SET maxmemory 0 requirepass hunter2",
    "CONFIG SET requirepas hunter2",
  ])("%s shows its password in neither", (line) => {
    const { send, connect } = newSession({ settings: { "slowlog-log-slower-than": "0" } });
    const monitor = connect();
    monitor.send("MONITOR");
    send(line);
    const logged = send("SLOWLOG GET");
    expect(logged).toContain("(redacted)");
    expect(logged + monitor.read()).not.toContain("hunter2");
  });

  test("the slow log keeps the latest entries, cut short", () => {
    const { send } = newSession({ settings: { "slowlog-log-slower-than": "0", "slowlog-max-len": "2" } });
    send("PING");
    send("echo", "x".repeat(130));
    send("DEL", ...Array(32).fill("k"));
    expect(send("SLOWLOG GET -1")).toMatch(
      /^\[\[:2, .*("k", ){30}"\.\.\. \(2 more arguments\)"\].*\[:1, .*\["echo", "x{128}\.\.\. \(2 more bytes\)"\], "127.0.0.1:50000", ""\]\]$/,
    );
  });

  test("MONITOR shows a script before its calls, and a blocked command once", () => {
    const { send, connect } = newSession();
    const monitor = connect();
    monitor.send("MONITOR");
    connect().send("blpop q 0");
    send("EVAL", "redis.call('RPUSH', 'q', 'a\"')", 0);
    expect(monitor.read().split("\n")).toEqual([
      '+1700000000.000000 [0 127.0.0.1:50000] "blpop" "q" "0"',
      expect.stringContaining('] "EVAL" '),
      '+1700000000.000000 [0 lua] "RPUSH" "q" "a\\""',
    ]);
    expect(monitor.send("GET k")).toBe("-ERR Replica can't interact with the keyspace");
  });
});

describe("LATENCY", () => {
  test("a percentile is never under the truth, nor more than a sixteenth over", () => {
    const histogram = new Histogram();
    for (let micros = 1; micros <= 10_000; micros++) histogram.record(micros);
    for (const percent of [1, 50, 99.9, 100]) {
      expect(histogram.percentileMicros(percent) / (percent * 100)).toSatisfy(
        (ratio) => ratio >= 1 && ratio <= 17 / 16,
      );
    }
  });

  test("a command over the threshold is an event, and shows in its histogram", () => {
    let ms = 0;
    const clock = { monotonicMs: () => (ms += 5), unixMs: () => 7000 };
    const { send } = newSession({ host: { clock }, settings: { "latency-monitor-threshold": "5" } });
    send("PING");
    expect(send("LATENCY LATEST")).toBe('[["fast-command", :7, :5, :5]]');
    expect(send("LATENCY HISTOGRAM ping get")).toBe('["ping", ["calls", :1, "histogram_usec", [:8192, :1]]]');
    expect(send("LATENCY RESET fast-command none")).toBe(":1");
  });
});

test("the time of a rollback counts towards EXEC", () => {
  let nowMs = 0;
  const { send, lane } = newSession({ host: { clock: { monotonicMs: () => nowMs, unixMs: () => 0 } } });
  const rollBack = lane.shared.undo.rollBack.bind(lane.shared.undo);
  lane.shared.undo.rollBack = (savepoint) => {
    nowMs += 5;
    rollBack(savepoint);
  };
  for (const line of ["CONFIG SET latency-tracking yes", "CLIENT ATOMIC ON", "MULTI", "SET k v", "INCR k", "EXEC"])
    send(line);
  expect(send("INFO commandstats")).toContain("cmdstat_exec:calls=1,usec=5000,");
});
