import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { fromByteString, type SettingValues } from "@onelane/engine/border";
import { removeFile } from "@onelane/persist/internal";
import { OperatorError } from "../operator-error.js";

const IN_BACKGROUND = "ONELANE_IN_BACKGROUND";

/** What the server in the background tells the process that started it. */
interface Outcome {
  readonly failure?: string;
}

/** A service manager counts only if its variable shows that it is there. */
function managerOf({ supervised }: SettingValues): "systemd" | "upstart" | undefined {
  if (process.env.UPSTART_JOB && (supervised === "upstart" || supervised === "auto")) return "upstart";
  return process.env.NOTIFY_SOCKET && (supervised === "systemd" || supervised === "auto") ? "systemd" : undefined;
}

export const shouldDaemonize = (settings: SettingValues) =>
  settings.daemonize && managerOf(settings) === undefined && process.env[IN_BACKGROUND] === undefined;

/** Node cannot fork, so this starts the same command again, detached. It returns once that is ready, or throws why not. */
export async function daemonize(): Promise<void> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    detached: true,
    env: { ...process.env, [IN_BACKGROUND]: "1" },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const [{ failure }]: Outcome[] = await Promise.race([
    once(child, "message"),
    once(child, "disconnect").then(() => [
      { failure: "The server ended while starting. Run it with --daemonize no to see why" },
    ]),
  ]);
  if (failure !== undefined) throw new OperatorError(failure);
}

export function tellStarter(outcome: Outcome): void {
  // The starter may have gone already, which the callback lets pass.
  if (process.env[IN_BACKGROUND] !== undefined) process.send?.(outcome, undefined, undefined, () => {});
}

function writePidFile(path: string): void {
  writeFileSync(path, `${process.pid}\n`);
  process.on("exit", () => removeFile(path));
}

/** Node cannot send to the Unix datagram socket that systemd listens on, so its own tool does. */
function notifySystemd(): void {
  const { error, status } = spawnSync("systemd-notify", ["--ready", `--pid=${process.pid}`], { stdio: "ignore" });
  if (status !== 0) throw error ?? new Error(`systemd-notify ended with code ${status}`);
}

/** Lets whatever started the server know that it is ready. As in Redis, a failure here is only a warning. */
export function announceReady(settings: SettingValues, warn: (message: string) => void): void {
  function attempt(what: string, action: () => void): void {
    try {
      action();
    } catch (error) {
      warn(`Cannot ${what}: ${(error as Error).message}`);
    }
  }
  const manager = managerOf(settings);
  if (settings.pidfile !== "") attempt("write pidfile", () => writePidFile(fromByteString(settings.pidfile)));
  if (manager === "systemd") attempt("notify systemd", notifySystemd);
  if (manager === "upstart") process.kill(process.pid, "SIGSTOP");
  tellStarter({});
}
