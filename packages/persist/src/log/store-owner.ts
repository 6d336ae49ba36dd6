import { randomUUID } from "node:crypto";
import { type AofStore, asAofStore } from "../aof/store.js";
import type { AofPlace } from "../aof/writer.js";
import { isStoreError, lost } from "../errors.js";
import { encodeLineage, type Lineage } from "../format/lineage.js";
import type { NextChunk, Pack } from "../format/snapshot.js";
import { readFacts, readLineage, readStore, type StoreFacts, type StorePiece } from "../recovery/read.js";
import { Alarm, repeat } from "../runtime/alarm.js";
import type { SnapshotInfo, Store } from "../store.js";
import { Gauge, type Gauges } from "./gauges.js";
import { Persister, SYNC_PERIOD_MS, type SyncPolicy } from "./persister.js";
import type { JournalBatch } from "./queue.js";
import { Cancelled } from "./snapshot-job.js";
import type { StoreCalls, StoreMark, StoreNews } from "./store-link.js";

const SUPERSEDED_FILES_MAX = 16;
/** The store's files and its room are looked at this often, and its room also after this much of the log. */
const INSPECTION_MS = 1000;
const INSPECTION_BYTES = 256 * 1024;

/** What an owner needs of the thread that it is on. */
export interface OwnerThread {
  openStore(readOnly: boolean): Promise<Store>;
  readonly pack?: Pack;
  fetchChunks(): Promise<Uint8Array[] | null>;
  tell(news: StoreNews): void;
  /** Replies up to `released` may be sent. Later ones up to `abandoned` wait on a commit that has failed. */
  progressed(released: number, abandoned: number): void;
}

/** Has the store open, and keeps the gauges of how far it has come. */
export class StoreOwner implements StoreCalls {
  // Calls come in order, so each of these is set before it is used.
  private store!: Store;
  private pieces!: AsyncGenerator<StorePiece>;
  private persister!: Persister;

