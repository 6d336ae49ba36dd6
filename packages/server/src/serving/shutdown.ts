import { setImmediate } from "node:timers/promises";
import type { EngineCore } from "@onelane/engine/border";
import { defineCommands, err, type GroupedSpec, Options, SYNTAX, Wait } from "@onelane/engine/kit";
import type { Loop } from "./loop.js";
import type { Service, StopOptions } from "./service.js";

const FAILED = err("Errors trying to SHUTDOWN. Check logs.");

/** Stops the services, so that nothing accepted is lost. If one refuses, the server goes on. */
export class Shutdown {
  private attempt: Promise<boolean> | undefined;
  private awaitsScript = false;

  constructor(
    private readonly engine: EngineCore,
    private readonly loop: Loop,
    private readonly services: readonly Service[],
    private readonly report: (outcome: "stopped" | "stop-refused") => void,
  ) {}

  /** False if only save points keep the data: half a script cannot be saved, so all since the last save would go. */
  get mayAbandonScript(): boolean {
    const { appendonly, save, dir } = this.engine.settings.values;
    return appendonly || save.length === 0 || dir === "";
  }

  /** Stops at the main thread's request, which can arrive in the middle of a script. */
  request(options: StopOptions): void {
    if (!this.engine.isRunningScript || this.mayAbandonScript) return void this.begin(options);
    this.awaitsScript = true;
    void setImmediate().then(() => {
      this.awaitsScript = false;
      return this.begin(options);
    });
  }

  /** Kills the script that a stop is waiting for, unless that would leave half its work. */
  hurryScript(): void {
    if (this.awaitsScript) this.engine.killScript();
  }

  /** Resolves to false if a service refuses to stop. A script that is running is abandoned. */
  begin(options: StopOptions): Promise<boolean> {
    const { isRunningScript } = this.engine;
    if (isRunningScript) this.loop.abandonScript();
    this.engine.setPaused("shutdown", true);
    // With half a script in memory there is nothing sound to save, and no way to go on.
    this.attempt ??= this.stopServices(isRunningScript ? { save: false, isImmediate: true, isForced: true } : options);
    return this.attempt;
  }

  private async stopServices(options: StopOptions): Promise<boolean> {
    const { engine } = this;
    await setImmediate();
    engine.journal.flush();
    for (const service of this.services.toReversed()) {
      try {
        await service.stop(options);
      } catch (error) {
        engine.log("warning", `${options.isForced ? "Stopping anyway" : "Not stopping"}: ${(error as Error).message}`);
        if (options.isForced) continue;
        engine.setPaused("shutdown", false);
        this.attempt = undefined;
        this.report("stop-refused");
        return false;
      }
    }
    this.loop.publish();
    engine.close();
    this.report("stopped");
    return true;
  }
}

export function parseStopOptions(args: readonly string[]): StopOptions {
  const words = new Set<string>();
  for (const options = new Options(args); options.remaining > 0; ) words.add(options.keyword());
  const isKnown = [...words].every((word) => ["nosave", "save", "now", "force", "abort"].includes(word));
  if (!isKnown || (words.has("save") && words.has("nosave")) || (words.has("abort") && words.size > 1)) throw SYNTAX;
  if (words.has("abort")) throw err("No shutdown in progress.");
  return {
    save: words.has("save") || (words.has("nosave") ? false : undefined),
    isImmediate: words.has("now"),
    isForced: words.has("force"),
  };
}

export const shutdownCommands = (engine: EngineCore, shutdown: Shutdown): GroupedSpec[] =>
  defineCommands("server", [
    {
      name: "shutdown",
      summary: "Stores what has been accepted, and stops the server.",
      syntax: "[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]",
      arity: -1,
      flags: ["admin", "noscript", "loading", "stale", "no_multi", "allow_busy"],
      run(client, args) {
        const options = parseStopOptions(args);
        if (engine.busyError !== undefined && options.save !== false) throw engine.busyError;
        const wait = new Wait({ deadlineMs: Infinity, onTimeout: () => FAILED });
        void shutdown.begin(options).then((hasStopped) => hasStopped || engine.unblock(client, wait, FAILED));
        return wait;
      },
    },
  ]);
