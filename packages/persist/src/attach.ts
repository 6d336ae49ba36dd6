import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "./errors.js";
import { type CompactionRule, isCompactionDue } from "./log/compaction-rule.js";
import { type DurabilityStatus, Persister, type SyncPolicy } from "./log/persister.js";
import type { JournalBatch } from "./log/queue.js";
import { type RecoveryProgress, type RecoveryTarget, recover } from "./recovery/recover.js";
import type { Store } from "./store.js";
import { ownStore, type StoreSpec } from "./stores/open.js";

const DEFAULT_RULE: CompactionRule = { minBytes: 64 * 1024 * 1024, percentage: 100 };
const COMPACTION_RETRY_MS = 10_000;
const ASYNC_BACKLOG_BYTES = 256 * 1024;

/** What `attach` needs of an engine. */
export interface PersistentEngine extends RecoveryTarget {
  /** Throws if the engine holds writes that the store would lack. It takes no command until the result is called. */
  beginLoading(): () => void;
  /** Returns a function that removes the listener. */
  onJournal(listener: (batch: JournalBatch) => void): () => void;
  /** Walks the data as it is after the last batch that the listener got. */
  startSnapshot(): { next(): Uint8Array | undefined; cancel(): void };
}

export interface AttachOptions {
  /** "everysec" by default. There is no "always", as a synchronous command cannot wait: await `flush` instead. */
  readonly appendfsync?: Exclude<SyncPolicy, "always">;
  /** By default, once the store has reached 64 MiB and the log is as large as the snapshot. */
  readonly compaction?: Partial<CompactionRule>;
  readonly onProgress?: (progress: RecoveryProgress) => void;
  /** Told when the store starts failing or an automatic compaction fails. By default, a process warning. */
  readonly onError?: (error: Error) => void;
}

export interface Persistence extends AsyncDisposable {
  /** Resolves once every write so far would survive a power failure. */
  flush(): Promise<void>;
  /** Replaces the log by a snapshot of the data as it is now. */
  compact(): Promise<void>;
  status(): DurabilityStatus;
  /** Flushes, and closes the store. The engine carries on in memory. */
  close(): Promise<void>;
}

/** Loads a store into a new engine, and from then on keeps the engine's writes there. */
export async function attach(
  engine: PersistentEngine,
  store: Store | StoreSpec,
  options: AttachOptions = {},
): Promise<Persistence> {
  const { appendfsync = "everysec", compaction, onProgress, onError, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) throw new TypeError(`Unknown option '${unknown}'`);
  if (!["everysec", "no", "async"].includes(appendfsync)) {
    throw new TypeError('appendfsync must be "everysec", "no" or "async". To wait for the disk, await flush()');
  }
  const endLoading = engine.beginLoading();
  let opened: Store | undefined;
  try {
    opened = await ownStore(store);
    await recover(opened, engine, onProgress);
    let attachment: Attachment | undefined;
    const persister = await Persister.start(opened, { appendfsync, onChange: () => attachment?.reportFailure() });
    attachment = new Attachment(engine, persister, { appendfsync, compaction, onError });
    return attachment;
  } catch (error) {
    await opened?.close();
    throw error;
  } finally {
    endLoading();
  }
}

class Attachment implements Persistence {
  readonly #engine: PersistentEngine;
  readonly #persister: Persister;
  readonly #rule: CompactionRule;
  readonly #onError: (error: Error) => void;
  readonly #detach: () => void;
  #isCommitScheduled = false;
  #wasFailing = false;
  #compactions = 0;
  #lastCompaction: Promise<unknown> = Promise.resolve();
  #noCompactionBeforeMs = 0;
  #closing: Promise<void> | undefined;

  constructor(engine: PersistentEngine, persister: Persister, options: AttachOptions) {
    this.#engine = engine;
    this.#persister = persister;
    const { minBytes = DEFAULT_RULE.minBytes, percentage = DEFAULT_RULE.percentage } = options.compaction ?? {};
    this.#rule = { minBytes, percentage };
    this.#onError = options.onError ?? ((error) => process.emitWarning(error));
    this.#detach = engine.onJournal((batch) => {
      persister.accept(batch);
      if (options.appendfsync === "async" && persister.backlogBytes < ASYNC_BACKLOG_BYTES) this.#commitSoon();
      else persister.commit();
      this.#compactIfDue();
    });
  }

  flush(): Promise<void> {
    return this.#persister.flush();
  }

  compact(): Promise<void> {
    this.#compactions++;
    const done = this.#lastCompaction.then(() => this.#compactNow()).finally(() => this.#compactions--);
    this.#lastCompaction = done.catch(() => {});
    return done;
  }

  status(): DurabilityStatus {
    return this.#persister.status();
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  reportFailure(): void {
    const { failure } = this.#persister;
    if (failure !== undefined && !this.#wasFailing) {
      queueMicrotask(() => this.#onError(new Error(`Writes are not being stored: ${failure}`)));
    }
    this.#wasFailing = failure !== undefined;
  }

  /** Compactions finish first, or a program that never runs for long would never shorten its log. */
  async #close(): Promise<void> {
    await this.#lastCompaction;
    this.#detach();
    await this.#persister.close();
  }

  #commitSoon(): void {
    if (this.#isCommitScheduled) return;
    this.#isCommitScheduled = true;
    setImmediate(() => {
      this.#isCommitScheduled = false;
      this.#persister.commit();
    });
  }

  #compactIfDue(): void {
    const { snapshot, accepted } = this.#persister;
    if (this.#compactions > 0 || this.#closing || !isCompactionDue(this.#rule, snapshot, accepted)) return;
    if (Date.now() < this.#noCompactionBeforeMs) return;
    this.compact().catch((error) => {
      this.#noCompactionBeforeMs = Date.now() + COMPACTION_RETRY_MS;
      this.#onError(new Error(`Compaction failed: ${messageOf(error)}`));
    });
  }

  async #compactNow(): Promise<void> {
    const walk = this.#engine.startSnapshot();
    try {
      await this.#persister.compact(() => nextTurn().then(() => walk.next()));
    } catch (error) {
      walk.cancel();
      throw error;
    }
  }
}
