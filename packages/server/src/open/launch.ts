// Starts a server's process. Its code is text in our bundle, as a thread's is, so that it needs no file of ours.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { messageOf, ownFile } from "@onelane/persist/internal";
import { THREAD_SCRIPTS } from "../supervisor/scripts.js";
import { type Refusal, readLine, type Start, type Started } from "./messages.js";
import serverProcess from "./server-process.js?thread";

/** Set in the processes that we start. If one of them calls `open`, the executable is the app itself and no runtime. */
const IS_SERVER = "ONELANE_OPEN_SERVER";
const ERROR_BYTES_MAX = 2000;

/** Runs the code from standard input as if it were our own file, so that it finds the SQLite driver beside that. */
const SERVER = `/* onelane server */
const pieces = [];
process.stdin.on("data", (piece) => pieces.push(piece)).on("end", () => {
  const { code, filename, start } = JSON.parse(Buffer.concat(pieces.splice(0)));
  process.getBuiltinModule("node:vm").compileFunction(code, ["start"], { filename })(start);
});`;

/**
 * A process in between starts the server and ends. The server is then nobody's child, so a process manager that kills an
 * app together with its descendants, as pm2 does, leaves it alone.
 */
const GO_BETWEEN = `
const options = { detached: true, windowsHide: true, stdio: ["pipe", "inherit", "inherit"] };
const server = process.getBuiltinModule("node:child_process").spawn(process.execPath, ["-e", ${JSON.stringify(SERVER)}], options);
process.stdin.pipe(server.stdin).on("finish", () => process.exit());`;

/** The app's loaders, debugger and heap size are not for the server. Only Yarn's hook is kept, as it finds the driver. */
function environment(): NodeJS.ProcessEnv {
  const [yarnHook = ""] = process.env.NODE_OPTIONS?.match(/--require ("[^"]*\.pnp\.cjs"|\S*\.pnp\.cjs)/) ?? [];
  const asRuntime = { ELECTRON_RUN_AS_NODE: "1", BUN_BE_BUN: "1" };
  return { ...process.env, ...asRuntime, NODE_OPTIONS: yarnHook, [IS_SERVER]: "1" };
}

const cannotStart = (why: string): Refusal => ({
  code: "cannot-spawn",
  message: `open cannot start a process here (${why}). For a server inside this process, use startServer`,
});

function startProcess(dir: string): ChildProcess {
  if (process.env[IS_SERVER] || process.getBuiltinModule("node:sea")?.isSea())
    throw new Error("the program is a single executable");
  return spawn(process.execPath, ["-e", GO_BETWEEN], {
    cwd: dir,
    env: environment(),
    detached: true,
    windowsHide: true,
  });
}

/** Resolves once the server is ready, or to the reason why it is not. */
export async function launch(start: Omit<Start, "scripts">, keepsAlive: boolean): Promise<Refusal | undefined> {
  let child: ChildProcess;
  try {
    child = startProcess(start.dir);
  } catch (error) {
    return cannotStart(messageOf(error));
  }
  const failed = new Promise<Started>((resolve) =>
    child.on("error", (error) => resolve({ refusal: cannotStart(error.message) })),
  );
  if (child.pid === undefined) return (await failed).refusal;
  const [stdin, stdout, stderr] = [child.stdin, child.stdout, child.stderr] as Socket[];
  let errors = "";
  stderr.on("data", (text) => {
    errors = (errors + text).slice(-ERROR_BYTES_MAX);
  });
  child.unref();
  if (!keepsAlive) for (const stream of [stdout, stderr]) stream.unref?.();
  const input = { code: serverProcess.code, filename: ownFile, start: { ...start, scripts: THREAD_SCRIPTS } };
  stdin.on("error", () => {}).end(JSON.stringify(input));
  const started = await readLine<Started>(stdout);
  for (const stream of [stdout, stderr]) stream.destroy();
  if (started !== undefined) return started.refusal;
  return { code: "unavailable", message: `The server's process ended while it was starting. ${errors}`.trim() };
}
