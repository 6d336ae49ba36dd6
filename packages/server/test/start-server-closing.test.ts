import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startServer } from "../src/index.js";
import { temporaryDir } from "./support/server.js";
import { connect, encode } from "./support/wire.js";

const HALF_WRITE = "redis.call('SET', 'k', 'half')";
const SAVES_ONLY = { appendonly: false, save: "3600 1" };

/** A server that has acknowledged one write, and is now in a script that does `first` and then never ends. */
async function startSpinning({ onTestFinished }, settings, first) {
  let isSpinning = false;
  const onLog = (_level, message) => {
    isSpinning ||= message === "spinning";
  };
  const server = await startServer({ dir: temporaryDir(), settings, onLog });
  onTestFinished(server.crash);
  const client = await connect(server.port);
  await client.send("SET k acknowledged");
  client.write(encode("EVAL", `${first} redis.log(redis.LOG_WARNING, 'spinning') while true do end`, 0));
  while (!isSpinning) await sleep(5);
  return server;
}

test.for([
  [{ "lua-time-limit": 0, appendfsync: "async" }, HALF_WRITE],
  [{ "lua-time-limit": 600_000 }, HALF_WRITE],
  [{ "lua-time-limit": 0, ...SAVES_ONLY }, ""],
  [{ "lua-time-limit": 10, atomic: true, ...SAVES_ONLY }, HALF_WRITE],
])("an endless script is given up, and what was acknowledged is kept (%j)", async ([settings, first], context) => {
  const server = await startSpinning(context, settings, first);
  await server.advanceClock(1);
  await server.restart();
  expect(await (await connect(server.port)).send("GET k")).toBe('"acknowledged"');
});

test("where half a script stands between the data and its only save, closing rejects", async (context) => {
  const server = await startSpinning(context, { ...SAVES_ONLY, "shutdown-timeout": 0 }, HALF_WRITE);
  await expect(server.close()).rejects.toThrow("has not stored its data");
});

test("a server in memory closes even if its thread never answers", async ({ onTestFinished }) => {
  const server = await startServer({ settings: { "enable-debug-command": "yes", "shutdown-timeout": 0 } });
  onTestFinished(server.crash);
  const [sleeper, other] = [await connect(server.port), await connect(server.port)];
  sleeper.write(encode("DEBUG", "SLEEP", 3600));
  do other.write(encode("PING"));
  while ((await other.read({ silenceMs: 200 })) !== "silence");
  await Promise.allSettled([server.advanceClock(1), server.close()]);
  await expect(connect(server.port)).rejects.toThrow("ECONNREFUSED");
});
