import { CORE, checkOptions, codedError, type EngineCore, invalidOption } from "@onelane/engine/border";
import { isStoreError, messageOf, StoreError } from "./errors.js";
import { DurableLog, type OpenStore } from "./log/engine-side/durable-log.js";
import type { LogSession } from "./log/engine-side/log-session.js";
import type { DurabilityStatus } from "./log/gauges.js";
import { linkLocally } from "./log/local-link.js";
import type { RecoveryProgress } from "./recovery/recover.js";
import type { Store } from "./store.js";
import { ownStore, type StoreSpec } from "./stores/open.js";

/** An `Engine` of the same release. */
export interface PersistentEngine {
  session(): unknown;
}

export interface AttachOptions {
  /** "everysec" by default. There is no "always", as a synchronous command cannot wait: await `flush` instead. */
  readonly appendfsync?: "everysec" | "no" | "async";
  /** By default, once the store has reached 64 MiB and the log is as large as the snapshot. A percentage of 0 means never. */
  readonly compaction?: { readonly minBytes?: number; readonly percentage?: number };
  /** How far back a SQLite store can be restored, and in how much disk space: an hour and 256 MiB. 0 keeps no history. */
  readonly history?: { readonly seconds?: number; readonly bytes?: number };
  /** Writes must wait while more than this is on its way to the store. 16 MiB by default. */
  readonly backlogBytes?: number;
  readonly onProgress?: (progress: RecoveryProgress) => void;
  /** Told when the store starts failing or a compaction fails. By default, a process warning. */
  readonly onError?: (error: Error) => void;
}

export interface Persistence extends AsyncDisposable {
  /** Resolves once every write so far would survive a power failure. */
  flush(): Promise<void>;
  /** Replaces the log by a snapshot of the data as it is now. */
  compact(): Promise<void>;
  status(): DurabilityStatus;
  /** Flushes, and closes the store, which closing the engine does not. The engine carries on in memory. */
  close(): Promise<void>;
}

function checkAttachOptions(options: AttachOptions): void {
  if ((options?.appendfsync as string) === "always") {
    throw invalidOption(
      'appendfsync cannot be "always", as a command cannot wait. To wait for the disk, await flush()',
    );
  }
  checkOptions(options, {
    appendfsync: ["everysec", "no", "async"],
    compaction: "object",
    history: "object",
    backlogBytes: "number",
    onProgress: "function",
    onError: "function",
  });
  const { compaction = {}, history = {}, backlogBytes } = options;
  checkOptions(compaction, { minBytes: "number", percentage: "number" });
  checkOptions(history, { seconds: "number", bytes: "number" });
  for (const [name, value = 0] of Object.entries({ ...compaction, ...history, backlogBytes })) {
    if (!(value >= 0)) throw invalidOption(`The option '${name}' must be 0 or more`);
  }
}

/** The log follows the same settings as a server's does. */
function applyOptions(
  { settings }: EngineCore,
  { appendfsync, compaction, history, backlogBytes }: AttachOptions,
): void {
  const { values } = settings;
  settings.set("appendfsync", appendfsync ?? "everysec");
  settings.set("auto-aof-rewrite-min-size", compaction?.minBytes ?? values["auto-aof-rewrite-min-size"]);
  settings.set("auto-aof-rewrite-percentage", compaction?.percentage ?? values["auto-aof-rewrite-percentage"]);
  settings.set("store-history-seconds", history?.seconds ?? values["store-history-seconds"]);
  settings.set("store-history-size", history?.bytes ?? values["store-history-size"]);
  settings.set("store-backlog-limit", backlogBytes ?? values["store-backlog-limit"]);
}

/** Loads a store into a new engine, and from then on keeps the engine's writes there. */
export async function attach(
  engine: PersistentEngine,
  store: Store | StoreSpec,
  options: AttachOptions = {},
): Promise<Persistence> {
  checkAttachOptions(options);
  const core = (engine as { [CORE]?: EngineCore } | undefined)?.[CORE];
  if (core === undefined) throw invalidOption("attach takes an Engine of the same release");
  const before = { state: core.life.state, failure: core.life.failure };
  core.beginLoading();
  applyOptions(core, options);

  const { appendfsync, onProgress, onError = (error) => process.emitWarning(error) } = options;
  const log: DurableLog = new DurableLog(core, {
    connect: (events) =>
      linkLocally(events, {
        openStore: () => ownStore(store),
        isLazy: appendfsync === "async",
        onProgress: log.poll,
      }),
    // Later, since the listener might throw or call the engine in the middle of a command.
    report: (level, text) =>
      level === "warning" && void Promise.resolve(new StoreError("unavailable", text)).then(onError),
  });
  let opened: OpenStore | undefined;
  try {
    opened = (await log.open(false)) as OpenStore;
    await log.recover(opened, true, onProgress);
  } catch (error) {
    await opened?.link.close();
    // With data that could not be loaded, an empty engine would give wrong answers. A store that is only out of reach
    // leaves the engine as it was.
    if (core.life.state === "closed") throw codedError("closed", "The engine is closed");
    const isUnreadable = isStoreError(error) && ["damaged", "newer-format"].includes(error.code);
    if (opened !== undefined || isUnreadable) core.break(error);
    else if (before.state === "broken") core.break(before.failure);
    else core.serve();
    throw error;
  }
  core.serve();
  return persistenceOf(log, log.session as LogSession);
}

function persistenceOf(log: DurableLog, session: LogSession): Persistence {
  let closing: Promise<void> | undefined;
  const withCode = (error: unknown) => {
    throw isStoreError(error) ? error : codedError("unavailable", messageOf(error), Error, error);
  };
  const whileOpen = (task: () => Promise<void>) => () =>
    closing ? Promise.reject(codedError("closed", `The store ${session.storeName} is closed`)) : task().catch(withCode);
  const close = () => {
    // Compactions finish first, or a program that never runs for long would never shorten its log.
    closing ??= log.compaction
      .settled()
      .then(() => log.flush().finally(() => log.stop()))
      .catch(withCode);
    return closing;
  };
  return {
    flush: whileOpen(() => log.flush()),
    compact: whileOpen(() => log.compaction.run()),
    status: () => session.status(),
    close,
    [Symbol.asyncDispose]: close,
  };
}
