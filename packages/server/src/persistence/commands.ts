import type { EngineCore } from "@onelane/engine/border";
import { deadlineArg, defineCommands, err, type GroupedSpec, integerArg, Status, SYNTAX } from "@onelane/engine/kit";
import type { DurableLog } from "@onelane/persist/internal";
import type { Dumper } from "./dump/dumper.js";
import { NO_DIR, type Places, whyNoDump } from "./places.js";
import type { SyncWaiters } from "./sync-waiters.js";
import { replyWhenDone } from "./waiting.js";

const SAVE_IN_PROGRESS = err("Background save already in progress");
const REWRITE_IN_PROGRESS = err("Background append only file rewriting already in progress");
const MUST_SCHEDULE = err(
  "Another child process is active (AOF?): can't BGSAVE right now. " +
    "Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.",
);

export interface PersistenceParts {
  readonly engine: EngineCore;
  readonly places: Places;
  readonly log: DurableLog;
  readonly dumper: Dumper;
  readonly syncWaiters: SyncWaiters;
  /** How many keys the start found. */
  readonly loadedKeyCount: number;
}

function localCountArg(text: string): number {
  const count = integerArg(text);
  if (count !== 0 && count !== 1) throw err("value is out of range, value must between 0 and 1");
  return count;
}

function replicaCountArg(text: string): number {
  const outOfRange = err("value is out of range, must be positive");
  const count = integerArg(text, outOfRange);
  if (count < 0) throw outOfRange;
  return count;
}

export const persistenceCommands = (parts: PersistenceParts): GroupedSpec[] =>
  defineCommands("server", [
    {
      name: "bgrewriteaof",
      summary: "Compacts the store in the background: a snapshot takes the place of the log so far.",
      arity: 1,
      flags: ["admin", "noscript", "no_async_loading"],
      run(client) {
        const rewrite = parts.log.compaction;
        if (parts.places.store === undefined) throw err(NO_DIR);
        if (rewrite.isRunning) throw REWRITE_IN_PROGRESS;
        const isLater = parts.engine.snapshots.isBusy || client.isInExec;
        rewrite.begin();
        return new Status(`Background append only file rewriting ${isLater ? "scheduled" : "started"}`);
      },
    },
    {
      name: "bgsave",
      summary: "Writes the data to an RDB file in the background.",
      syntax: "[SCHEDULE]",
      arity: -1,
      flags: ["admin", "noscript", "no_async_loading"],
      run(client, args) {
        if (args.length > 1 || (args.length === 1 && args[0].toLowerCase() !== "schedule")) throw SYNTAX;
        const { save } = parts.dumper;
        if (parts.places.dump === undefined) throw err(whyNoDump(parts.places));
        const { isBusy } = parts.engine.snapshots;
        if (save.isRunning) throw SAVE_IN_PROGRESS;
        if (isBusy && args.length === 0 && !client.isInExec) throw MUST_SCHEDULE;
        save.begin();
        return new Status(`Background saving ${isBusy || client.isInExec ? "scheduled" : "started"}`);
      },
    },
    {
      name: "save",
      summary: "Writes the data to an RDB file, and replies once that is done. Other clients are served meanwhile.",
      arity: 1,
      flags: ["admin", "noscript", "no_async_loading", "no_multi"],
      run(client) {
        const { save } = parts.dumper;
        if (parts.places.dump === undefined) throw err(`Saving failed: ${whyNoDump(parts.places)}`);
        if (save.isRunning) throw SAVE_IN_PROGRESS;
        return replyWhenDone(parts.engine, client, save.run(), "Saving failed: ");
      },
    },
    {
      name: "lastsave",
      summary: "Gives the Unix time at which an RDB file was last written, or else that of the start.",
      arity: 1,
      flags: ["loading", "stale", "fast"],
      categories: ["admin", "dangerous"],
      isReversible: true,
      run: () => Math.floor(parts.dumper.lastSaveAtMs / 1000),
    },
  ]).concat(
    defineCommands("generic", [
      {
        name: "waitaof",
        summary: "Waits until the writes so far have been synced to disk, here and on a number of replicas.",
        syntax: "numlocal numreplicas timeout",
        arity: 4,
        flags: ["blocking"],
        categories: ["connection"],
        run: (client, [local, replicas, timeout]) =>
          parts.syncWaiters.add(client, {
            local: localCountArg(local),
            replicas: replicaCountArg(replicas),
            deadlineMs: deadlineArg(client, timeout),
          }),
      },
    ]),
  );
