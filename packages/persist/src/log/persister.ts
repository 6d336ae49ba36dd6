import { isDiskFull, messageOf } from "../errors.js";
import { type NextChunk, type Pack, packChunk, writeDraft } from "../format/snapshot.js";
import { Alarm } from "../runtime/alarm.js";
import type { SnapshotInfo, Store, StoreContents } from "../store.js";
import { type Append, type JournalBatch, LogQueue, type Mark } from "./queue.js";
import { checkSnapshotFits } from "./rehearsal.js";

export type SyncPolicy = "always" | "everysec" | "no" | "async";

export const SYNC_PERIOD_MS = 1000;
/** Once a periodic sync has taken this long, appends wait for it, or a power failure could cost any amount. */
export const SYNC_PATIENCE_MS = 2000;
const RETRY_MS = 250;

export interface PersisterOptions {
  appendfsync: SyncPolicy;
  pack?: Pack;
  /** Called whenever `written`, `synced` or `failure` may have changed. */
  onChange?: () => void;
}

export interface DurabilityStatus {
  /** Log positions: handed over by the engine, safe from a process crash, and safe from a power failure. */
  readonly accepted: number;
  readonly written: number;
  readonly synced: number;
  /** What a power failure would lose now. */
  readonly atRisk: { readonly commands: number; readonly bytes: number; readonly ms: number };
  readonly snapshot: SnapshotInfo;
  /** Why the store cannot be written, while it cannot. */
  readonly failure: string | undefined;
}

interface Flush {
  readonly position: number;
  resolve(): void;
  reject(error: unknown): void;
}

/** Moves the journal into a store: group commit, the sync policy, retries, and snapshots beside the log. */
export class Persister {
  readonly #store: Store;
  readonly #pack: Pack;
  readonly #onChange: (() => void) | undefined;
  readonly #queue: LogQueue;
  #policy: SyncPolicy;
  #snapshot: SnapshotInfo;
  #written: Mark;
  #synced: Mark;
  #syncWanted = 0;
  #flushes: Flush[] = [];

  /** Where the append that is under way starts. */
  #appendingFrom = Infinity;
  #isSyncLate = false;
  #isSuspended = false;
  #isClosed = false;
  #compaction: Promise<void> | undefined;
  #appendFailure: string | undefined;
  #syncFailure: string | undefined;

  /** When the oldest batch was accepted that the running sync covers, and the oldest written since it began. */
  #syncingSinceMs: number | undefined;
  #unsyncedSinceMs: number | undefined;

