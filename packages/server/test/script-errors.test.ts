import { expect, test } from "vitest";
import { launch } from "./support/server.js";

test("a failed script is explained in the log at the level verbose, and its reply stays the same", async () => {
  const server = await launch();
  const { send } = await server.connect();
  const script = "local n = 1\nredis.call('NOPE', n)";
  const quietReply = await send("EVAL", script, "0");
  await send("CONFIG", "SET", "loglevel", "verbose");
  expect(await send("EVAL", script, "0")).toBe(quietReply);
  await expect.poll(server.output).toContain("line 2: redis.call('NOPE', n)\\n  command: NOPE 1\\n  stack traceback:");
  expect(server.output().match(/stack traceback/g)).toHaveLength(1);
});
