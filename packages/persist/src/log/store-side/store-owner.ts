import type { JournalBatch } from "@onelane/engine/border";
import { type AofStore, asAofStore } from "../../aof/store.js";
import type { AofPlace } from "../../aof/writer.js";
import { Cancelled, closed, isStoreError, lost } from "../../errors.js";
import { descend, encodeLineage, type Lineage } from "../../format/lineage.js";
import { type NextChunk, type Pack, writeDraft } from "../../format/snapshot.js";
import type { HistoryKeeper } from "../../history/keeper.js";
import type { HistoryLimits } from "../../history/retention.js";
import { readFacts, readLineage, readStore, type StoreFacts, type StorePiece } from "../../recovery/read.js";
import { Alarm, repeat } from "../../runtime/alarm.js";
import type { SnapshotInfo, Store } from "../../store.js";
import { Gauge, type Gauges } from "../gauges.js";
import { type StoreCalls, type StoreMark, type StoreNews, SYNC_PERIOD_MS, type SyncPolicy } from "../store-link.js";
import { keeperFor } from "./history.js";
import { Persister } from "./persister.js";
import { checkSnapshotFits } from "./rehearsal.js";

/** The store's files and its room are looked at this often, and its room also after this much of the log. */
const INSPECTION_MS = 1000;
const INSPECTION_BYTES = 256 * 1024;

/** What an owner needs of the thread that it is on. */
export interface OwnerThread {
  openStore(readOnly: boolean): Promise<Store>;
  readonly pack: Pack;
  fetchChunks(): Promise<Uint8Array[] | null>;
  tell(news: StoreNews): void;
  /** Replies up to `released` may be sent. Later ones up to `abandoned` wait on a commit that has failed. */
  progressed(released: number, abandoned: number): void;
  /** Is told when buffers of about this size have become garbage. */
  noteDropped?(bytes: number): void;
}

/** Has the store open: reads it, writes its snapshots, looks after its files, and reports how far its log has come. */
export class StoreOwner implements StoreCalls {
  // Calls come in order, so each of these is set before it is used.
  private store!: Store;
  private facts!: StoreFacts;
  private pieces!: AsyncGenerator<StorePiece>;
  private persister!: Persister;
  private history!: HistoryKeeper;

  /** This is `store` again if that has an AOF, as SQLite's does. */
  private aofStore: AofStore | undefined;
  private lineage: Lineage | undefined;
  private phase: "opening" | "following" | "closed" = "opening";
  /** The compaction or rehearsal that is under way. */
  private snapshotting: Promise<unknown> | undefined;
  /** The failure and the AOF that the log was last told of, so that it is told only of changes. */
  private failure: string | undefined;
  private aof: AofPlace | undefined;
  /**
   * Whether the store's file has been removed or replaced. It is "lost" until a compaction has tried to store the data
   * anew, and then "unmended" until one has succeeded. The log is told when a loss begins.
   */
  private files: "sound" | "lost" | "unmended" = "sound";
  private roomMeasuredAt = 0;
  private stopInspecting: (() => void) | undefined;
  private readonly commitPeriod = new Alarm(() => this.commit());

  constructor(
    private readonly thread: OwnerThread,
    private readonly gauges: Gauges,
  ) {}

  /** Whether someone may be waiting for the outcome of an append, a sync or a compaction. */
  get isBusy(): boolean {
    return this.persister.isBusy || this.snapshotting !== undefined;
  }

  /** How many of the latest bytes of the log may still be read, so that their memory must not be used again. */
  get heldBytes(): number {
    return this.phase === "following" ? this.persister.heldBytes : Infinity;
  }

  async open(readOnly: boolean): Promise<StoreFacts | undefined> {
    try {
      this.store = await this.thread.openStore(readOnly);
    } catch (error) {
      if (readOnly && isStoreError(error) && error.code === "not-found") return undefined;
      throw error;
    }
    this.aofStore = asAofStore(this.store);
    this.history = keeperFor(this.store, this.gauges, this.thread);
    this.pieces = readStore(this.store);
    this.facts = await readFacts(this.store);
    this.lineage = this.facts.lineage;
    return this.facts;
  }

