import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { freePort } from "../../../../scripts/testing/free-port.mjs";
import { connect } from "./wire.js";

export { freePort };

/** The built binary: run `npm run build` before vitest. */
export const BINARY = fileURLToPath(new URL("../../../../dist/cli.js", import.meta.url));

/** What runs it: this Node, unless `ONELANE_RUNTIME` names another program, as in "bun" or "deno run -A". */
export const COMMAND = [...(process.env.ONELANE_RUNTIME?.split(" ") ?? [process.execPath]), BINARY];

/** A folder that is removed after the test. */
export function temporaryDir(cleanUp = onTestFinished) {
  const dir = mkdtempSync(join(tmpdir(), "onelane-"));
  cleanUp(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}

/** Whether a program is on the PATH. If not, says what is therefore skipped. */
export function hasProgram(name, skipped) {
  const isFound = spawnSync("sh", ["-c", 'command -v "$1"', "sh", name]).status === 0;
  if (!isFound) console.warn(`Skipped ${skipped}: ${name} is not installed`);
  return isFound;
}

/** Runs the binary to its end, for flags and subcommands that serve nobody. */
export function runBinary(...args) {
  const { status, stdout, stderr } = spawnSync(COMMAND[0], [...COMMAND.slice(1), ...args.map(String)], {
    encoding: "utf8",
    timeout: 60_000,
  });
  return { status, output: stdout + stderr };
}

async function answers(port) {
  const client = await connect(port, () => {}).catch(() => undefined);
  const reply = await client?.send("PING");
  client?.close();
  return reply !== undefined && reply !== "closed" && !reply.startsWith("-LOADING");
}

/**
 * Starts a server on a free loopback port, and kills it after the test. `command` may name `redis-server` instead.
 * To share one server among tests, pass a `cleanUp` that collects its tasks for `afterAll`.
 */
export async function launch(
  flags = [],
  { cleanUp = onTestFinished, dir = temporaryDir(cleanUp), port = 0, command = COMMAND } = {},
) {
  const chosenPort = port || (await freePort());
  const args = ["--bind", "127.0.0.1", "--port", chosenPort, "--dir", dir, "--save", "", ...flags].map(String);
  const child = spawn(command[0], [...command.slice(1), ...args], { stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  /** The exit code, or the name of the fatal signal. */
  const exited = once(child, "close").then(([code, signal]) => code ?? signal);
  function stop(signal = "SIGKILL") {
    child.kill(signal);
    return exited;
  }
  cleanUp(() => stop());

  const deadline = Date.now() + 60_000;
  while (!(await answers(chosenPort))) {
    if (child.exitCode !== null || Date.now() > deadline)
      throw new Error(`The server did not start (${await stop()}):\n${output}`);
    await sleep(20);
  }
  return {
    port: chosenPort,
    url: `redis://127.0.0.1:${chosenPort}`,
    dir,
    pid: child.pid,
    exited,
    stop,
    output: () => output,
    connect: () => connect(chosenPort),
  };
}
