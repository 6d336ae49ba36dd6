import type { JournalBatch } from "@onelane/engine/border";
import { closed, isDiskFull, messageOf } from "../../errors.js";
import { Alarm } from "../../runtime/alarm.js";
import type { Store } from "../../store.js";
import { SYNC_PATIENCE_MS, SYNC_PERIOD_MS, type SyncPolicy } from "../store-link.js";
import { type Append, LogQueue, type Mark } from "./queue.js";

const RETRY_MS = 250;

interface Flush {
  readonly position: number;
  resolve(): void;
  reject(error: unknown): void;
}

/** Appends the journal to a store's log: in groups, with syncs as the policy says, and with retries. */
export class Persister {
  /** While the owner has set this, batches stay queued, since the store needs a snapshot first. */
  isSuspended = false;

  private readonly queue: LogQueue;
  private writtenMark: Mark;
  private syncedMark: Mark;
  private syncWanted = 0;
  private flushes: Flush[] = [];

  /** The append that is under way, if the store is asynchronous. */
  private appending: Append | undefined;
  private isSyncLate = false;
  private isClosed = false;
  private appendFailure: string | undefined;
  private syncFailure: string | undefined;

  /** The times of the oldest batch that the running sync covers, and of the oldest that has been written since. */
  private syncingSinceMs: number | undefined;
  private unsyncedSinceMs: number | undefined;

  private readonly appendRetry = new Alarm(() => this.commit());
  private readonly syncRetry = new Alarm(() => this.syncIfDue());
  private readonly syncPeriod = new Alarm(() => this.requestSync(this.written));
  private readonly syncPatience = new Alarm(() => {
    this.isSyncLate = true;
  });

  /** `end` is where the store's log ends. `onChange` is called whenever `written`, `synced` or `failure` may have changed. */
  constructor(
    private readonly store: Store,
    end: number,
    public policy: SyncPolicy,
    private readonly onChange: () => void,
  ) {
    this.queue = new LogQueue(end);
    this.writtenMark = this.syncedMark = this.queue.end;
  }

  get accepted(): number {
    return this.queue.end.position;
  }

  get written(): number {
    return this.writtenMark.position;
  }

  get synced(): number {
    return this.syncedMark.position;
  }

  /** Replies that depend on the log up to here may be sent. */
  get acknowledged(): number {
    if (this.policy === "async") return this.accepted;
    return this.policy === "always" ? this.synced : this.written;
  }

  /** How much of the log is still in memory. An append that is under way keeps its records even if a snapshot covers them. */
  get heldBytes(): number {
    return this.accepted - Math.min(this.written, this.appending?.records[0].position ?? Infinity);
  }

  /** Whether an append or a sync is under way. */
  get isBusy(): boolean {
    return this.appending !== undefined || this.syncingSinceMs !== undefined;
  }

  get failure(): string | undefined {
    return this.appendFailure ?? this.syncFailure;
  }

  get syncedCommands(): number {
    return this.syncedMark.commands;
  }

  /** When the oldest batch that is not synced was accepted, or 0 if there is none. */
  get atRiskSinceMs(): number {
    if (this.accepted === this.synced) return 0;
    return this.syncingSinceMs ?? this.unsyncedSinceMs ?? this.queue.oldestTimeMs ?? 0;
  }

  /** Syncs what an earlier process may have left unsynced. On a full disk it starts out failing, so that reads can go on. */
  async start(): Promise<void> {
    try {
      await this.store.sync();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      this.syncFailure = error.message;
      this.syncRetry.set(RETRY_MS);
    }
  }

  setPolicy(policy: SyncPolicy): void {
    this.policy = policy;
    this.requestSync(); // Earlier writes may have been promised a sync by the old policy.
    this.commit();
  }

  /** Queues a batch for the next `commit`. */
  accept(batch: JournalBatch, timeMs: number): void {
    this.queue.add(batch, timeMs);
  }

  /** Writes what is queued: before it returns if the store is synchronous and well, otherwise as soon as it can. */
  commit(): void {
    while (this.mayAppend()) {
      const append = this.queue.peek();
      if (!append) return;
      try {
        const outcome = this.store.append(append.records);
        if (outcome) void this.awaitAppend(outcome, append);
        else this.appended(append);
      } catch (error) {
        this.appendFailed(error);
      }
    }
  }