  async read(): Promise<StorePiece | undefined> {
    return (await this.pieces.next()).value;
  }

  prepareToWrite(policy: SyncPolicy): Promise<void> {
    this.persister = new Persister(this.store, this.facts.end, policy, () => this.report());
    return this.persister.start();
  }

  follow(): void {
    this.phase = "following";
    this.stopInspecting = repeat(INSPECTION_MS, () => this.inspect());
    this.measureRoom();
    this.report();
  }

  setPolicy(policy: SyncPolicy): void {
    this.persister.setPolicy(policy);
    this.report();
  }

  limitHistory(limits: HistoryLimits): Promise<void> {
    return this.history.setLimits(limits);
  }

  noteReplacement(timeMs: number): void {
    const { persister } = this;
    this.commit();
    if (!persister.isSuspended && persister.written === persister.accepted) this.history.wholeUntilMs = timeMs - 1;
  }

  suspend(): void {
    this.persister.isSuspended = true;
  }

  resume(): void {
    // If the file has been lost since, the log is about to hear of that, and resumes again after its next snapshot.
    this.persister.isSuspended = this.files !== "sound";
    this.persister.commit();
  }

  async rehearse(): Promise<void> {
    // A lost file takes up its room until it is closed, so a rehearsal would find too little.
    if (this.files === "sound") await this.runSnapshot((next) => checkSnapshotFits(this.store, next, this.thread.pack));
  }

  async compact(replacements: number, supersedes: readonly string[] | null): Promise<SnapshotInfo> {
    const lostStore = this.files === "sound" ? undefined : this.aofStore;
    try {
      const snapshot = await this.runSnapshot(async (nextOfData) => {
        const at = this.persister.beginSnapshot();
        if (lostStore) await lostStore.startOver();
        let lineage: Lineage | undefined;
        const next: NextChunk = async () => {
          if (lineage !== undefined) return nextOfData();
          lineage = descend((await this.mark()).lineage, replacements, supersedes);
          return encodeLineage(lineage);
        };
        const info = await writeDraft(this.store, at.position, next, this.thread.pack);
        this.commit(); // History needs all of the log that the snapshot replaces.
        if (!lostStore) await this.history.keep(info, replacements > 0);
        await this.store.commitDraft(info);
        this.lineage = lineage;
        this.persister.noteSnapshot(at);
        return info;
      });
      if (lostStore) this.files = "sound";
      return snapshot;
    } catch (error) {
      if (lostStore) this.files = "unmended";
      throw error;
    } finally {
      await this.history.tend();
      this.measureRoom();
      this.report();
    }
  }

  requestSync(): void {
    this.checkFiles();
    this.commit();
    this.persister.requestSync();
  }

  async flush(): Promise<void> {
    this.checkFiles();
    if (this.files !== "sound") throw lost(this.store.name);
    await Promise.all([this.persister.flush(), this.renewAof()]);
  }

  async mark(): Promise<StoreMark> {
    const end = this.persister.written;
    // A store that was empty takes its ID from its first record. If that cannot be read, a snapshot may choose any ID.
    this.lineage ??= await readLineage(this.store, { ...this.facts, end }).catch(() => undefined);
    return { lineage: this.lineage, end };
  }

  async close(): Promise<void> {
    if (this.phase === "closed") return;
    if (this.phase === "following") this.thread.progressed(this.persister.acknowledged, this.persister.accepted);
    this.phase = "closed";
    this.stopInspecting?.();
    this.commitPeriod.clear();
    // There is no persister, or even no store, if the opening did not get that far.
    this.persister?.close();
    this.history?.close();
    await this.snapshotting?.catch(() => {}); // Its own caller hears why it ended.
    await this.store?.close();
  }

  /** Queues a batch for the next `commit`, which comes by itself within a second, unless the policy is "no". */
  accept(batch: JournalBatch, timeMs: number, isUrgent: boolean): void {
    const { persister } = this;
    if (persister.accepted === persister.synced) this.gauges.set(Gauge.AtRiskSinceMs, timeMs);
    persister.accept(batch, timeMs);
    if (!isUrgent && persister.policy !== "no") this.commitPeriod.set(SYNC_PERIOD_MS);
  }

