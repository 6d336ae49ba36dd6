// A child shares our process group, so that it keeps the terminal. Ctrl-C goes to that whole group, and passing it on
// would make it a second Ctrl-C, which many programs take as an order to skip their clean-up. But `kill` and
// `docker stop` signal this process alone. Node does not say who sent a signal, so a witness in the group tells.
import { spawn } from "node:child_process";

const IS_WINDOWS = process.platform === "win32";
const SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGHUP", IS_WINDOWS ? "SIGBREAK" : "SIGTERM"];

/** Ends the witness, and resolves to whether this signal had ended it first. */
type Witness = (signal?: NodeJS.Signals) => Promise<boolean>;

/** `cat` dies of any of these signals, and otherwise ends with its input, so it cannot outlive this process. */
function startWitness(): Witness {
  // On Windows these signals only ever come from the console, which sends them to all its processes.
  if (IS_WINDOWS) return async () => true;
  const cat = spawn("cat", { stdio: ["pipe", "ignore", "ignore"] });
  const fatalSignal = new Promise<NodeJS.Signals | null>((resolve) => {
    cat.on("exit", (_code, signal) => resolve(signal));
    // Where there is no `cat`, a signal that arrives twice is better than one that is lost.
    cat.on("error", () => resolve(null));
  });
  return async (signal) => {
    cat.stdin?.destroy();
    return (await fatalSignal) === signal;
  };
}

/** Keeps signals from ending this process, and passes on those that the rest of its process group has not had. */
export class SignalRelay {
  private witness: Witness | undefined;

  start(pass: (signal: NodeJS.Signals) => void): void {
    this.witness = startWitness();
    for (const signal of SIGNALS) {
      process.on(signal, async () => {
        const { witness } = this;
        if (witness === undefined) return;
        const hasReachedGroup = await witness(signal);
        if (this.witness === witness) this.witness = startWitness();
        if (!hasReachedGroup) pass(signal);
      });
    }
  }

  /** Later signals are ignored, so that one which was meant for the child does not cut short the storing of data. */
  async stop(): Promise<void> {
    const { witness } = this;
    this.witness = undefined;
    await witness?.();
  }
}
