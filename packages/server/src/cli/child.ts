import { once } from "node:events";
import { constants } from "node:os";
import spawn from "cross-spawn";
import { SignalRelay } from "./signal-relay.js";

// These are a shell's exit codes.
const CANNOT_RUN = 126;
const NOT_FOUND = 127;
const KILLED_BY_SIGNAL = 128;

/** Runs a command on our own standard streams, with no shell in between. Resolves to the code that a shell would give. */
export async function runChild(
  command: string,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  say: (message: string) => void,
): Promise<number> {
  const relay = new SignalRelay();
  try {
    relay.start((signal) => child.kill(signal));
    // On Windows, cross-spawn finds commands such as npm, which are .cmd files there, and escapes their arguments.
    const child = spawn(command, args, { env, stdio: "inherit" });
    const [code, signal] = await once(child, "exit");
    return code ?? KILLED_BY_SIGNAL + constants.signals[signal as NodeJS.Signals];
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    say(code === "ENOENT" ? `Command not found: ${command}` : `Cannot run ${command}: ${message}`);
    return code === "ENOENT" ? NOT_FOUND : CANNOT_RUN;
  } finally {
    await relay.stop();
  }
}