  commit(): void {
    const { persister } = this;
    const { written } = persister;
    this.commitPeriod.clear();
    persister.commit();
    // A store with an AOF syncs each commit anyway, so asking for a sync costs nothing and moves `synced` at once.
    if (this.aofStore !== undefined) persister.requestSync();
    if (persister.written === written) this.report();
  }

  /** Gives a job the chunks of the snapshot that the engine has just begun, and removes its draft if it fails. */
  private async runSnapshot<T>(job: (next: NextChunk) => Promise<T>): Promise<T> {
    if (this.snapshotting) throw new Error("A compaction is under way");
    let chunks: Uint8Array[] | null = [];
    const running = job(async () => {
      if (this.phase === "closed") throw closed(this.store.name);
      if (chunks?.length === 0) chunks = await this.thread.fetchChunks();
      if (chunks === null) throw new Cancelled();
      return chunks.shift();
    }).catch(async (error) => {
      this.persister.noteSnapshotFailure(error);
      try {
        await this.store.clearDraft();
      } catch {
        // The draft only takes up room, and the next compaction starts by clearing it.
      }
      throw error;
    });
    this.snapshotting = running;
    return running.finally(() => {
      this.snapshotting = undefined;
    });
  }

  private inspect(): void {
    this.checkFiles();
    void this.history.tend();
    this.measureRoom();
    void this.renewAof();
  }

  /** Without the AOF that it names, a store would pass for damaged at the next start. */
  private async renewAof(): Promise<void> {
    const store = this.aofStore;
    if (this.files !== "sound" || store === undefined || store.aof !== undefined) return;
    await store.sync().then(
      () => this.report(),
      () => {}, // The next write fails for the same reason, and the next inspection tries again.
    );
  }

  /** Writes to a file that has been removed go on succeeding, so only looking shows that nobody will find them. */
  private checkFiles(): void {
    if (this.files !== "sound" || this.phase !== "following") return;
    try {
      if (this.aofStore?.checkFiles()) {
        this.files = "lost";
        this.suspend();
        this.thread.tell({ kind: "lost" });
      }
    } catch {
      // The next write meets the same fault, and has it reported.
    }
    this.tellOfAof();
  }

  private tellOfAof(): void {
    const place = this.aofStore?.aof;
    if (place === this.aof) return;
    this.aof = place;
    this.thread.tell({ kind: "aof", place });
  }

  private measureRoom(): void {
    this.roomMeasuredAt = this.persister.written;
    let roomBytes = 0;
    try {
      roomBytes = this.store.roomBytes?.() ?? Infinity;
    } catch {
      // A store that cannot even tell has no room to count on.
    }
    this.gauges.set(Gauge.RoomBytes, Math.floor(Math.min(roomBytes, Number.MAX_SAFE_INTEGER)));
  }

  private report(): void {
    const { persister, gauges } = this;
    if (this.phase !== "following") return;
    if (persister.failure !== undefined) this.checkFiles();
    const { written, synced } = persister;
    // A commit that has found the file gone is no failure yet. Its replies wait for the snapshot that takes its place.
    const failure = this.files === "lost" ? this.failure : persister.failure;
    // The gauges move before any reply is released, so that INFO never shows less than a client has been told.
    gauges.set(Gauge.Written, written);
    gauges.set(Gauge.Synced, synced);
    gauges.set(Gauge.SyncedCommands, persister.syncedCommands);
    gauges.set(Gauge.AtRiskSinceMs, persister.atRiskSinceMs);
    const hasChanged = failure !== this.failure;
    this.failure = failure;
    if (hasChanged) this.thread.tell({ kind: "failure", failure });
    const { acknowledged, accepted } = persister;
    this.thread.progressed(acknowledged, failure === undefined ? acknowledged : accepted);
    this.tellOfAof();
    if (written - this.roomMeasuredAt >= INSPECTION_BYTES) this.measureRoom();
  }
}
