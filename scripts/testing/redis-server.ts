// A real Redis, for the tests that compare a package with it.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const BINARY = process.env.ONELANE_REDIS_SERVER ?? "redis-server";

/** As in "7.0", or undefined if there is no such program. */
export const REDIS_VERSION = spawnSync(BINARY, ["--version"], { encoding: "utf8" }).stdout?.match(/v=(\d+\.\d+)/)?.[1];
if (REDIS_VERSION === undefined) console.warn(`Skipped the comparisons with Redis: ${BINARY} is not installed.`);

/** Starts a private Redis, which soon listens on the Unix socket `path`. */
export function spawnRedis(extraFlags = []) {
  const dir = mkdtempSync(join(tmpdir(), "onelane-redis-"));
  const path = join(dir, "socket");
  // A high hz ends time-outs promptly, and the C locale makes it compare bytes.
  const flags = ["--port", "0", "--unixsocket", path, "--dir", dir, "--save", "", "--hz", "500"];
  const server = spawn(BINARY, [...flags, ...extraFlags], { stdio: "ignore", env: { ...process.env, LC_ALL: "C" } });
  const exited = once(server, "exit");
  return {
    path,
    async stop() {
      server.kill("SIGKILL");
      await exited;
      rmSync(dir, { recursive: true });
    },
  };
}
