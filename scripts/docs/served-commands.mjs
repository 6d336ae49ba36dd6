import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createClient } from "redis";

const BINARY = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const RETRY_MS = 100;
const RETRIES_MAX = 300;

/** COMMAND DOCS from a real server, since it adds commands of its own to the engine's. */
export async function servedCommands() {
  const dir = mkdtempSync(join(tmpdir(), "onelane-docs-"));
  const path = join(dir, "socket");
  const flags = ["--port", "0", "--unixsocket", path, "--dir", dir, "--appendonly", "no", "--save", ""];
  const server = spawn(process.execPath, [BINARY, ...flags], { stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(server, "close");
  const reconnectStrategy = (retries) => server.exitCode === null && retries < RETRIES_MAX && RETRY_MS;
  const client = createClient({ RESP: 3, socket: { path, reconnectStrategy } });
  // Until the server listens, each attempt is reported here. Giving up rejects `connect`.
  client.on("error", () => {});
  try {
    await client.connect();
    return await client.sendCommand(["COMMAND", "DOCS"]);
  } finally {
    if (client.isOpen) client.destroy();
    server.kill("SIGKILL");
    await exited;
    rmSync(dir, { recursive: true });
  }
}
