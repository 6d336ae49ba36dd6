import { describe, expect, test } from "vitest";
import { newLane, newSession } from "./support/harness.js";

const WRONGPASS = "-WRONGPASS invalid username-password pair or user is disabled.";
const NOAUTH = "-NOAUTH Authentication required.";
const NO_KEY = "-NOPERM No permissions to access a key";

/** An administrator, and a client that is logged in as a user with these rules. */
function withUser(rules) {
  const harness = newLane();
  const admin = harness.connect();
  expect(admin.send(`ACL SETUSER u on >secret ${rules}`)).toBe("+OK");
  const user = harness.connect();
  expect(user.send("AUTH u secret")).toBe("+OK");
  return { ...harness, admin, user };
}

describe("logging in", () => {
  test("requirepass holds back everything until AUTH, and again after RESET", () => {
    const { send } = newSession({ settings: { requirepass: "secret" } });
    const lines = ["PING", "AUTH wrong", "AUTH nobody secret", "MULTI", "AUTH secret", "PING", "RESET", "PING"];
    expect(lines.map((line) => send(line))).toEqual([
      NOAUTH,
      WRONGPASS,
      WRONGPASS,
      NOAUTH,
      "+OK",
      "+PONG",
      "+RESET",
      NOAUTH,
    ]);
  });

  test("a new requirepass is asked of new clients only", () => {
    const { send, connect } = newSession();
    send("CONFIG SET requirepass secret");
    expect([send("PING"), connect().send("PING")]).toEqual(["+PONG", NOAUTH]);
  });

  test("a user that is off cannot log in, even without a password", () => {
    const { send } = newSession();
    send("ACL SETUSER u nopass");
    expect(send("AUTH u anything")).toBe(WRONGPASS);
  });

  test("no reply, log or error shows a password", () => {
    const { send, logs } = newSession({ settings: { "slowlog-log-slower-than": "0" } });
    const lines = ["ACL SETUSER u on >hunter2", "ACL SETUSER u <hunter3", "ACL SETUSER u (>hunter4)", "AUTH u hunter5"];
    const shown = [...lines, "ACL LIST", "ACL GETUSER u", "ACL LOG", "SLOWLOG GET"].map((line) => send(line));
    expect([...shown, ...logs].join()).not.toContain("hunter");
  });
});

describe("rules", () => {
  test.each([
    ["~* +@read", "GET k", "SET k v"],
    ["~* +@all -set", "GET k", "SET k v"],
    ["~* -set +@write -del", "SET k v", "DEL k"],
    ["+config|get", "CONFIG GET port", "CONFIG SET maxmemory 0"],
    ["+@all -client +client|id", "CLIENT ID", "CLIENT LIST"],
    ["+select|1", "SELECT 1", "SELECT 2"],
    ["+@all ~app:*", "MGET app:1 app:2", "MGET app:1 other"],
    ["+@all %R~k", "GET k", "SET k v"],
    ["+@all %W~k", "SET k v", "SET k v GET"],
    ["+@all %R~from %W~to", "COPY from to", "COPY to from"],
    ["+@all ~k", "SORT k", "SORT k STORE other"],
    ["+@all &news.*", "PUBLISH news.1 x", "PUBLISH other x"],
    ["+@all &news.*", "PSUBSCRIBE news.*", "PSUBSCRIBE news.1*"],
    ["(+get ~a) (+set ~b)", "SET b v", "SET a v"],
    ["+@all -migrate -cluster|reset ~k", "GET k", "GET other"],
  ])("%s allows %s and denies %s", (rules, allowed, denied) => {
    const { user } = withUser(rules);
    expect(user.send(denied)).toMatch(/^-NOPERM /);
    expect(user.send(allowed)).not.toMatch(/^-/);
  });

  test("one bad rule leaves the user as it was", () => {
    const { admin } = withUser("+get");
    const before = admin.send("ACL LIST");
    expect(admin.send("ACL SETUSER u +set +nosuch")).toBe(
      "-ERR Error in ACL SETUSER modifier '+nosuch': Unknown command or category name in ACL",
    );
    expect(admin.send("ACL LIST")).toBe(before);
  });

  test("ACL LIST shows rules in the shortest form that means the same", () => {
    const { send } = newSession();
    send("ACL SETUSER u on nopass %R~a %W~a %R~b &c +config|get +GET -config (~* +get)");
    expect(send("ACL LIST")).toContain(
      '"user u on nopass sanitize-payload ~a %R~b resetchannels &c -@all +get -config (~* resetchannels -@all +get)"',
    );
  });

  test("ACL DRYRUN names what is denied, and runs nothing", () => {
    const { admin } = withUser("+set ~a");
    expect(["ACL DRYRUN u SET a 1", "ACL DRYRUN u SET b 1", "DBSIZE"].map((line) => admin.send(line))).toEqual([
      "+OK",
      `"User u has no permissions to access the 'b' key"`,
      ":0",
    ]);
  });
});