  readonly #appendRetry = new Alarm(() => this.commit());
  readonly #syncRetry = new Alarm(() => this.#syncIfDue());
  readonly #syncPeriod = new Alarm(() => this.requestSync(this.written));
  readonly #syncPatience = new Alarm(() => {
    this.#isSyncLate = true;
  });

  /** Takes over the store, which `close` closes. On a full disk it starts as a failing one, so that reads can go on. */
  static async start(store: Store, options: PersisterOptions): Promise<Persister> {
    const persister = new Persister(store, await store.describe(), options);
    try {
      await store.sync(); // An earlier process may have left writes that never reached the disk.
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      persister.#syncFailure = error.message;
      persister.#syncRetry.set(RETRY_MS);
    }
    return persister;
  }

  private constructor(store: Store, { snapshot, end }: StoreContents, options: PersisterOptions) {
    this.#store = store;
    this.#pack = options.pack ?? packChunk;
    this.#onChange = options.onChange;
    this.#policy = options.appendfsync;
    this.#snapshot = snapshot;
    this.#queue = new LogQueue(end);
    this.#written = this.#synced = this.#queue.end;
  }

  get policy(): SyncPolicy {
    return this.#policy;
  }

  get accepted(): number {
    return this.#queue.end.position;
  }

  get written(): number {
    return this.#written.position;
  }

  get synced(): number {
    return this.#synced.position;
  }

  /** Replies that depend on the log up to here may be sent. */
  get acknowledged(): number {
    if (this.#policy === "async") return this.accepted;
    return this.#policy === "always" ? this.synced : this.written;
  }

  /** Held in memory for the store. The caller bounds it by slowing writers down. */
  get backlogBytes(): number {
    return this.accepted - this.written;
  }

  /** Like `backlogBytes`, but an append that is under way still has its records after a compaction has overtaken it. */
  get heldBytes(): number {
    return this.accepted - Math.min(this.written, this.#appendingFrom);
  }

  /** Whether an append, a sync or a compaction is under way. */
  get isBusy(): boolean {
    return this.#isAppending || this.#syncingSinceMs !== undefined || this.#compaction !== undefined;
  }

  get failure(): string | undefined {
    return this.#appendFailure ?? this.#syncFailure;
  }

  get snapshot(): SnapshotInfo {
    return this.#snapshot;
  }

  status(): DurabilityStatus {
    const { accepted, written, synced, snapshot, failure } = this;
    const sinceMs = this.#syncingSinceMs ?? this.#unsyncedSinceMs ?? this.#queue.oldestTimeMs;
    const atRisk = {
      commands: this.#queue.end.commands - this.#synced.commands,
      bytes: accepted - synced,
      ms: sinceMs === undefined || accepted === synced ? 0 : Math.max(0, Date.now() - sinceMs),
    };
    return { accepted, written, synced, atRisk, snapshot, failure };
  }

  setPolicy(policy: SyncPolicy): void {
    this.#policy = policy;
    this.requestSync(); // What came before keeps the promise that it was accepted under.
    this.commit();
  }

  /** Queues a batch for the next `commit`. */
  accept(batch: JournalBatch, timeMs = Date.now()): void {
    this.#queue.add(batch, timeMs);
  }

  /** Writes what is queued: before it returns if the store is synchronous and well, otherwise as soon as it can. */
  commit(): void {
    while (this.#mayAppend()) {
      const append = this.#queue.peek();
      if (!append) return;
      try {
        const outcome = this.#store.append(append.records);
        if (outcome) void this.#awaitAppend(outcome, append);
        else this.#appended(append);
      } catch (error) {
        this.#appendFailed(error);
      }
    }
  }

  /** Has the log synced up to `position` as soon as that is written, whatever the policy. */
  requestSync(position = this.accepted): void {
    this.#syncWanted = Math.max(this.#syncWanted, position);
    this.#syncIfDue();
  }

  /** Resolves once all that was accepted is synced. Rejects if the next attempt fails, though attempts go on. */
  flush(): Promise<void> {
    if (this.synced === this.accepted) return Promise.resolve();
    if (this.#isClosed) return Promise.reject(new Error(`The store ${this.#store.name} is closed`));
    return new Promise((resolve, reject) => {
      this.#flushes.push({ position: this.accepted, resolve, reject });
      this.#appendRetry.clear();
      this.#syncRetry.clear();
      this.commit();
      this.requestSync();
    });
  }

  /** Keeps batches queued until `resume`. */
  suspend(): void {
    this.#isSuspended = true;
  }

  resume(): void {
    this.#isSuspended = false;
    this.commit();
  }

  /**
   * Replaces the log so far by a snapshot, which must show the data as of the last accepted batch.
   * `prepare` runs before the store is touched.
   */
  compact(next: NextChunk, prepare?: () => Promise<void>): Promise<void> {
    return this.#runSnapshot(next, (next) => this.#compact(this.#queue.cut(), next, prepare));
  }

  /** Fails as a compaction would if this snapshot has no room in the store, but writes none of it. */
  rehearse(next: NextChunk): Promise<void> {
    return this.#runSnapshot(next, (next) => checkSnapshotFits(this.#store, next, this.#pack));
  }

  /** Closes the store without writing what is queued. */
  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    for (const alarm of [this.#appendRetry, this.#syncRetry, this.#syncPeriod, this.#syncPatience]) alarm.clear();
    this.#rejectFlushes(new Error(`The store ${this.#store.name} is closed`));
    await this.#compaction?.catch(() => {}); // Its own caller hears why it ended.
    await this.#store.close();
  }

  get #isAppending(): boolean {
    return this.#appendingFrom !== Infinity;
  }

  #mayAppend(): boolean {
    if (this.#isSyncLate && this.#policy !== "no") return false;
    return !(this.#isAppending || this.#isSuspended || this.#isClosed || this.#appendRetry.isSet);
  }

  async #awaitAppend(outcome: Promise<void>, append: Append): Promise<void> {
    this.#appendingFrom = append.records[0].position;
    await outcome.then(
      () => this.#appended(append),
      (error) => this.#appendFailed(error),
    );
    this.#appendingFrom = Infinity;
    this.commit();
  }

  #appended({ records, end }: Append): void {
    this.#appendFailure = undefined;
    if (end.position > this.written) this.#unsyncedSinceMs ??= records[0].timeMs;
    this.#advance(end);
    this.#onChange?.();
    this.#syncIfDue();
  }

  #advance(written: Mark, synced = this.#synced): void {
    this.#queue.dropBefore(written.position);
    if (written.position > this.written) this.#written = written;
    if (synced.position <= this.synced) return;
    this.#synced = synced;
    for (const flush of this.#flushes) if (flush.position <= synced.position) flush.resolve();
    this.#flushes = this.#flushes.filter((flush) => flush.position > synced.position);
  }

  #appendFailed(error: unknown): void {
    this.#appendFailure = messageOf(error);
    this.#retryLater(this.#appendRetry, error);
  }

  #retryLater(retry: Alarm, error: unknown): void {
    if (!this.#isClosed) retry.set(RETRY_MS);
    this.#rejectFlushes(error);
    this.#onChange?.();
  }

  #rejectFlushes(error: unknown): void {
    for (const flush of this.#flushes.splice(0)) flush.reject(error);
  }

  #syncIfDue(): void {
    if (this.#isClosed || (this.written === this.synced && this.#syncFailure === undefined)) return;
    const isDue = this.#policy === "always" || this.#syncWanted > this.synced || this.#syncFailure !== undefined;
    if (isDue && this.#syncingSinceMs === undefined && !this.#syncRetry.isSet) void this.#sync();
    else if (this.#policy !== "no" && this.#unsyncedSinceMs !== undefined) this.#syncPeriod.set(SYNC_PERIOD_MS);
  }

  async #sync(): Promise<void> {
    const target = this.#written;
    this.#syncingSinceMs = this.#unsyncedSinceMs ?? Date.now();
    this.#unsyncedSinceMs = undefined;
    this.#syncPeriod.clear();
    if (this.#policy !== "always") this.#syncPatience.set(SYNC_PATIENCE_MS);
    try {
      await this.#store.sync({ mayBlock: this.#policy === "always" });
      this.#syncFailure = undefined;
      this.#advance(target, target);
    } catch (error) {
      this.#syncFailure = messageOf(error);
      this.#unsyncedSinceMs = this.#syncingSinceMs;
      this.#retryLater(this.#syncRetry, error);
    }
    this.#syncingSinceMs = undefined;
    this.#syncPatience.clear();
    this.#isSyncLate = false;
    this.#onChange?.();
    this.commit();
    this.#syncIfDue();
  }

  #runSnapshot(next: NextChunk, job: (next: NextChunk) => Promise<void>): Promise<void> {
    if (this.#compaction) return Promise.reject(new Error("A compaction is under way"));
    const nextUnlessClosed: NextChunk = () => {
      if (this.#isClosed) throw new Error(`The store ${this.#store.name} is closed`);
      return next();
    };
    this.#compaction = job(nextUnlessClosed)
      .catch(async (error) => {
        if (this.#isSuspended) this.#appendFailed(error);
        await this.#discardDraft();
        throw error;
      })
      .finally(() => {
        this.#compaction = undefined;
      });
    return this.#compaction;
  }

  async #compact(at: Mark, next: NextChunk, prepare?: () => Promise<void>): Promise<void> {
    if (prepare) await prepare();
    const info = await writeDraft(this.#store, at.position, next, this.#pack);
    await this.#store.commitDraft(info);
    this.#snapshot = info;
    this.#advance(at, at);
    if (this.#isSuspended || this.backlogBytes === 0) this.#appendFailure = undefined;
    this.#onChange?.();
    this.commit();
  }

  async #discardDraft(): Promise<void> {
    try {
      await this.#store.clearDraft();
    } catch {
      // It only takes up room, and the next compaction starts by clearing it.
    }
  }
}