  /** Has the log synced up to `position` as soon as that is written, whatever the policy. */
  requestSync(position = this.accepted): void {
    this.syncWanted = Math.max(this.syncWanted, position);
    this.syncIfDue();
  }

  /** Resolves once all that was accepted is synced. Rejects if the next attempt fails, though attempts go on. */
  flush(): Promise<void> {
    if (this.synced === this.accepted) return Promise.resolve();
    if (this.isClosed) return Promise.reject(closed(this.store.name));
    return new Promise((resolve, reject) => {
      this.flushes.push({ position: this.accepted, resolve, reject });
      this.appendRetry.clear();
      this.syncRetry.clear();
      this.commit();
      this.requestSync();
    });
  }

  /** Returns the point that a snapshot which begins now stands for. */
  beginSnapshot(): Mark {
    return this.queue.cut();
  }

  /** The batches before a stored snapshot need never be appended. */
  noteSnapshot(at: Mark): void {
    this.advance(at, at);
    if (this.isSuspended || this.written === this.accepted) this.appendFailure = undefined;
    this.onChange();
    this.commit();
  }

  /** A suspended log depends on the snapshot, so it fails when that does. */
  noteSnapshotFailure(error: unknown): void {
    if (this.isSuspended) this.appendFailed(error);
  }

  /** Gives up what is queued, and leaves the store open. */
  close(): void {
    this.isClosed = true;
    for (const alarm of [this.appendRetry, this.syncRetry, this.syncPeriod, this.syncPatience]) alarm.clear();
    this.rejectFlushes(closed(this.store.name));
  }

  private mayAppend(): boolean {
    if (this.isSyncLate && this.policy !== "no") return false;
    return !(this.appending || this.isSuspended || this.isClosed || this.appendRetry.isSet);
  }

  private async awaitAppend(outcome: Promise<void>, append: Append): Promise<void> {
    this.appending = append;
    await outcome.then(
      () => this.appended(append),
      (error) => this.appendFailed(error),
    );
    this.appending = undefined;
    this.commit();
  }

  private appended({ records, end }: Append): void {
    this.appendFailure = undefined;
    if (end.position > this.written) this.unsyncedSinceMs ??= records[0].timeMs;
    this.advance(end);
    this.onChange();
    this.syncIfDue();
  }

  private advance(written: Mark, synced = this.syncedMark): void {
    this.queue.dropBefore(written.position);
    if (written.position > this.written) this.writtenMark = written;
    if (synced.position <= this.synced) return;
    this.syncedMark = synced;
    for (const flush of this.flushes) if (flush.position <= synced.position) flush.resolve();
    this.flushes = this.flushes.filter((flush) => flush.position > synced.position);
  }

  private appendFailed(error: unknown): void {
    this.appendFailure = messageOf(error);
    this.retryLater(this.appendRetry, error);
  }

  private retryLater(retry: Alarm, error: unknown): void {
    if (!this.isClosed) retry.set(RETRY_MS);
    this.rejectFlushes(error);
    this.onChange();
  }

  private rejectFlushes(error: unknown): void {
    for (const flush of this.flushes.splice(0)) flush.reject(error);
  }

  private syncIfDue(): void {
    if (this.isClosed || (this.written === this.synced && this.syncFailure === undefined)) return;
    const isDue = this.policy === "always" || this.syncWanted > this.synced || this.syncFailure !== undefined;
    if (isDue && this.syncingSinceMs === undefined && !this.syncRetry.isSet) void this.sync();
    else if (this.policy !== "no" && this.unsyncedSinceMs !== undefined) this.syncPeriod.set(SYNC_PERIOD_MS);
  }

  private async sync(): Promise<void> {
    const target = this.writtenMark;
    this.syncingSinceMs = this.unsyncedSinceMs ?? Date.now();
    this.unsyncedSinceMs = undefined;
    this.syncPeriod.clear();
    if (this.policy !== "always") this.syncPatience.set(SYNC_PATIENCE_MS);
    try {
      await this.store.sync({ mayBlock: this.policy === "always" });
      this.syncFailure = undefined;
      this.advance(target, target);
    } catch (error) {
      this.syncFailure = messageOf(error);
      this.unsyncedSinceMs = this.syncingSinceMs;
      this.retryLater(this.syncRetry, error);
    }
    this.syncingSinceMs = undefined;
    this.syncPatience.clear();
    this.isSyncLate = false;
    this.onChange();
    this.commit();
    this.syncIfDue();
  }
}