describe("enforcement", () => {
  test("a script can do no more than its caller", () => {
    const { user, admin } = withUser("+@all ~mine");
    expect(user.send("EVAL", "return redis.call('SET', 'theirs', 1)", 0)).toMatch(
      /^-ERR ACL failure in script: No perm/,
    );
    expect(admin.send("DBSIZE")).toBe(":0");
  });

  test("a queued command is checked again by EXEC", () => {
    const { user, admin } = withUser("+@all ~*");
    for (const line of ["MULTI", "SET k v", "INCR n"]) user.send(line);
    admin.send("ACL SETUSER u -set");
    expect(user.send("EXEC")).toMatch(/^\[-NOPERM ACLs rules changed .*, :1\]$/);
  });

  test("a blocked command takes nothing once its key is revoked", () => {
    const { user, admin } = withUser("+@all ~jobs");
    user.send("BLPOP jobs 0");
    admin.send("ACL SETUSER u resetkeys");
    admin.send("RPUSH jobs 1");
    expect([user.read(), admin.send("LLEN jobs")]).toEqual([NO_KEY, ":1"]);
  });

  test("a subscriber is dropped only when one of its own channels is revoked", () => {
    const { user, admin } = withUser("+@all &a &b");
    user.send("SUBSCRIBE a");
    admin.send("ACL SETUSER u resetchannels &a");
    expect(admin.send("PUBLISH a x")).toBe(":1");
    admin.send("ACL SETUSER u resetchannels &b");
    expect([admin.send("PUBLISH a x"), user.client.isClosing]).toEqual([":0", true]);
  });

  test("a deleted user's clients are dropped", () => {
    const { user, admin } = withUser("+@all");
    expect([admin.send("ACL DELUSER u nobody"), user.client.isClosing]).toEqual([":1", true]);
  });

  test("ACL LOG counts like denials together, and keeps to its length", () => {
    const { user, admin } = withUser("+get");
    admin.send("CONFIG SET acllog-max-len 2");
    for (const key of ["a", "b", "c", "c"]) user.send("GET", key);
    const entries = [...admin.send("ACL LOG").matchAll(/"count", :(\d+).*?"object", "(\w)"/g)];
    expect(entries.map(([, count, key]) => key + count)).toEqual(["c2", "b1"]);
    expect(admin.send("INFO stats")).toContain("acl_access_denied_key:4");
  });
});

describe("DEBUG", () => {
  test("it is off by default", () => {
    expect(newSession().send("DEBUG POPULATE 1")).toMatch(/^-ERR DEBUG command not allowed/);
  });

  test("the digest is the one that Redis 8.8.0 gives", () => {
    const { send } = newSession({ settings: { "enable-debug-command": "yes" } });
    for (const line of ["SET a 1 EX 100", "RPUSH l a b", "SADD s a 1", "ZADD z 1.5 a", "HSET h a b"]) send(line);
    for (const line of ["HEXPIRE h 100 FIELDS 1 a", "XADD x 1-1 a b"]) send(line);
    expect(send("DEBUG DIGEST")).toBe("+ef79079c4b2411de877cef3bbb957b677b324e8e");
  });

  test("the digest follows the data, and not the order in which it came", () => {
    const digestAfter = (...lines) => {
      const { send } = newSession({ settings: { "enable-debug-command": "yes" } });
      for (const line of lines) send(line);
      return send("DEBUG DIGEST");
    };
    const digest = digestAfter("SADD s a b", "RPUSH l 1 2", "DEBUG POPULATE 1");
    expect(digestAfter("SET key:0 value:0", "RPUSH l 1 2", "SADD s b a")).toBe(digest);
    expect(digestAfter("SET key:0 value:0", "RPUSH l 2 1", "SADD s b a")).not.toBe(digest);
  });
});
