import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

const newServer = (settings) => newSession({ settings, host: { isServer: true } });

test("a value that is not honoured gets one warning, at the start or when it is set", () => {
  const { send, logs } = newServer({ "syslog-enabled": "yes", "locale-collate": "C" });
  for (const value of ["no", "no", "yes"]) expect(send("CONFIG", "SET", "slave-read-only", value)).toBe("+OK");
  expect(logs).toEqual([
    expect.stringMatching(/^warning: syslog-enabled is ignored/),
    expect.stringMatching(/^warning: replica-read-only is ignored/),
  ]);
});

test("a warning leaves out the value, which may be a password", () => {
  const { logs } = newServer({ "hash-seed": "hunter2" });
  expect(logs).toEqual([expect.not.stringContaining("hunter2")]);
});

test("a replica refuses writes under replica-read-only no, and says why", () => {
  const { send, lane } = newServer({ "replica-read-only": "no" });
  lane.life.setRole({ name: "replica", isStale: false });
  expect(send("SET k v")).toMatch(/^-READONLY .* ignores 'replica-read-only no'/);
});

test("a setting that takes a restart can be set only to the value that it has", () => {
  const { send } = newServer();
  expect(send("CONFIG SET port 6379 timeout 7")).toBe("+OK");
  expect(send("CONFIG SET port 6380 timeout 8")).toMatch(/'port'.* can't set immutable config$/);
  expect(send("CONFIG GET port timeout")).toBe('["port", "6379", "timeout", "7"]');
});

test("Valkey's names are those of the same settings, and as secret", () => {
  const { send } = newServer({ "slowlog-log-slower-than": "0" });
  send("CONFIG SET primaryuser ann primaryauth hunter2");
  expect(send("SLOWLOG GET")).not.toContain("hunter2");
  expect(send("CONFIG GET masteruser masterauth")).toBe('["masteruser", "ann", "masterauth", "hunter2"]');
});

test("ACL rules may name what only Redis or Valkey has, unless ignoring that would widen a user's rights", () => {
  const { send } = newSession();
  expect(send("ACL SETUSER u alldbs -@array +@json -hotkeys|start +vadd +arget +ft.search")).toBe("+OK");
  for (const rule of ["db=0", "resetdbs", "+@jason", "+vad"])
    expect(send("ACL", "SETUSER", "u", rule)).toMatch(/^-ERR/);
});
