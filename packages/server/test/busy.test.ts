import { expect, test } from "vitest";
import { launch } from "./support/server.js";
import { encode } from "./support/wire.js";

const FLAGS = ["--lua-time-limit", 20];
const SPIN = "while true do pcall(function() while true do end end) end";

async function hang(server, script, after = "") {
  const [caller, other] = [await server.connect(), await server.connect()];
  caller.write(encode("EVAL", script, 0) + after);
  await expect.poll(() => other.send("PING")).toMatch(/^-BUSY /);
  return { caller, other };
}

test("past the limit others get BUSY, a warning is logged, and SCRIPT KILL frees the caller's pipeline", async () => {
  const server = await launch(FLAGS);
  const { caller } = await hang(server, SPIN, encode("INCR", "n"));
  await expect.poll(server.output).toMatch(/"level":40.*script/i);
  expect(await (await server.connect()).send("SCRIPT KILL")).toBe("+OK");
  expect(await caller.read()).toMatch(/^-ERR Script killed by user/);
  expect(await caller.read()).toBe(":1");
});

test.each(["SHUTDOWN NOSAVE", "SIGTERM"])(
  "after a write it is UNKILLABLE, and %s stores none of its writes",
  async (way) => {
    const server = await launch(FLAGS);
    await (await server.connect()).send("SET k before");
    const { other } = await hang(server, `redis.call('MSET', 'k', 'half', 'added', 1) ${SPIN}`);
    expect(await other.send("SCRIPT KILL")).toMatch(/^-UNKILLABLE /);
    expect(await other.send("SHUTDOWN")).toMatch(/^-BUSY /);
    if (way === "SIGTERM") server.stop(way);
    else expect(await other.send(way)).toBe("closed");
    expect(await server.exited).toBe(0);

    const restarted = await launch(FLAGS, { dir: server.dir });
    expect(await (await restarted.connect()).send("MGET k added")).toBe('["before", nil]');
  },
);

test("SCRIPT KILL stops an atomic script that has written, and undoes it", async () => {
  const server = await launch(FLAGS);
  const { caller, other } = await hang(server, `#!lua flags=atomic\nredis.call('SET', 'k', 'half') ${SPIN}`);
  expect(await other.send("SCRIPT KILL")).toBe("+OK");
  expect(await caller.read()).toMatch(/^-ERR Script killed/);
  expect(await other.send("EXISTS k")).toBe(":0");
});

test("a script that a pause had held is answered before what its caller sends while it is busy", async () => {
  const server = await launch(FLAGS);
  await (await server.connect()).send("CLIENT PAUSE 100 WRITE");
  const { caller, other } = await hang(server, SPIN);
  caller.write(encode("PING"));
  expect(await caller.read({ silenceMs: 50 })).toBe("silence");
  await other.send("SCRIPT KILL");
  expect(await caller.read()).toMatch(/^-ERR Script killed by user/);
  expect(await caller.read()).toBe("+PONG");
});