  /** The same store, if it is SQLite's. */
  private aofStore: AofStore | undefined;
  private lineage: Lineage | undefined;
  private closeStore: (() => Promise<void> | void) | undefined;
  private isFollowing = false;
  private commands = 0;
  /** What the log has last been told. */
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
    return this.persister.isBusy;
  }

  /** How much of what was last accepted it may still read. */
  get heldBytes(): number {
    return this.isFollowing ? this.persister.heldBytes : Infinity;
  }

  async open(readOnly: boolean): Promise<StoreFacts | undefined> {
    try {
      this.store = await this.thread.openStore(readOnly);
    } catch (error) {
      if (readOnly && isStoreError(error) && error.code === "not-found") return undefined;
      throw error;
    }
    this.aofStore = asAofStore(this.store);
    this.closeStore = () => this.store.close();
    this.pieces = readStore(this.store);
    const facts = await readFacts(this.store);
    this.lineage = facts.lineage;
    return facts;
  }

  async read(): Promise<StorePiece | undefined> {
    return (await this.pieces.next()).value;
  }

  async prepareToWrite(appendfsync: SyncPolicy): Promise<void> {
    this.persister = await Persister.start(this.store, {
      appendfsync,
      pack: this.thread.pack,
      onChange: () => this.report(),
    });
    this.closeStore = () => this.persister.close();
  }

  follow(): void {
    this.isFollowing = true;
    this.stopInspecting = repeat(INSPECTION_MS, () => this.inspect());
    this.measureRoom();
    this.report();
  }

  setPolicy(policy: SyncPolicy): void {
    this.persister.setPolicy(policy);
    this.report();
  }

  suspend(): void {
    this.persister.suspend();
  }

  resume(): void {
    // If the file has been lost since, the log is about to hear of that, and resumes again after its next snapshot.
    if (this.files === "sound") this.persister.resume();
  }

  async rehearse(): Promise<void> {
    // How much room there is shows only once a lost store has been closed.
    if (this.files === "sound") await this.persister.rehearse(this.chunks());
  }

  async compact(replacements: number, supersedes: readonly string[] | null): Promise<SnapshotInfo> {
    const lostStore = this.files === "sound" ? undefined : this.aofStore;
    const nextChunk = this.chunks();
    let lineage: Lineage | undefined;
    const lineageAndChunks: NextChunk = async () => {
      if (lineage !== undefined) return nextChunk();
      lineage = descend((await this.mark()).lineage, replacements, supersedes);
      return encodeLineage(lineage);
    };
    try {
      await this.persister.compact(lineageAndChunks, lostStore && (() => lostStore.startOver()));
      if (lostStore) this.files = "sound";
    } catch (error) {
      if (lostStore) this.files = "unmended";
      throw error;
    } finally {
      this.measureRoom();
      this.report();
    }
    this.lineage = lineage;
    return this.persister.snapshot;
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
    const { snapshot, written: end } = this.persister;
    // A store that was unused when it was opened. If it cannot be read, nothing has been told its ID, so any will do.
    this.lineage ??= await readLineage(this.store, { snapshot, end }).catch(() => undefined);
    return { lineage: this.lineage, end };
  }

  async close(): Promise<void> {
    if (this.isFollowing) this.thread.progressed(this.persister.acknowledged, this.persister.accepted);
    this.isFollowing = false;
    this.stopInspecting?.();
    this.commitPeriod.clear();
    await this.closeStore?.();
  }

  /** Queues a batch for the next `commit`, which comes by itself within a second, unless the policy is "no". */
  accept(batch: JournalBatch, timeMs: number, isUrgent: boolean): void {
    const { persister } = this;
    if (persister.accepted === persister.synced) this.gauges.set(Gauge.AtRiskSinceMs, timeMs);
    persister.accept(batch, timeMs);
    this.commands += batch.commands;
    if (!isUrgent && persister.policy !== "no") this.commitPeriod.set(SYNC_PERIOD_MS);
  }

  commit(): void {
    const { persister } = this;
    const { written } = persister;
    this.commitPeriod.clear();
    persister.commit();
    // Behind an AOF, a commit is a sync, so it costs nothing to count it as one at once.
    if (this.aofStore !== undefined) persister.requestSync();
    if (persister.written === written) this.report();
  }

  /** The chunks of the snapshot that the engine has just begun. */
  private chunks(): NextChunk {
    let chunks: Uint8Array[] | null = [];
    return async () => {
      if (chunks?.length === 0) chunks = await this.thread.fetchChunks();
      if (chunks === null) throw new Cancelled();
      return chunks.shift();
    };
  }

  private inspect(): void {
    this.checkFiles();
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
    if (this.files !== "sound" || !this.isFollowing) return;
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
    const { gauges } = this;
    if (!this.isFollowing) return;
    if (this.persister.failure !== undefined) this.checkFiles();
    const { written, synced, atRisk } = this.persister.status();
    // A commit that has found the file gone is no failure yet. Its replies wait for the snapshot that takes its place.
    const failure = this.files === "lost" ? this.failure : this.persister.failure;
    // Before any reply is released, so that INFO never shows less than a client has been told.
    gauges.set(Gauge.Written, written);
    gauges.set(Gauge.Synced, synced);
    gauges.set(Gauge.SyncedCommands, this.commands - atRisk.commands);
    gauges.set(Gauge.AtRiskSinceMs, atRisk.bytes > 0 ? Date.now() - atRisk.ms : 0);
    const hasChanged = failure !== this.failure;
    this.failure = failure;
    if (hasChanged) this.thread.tell({ kind: "failure", failure });
    const { acknowledged, accepted } = this.persister;
    this.thread.progressed(acknowledged, failure === undefined ? acknowledged : accepted);
    this.tellOfAof();
    if (written - this.roomMeasuredAt >= INSPECTION_BYTES) this.measureRoom();
  }
}

function descend(from: Lineage | undefined, replacements: number, files: readonly string[] | null): Lineage {
  const { id, epoch, supersedes } = from ?? { id: randomUUID(), epoch: 0, supersedes: [] };
  const all = files && [...new Set([...files, ...(supersedes ?? [])])].slice(0, SUPERSEDED_FILES_MAX);
  return { id, epoch: epoch + replacements, supersedes: all ?? supersedes };
}
