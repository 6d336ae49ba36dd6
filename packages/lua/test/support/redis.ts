import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { SHOW_OUTCOME } from "./lua.js";

const COMMAND = process.env.ONELANE_REDIS_SERVER ?? "redis-server";

export const hasRedis = spawnSync(COMMAND, ["--version"]).status === 0;
if (!hasRedis) console.warn(`Skipping the comparisons with Redis: ${COMMAND} is not installed.`);

/** Starts a real Redis on a socket of its own. */
export async function startRedis() {
  const directory = mkdtempSync(join(tmpdir(), "onelane-lua-"));
  const path = join(directory, "redis.sock");
  const server = spawn(COMMAND, ["--port", "0", "--unixsocket", path, "--save", "", "--dir", directory], {
    stdio: "ignore",
    env: { ...process.env, LC_ALL: "C" },
  });
  const client = new Redis({ path, retryStrategy: () => 50, maxRetriesPerRequest: 400 }).on("error", () => {});
  const sha = await client.script("LOAD", SHOW_OUTCOME);
  return {
    outcomeOf: (program) => client.evalsha(sha, 0, Buffer.from(program, "latin1")),
    async stop() {
      client.disconnect();
      server.kill("SIGKILL");
      await once(server, "exit");
      rmSync(directory, { recursive: true });
    },
  };
}
