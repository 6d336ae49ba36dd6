import { setImmediate } from "node:timers/promises";
import { defineCommands, err, type GroupedSpec, Options, ReplyError, SYNTAX, Wait } from "@onelane/engine/internal";
import type { Loop } from "./loop.js";
import type { ServiceContext, StopOptions } from "./service.js";

const FAILED = err("Errors trying to SHUTDOWN. Check logs.");
const STOPPING = new ReplyError("BUSY Redis is busy running a script, and is stopping.");

/** Stops the services, so that nothing accepted is lost. If one refuses, the server goes on. */
export class Shutdown {
  private attempt: Promise<boolean> | undefined;
  private awaitsScript = false;

  constructor(
    private readonly context: ServiceContext,
    private readonly loop: Loop,
    private readonly report: (outcome: "stopped" | "stop-refused") => void,
  ) {}

  /** Not where save points alone keep the data: half a script cannot be saved, so all since the last save would go. */
  get mayAbandonScript(): boolean {
    const { appendonly, save, dir } = this.context.lane.settings.values;
    return appendonly || save.length === 0 || dir === "";
  }

  /** Stops for the main thread, whose word can come in the middle of a script. */
  request(options: StopOptions): void {
    const { scriptRunner, conditions } = this.context.lane;
    if (scriptRunner.current !== undefined && !this.mayAbandonScript) {
      this.awaitsScript = true;
      void setImmediate().then(() => {
        this.awaitsScript = false;
        return this.begin(options);
      });
      return;
    }
    if (scriptRunner.current !== undefined) conditions.busyError ??= STOPPING;
    void this.begin(options);
  }

  /** Kills the script that a stop is waiting for, unless that would leave half its work. */
  hurryScript(): void {
    const script = this.context.lane.scriptRunner.current;
    if (this.awaitsScript && script?.isReplayed === false && (!script.hasWritten || script.isAtomic))
      script.isKilled = true;
  }

  /** Resolves to false if it was refused. A script that is over its time is abandoned. */
  begin(options: StopOptions): Promise<boolean> {
    const { lane } = this.context;
    const isBusy = lane.conditions.busyError !== undefined;
    if (isBusy) this.loop.abandonScript();
    lane.pauses.begin("shutdown", "all");
    // With half a script in memory there is nothing sound to save, and no way to go on.
    this.attempt ??= this.stopServices(isBusy ? { save: false, isImmediate: true, isForced: true } : options);
    return this.attempt;
  }

  private async stopServices(options: StopOptions): Promise<boolean> {
    const { lane, feed, connections, wake } = this.context;
    await setImmediate();
    feed.flush();
    for (const service of this.loop.services.toReversed()) {
      try {
        await service.stop?.(options);
      } catch (error) {
        lane.host.log(
          "warning",
          `${options.isForced ? "Stopping anyway" : "Not stopping"}: ${(error as Error).message}`,
        );
        if (options.isForced) continue;
        lane.pauses.end("shutdown");
        this.attempt = undefined;
        this.report("stop-refused");
        wake();
        return false;
      }
    }
    connections.publish();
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

export const shutdownCommands = (shutdown: Pick<Shutdown, "begin">): GroupedSpec[] =>
  defineCommands("server", [
    {
      name: "shutdown",
      summary: "Stores what has been accepted, and stops the server.",
      syntax: "[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]",
      arity: -1,
      flags: ["admin", "noscript", "loading", "stale", "no_multi", "allow_busy"],
      run(client, args) {
        const { lane } = client;
        const options = parseStopOptions(args);
        if (lane.conditions.busyError !== undefined && options.save !== false) throw lane.conditions.busyError;
        void shutdown.begin(options).then((hasStopped) => hasStopped || lane.blocking.resolve(client, FAILED));
        return new Wait({ deadlineMs: Infinity, onTimeout: () => FAILED });
      },
    },
  ]);
