import { type EngineCore, type JournalBatch, LATEST_VERSION, type StartSnapshot } from "@onelane/engine/border";
import type { AofDisk } from "../../aof/disk.js";
import { type AofPlace, AofWriter } from "../../aof/writer.js";
import { Hold } from "../../history/keeper.js";
import type { StoreFacts } from "../../recovery/read.js";
import { Alarm } from "../../runtime/alarm.js";
import type { SnapshotInfo } from "../../store.js";
import { type DurabilityStatus, Gauge, reachOf } from "../gauges.js";
import { type StoreLink, type StoreMark, SYNC_PATIENCE_MS, SYNC_PERIOD_MS } from "../store-link.js";
import { isRunningOutOfRoom, logAllowance } from "./short-disk.js";

/** The engine works on a snapshot for this long, finishes its chunk, and then serves requests again. */
const SLICE_MS = 2;
const SLICE_CHUNKS_MAX = 16;
/** Writes that are in the AOF are committed to the store once a second, or as soon as this much has gathered. */
const COMMIT_BYTES = 2 * 2 ** 20;

/**
 * Under a flood of large values, one compaction would follow another and take half of the persister's time. So the next
 * waits this many times as long as the last one took, unless the log has grown far beyond the size at which it is due.
 */
const REST_FACTOR = 4;
const REST_MS_MIN = 100;
const OVERDUE_FACTOR = 4;
const OVERDUE_BYTES_MAX = 256 * 2 ** 20;

/**
 * Why a store lacks data that its log cannot give it: it holds other data that is to be overwritten, a primary has
 * replaced the engine's data in a full sync, or the store's file has been lost.
 */
type Gap = "overwrite" | "sync" | "loss";

/**
 * One stretch of time in which the journal goes to an open store. It decides when replies wait, when writers are held
 * back or refused, and when a compaction is due.
 */
export class LogSession {
  readonly storeName: string;
  /** Why the store cannot be written, or undefined if it can. */
  failure: string | undefined;

  private aof: AofWriter | undefined;
  private snapshot: SnapshotInfo;
  /** When the store's log began. It matters only until the store has a snapshot. */
  private startMs: number;
  private walk: ReturnType<StartSnapshot> | undefined;
  private unsubscribe: (() => void) | undefined;
  /** Where the last batch from the engine ends. */
  private accepted: number;
  private commands = 0;
  /** Replies up to here were sent without waiting for the store. */
  private unheld = 0;
  /**
   * Each time that the store came to lack the engine's data, oldest first, until a snapshot that began later is stored.
   * This alone says whether a snapshot is needed. The store's owner is only told to suspend the log, and to resume it.
   */
  private readonly gaps: Gap[] = [];
  /** Where the last urgent batch ended. */
  private urged: number;
  /** One batch at a time is timed, to tell when the store is late. These are where it ends and when it was made. */
  private awaitedPosition = 0;
  private awaitedSinceMs = 0;
  /** Writers wait from here on, so that the log leaves the running compaction its room. */
  private allowedPosition = Infinity;
  /** It is set while compactions rest. */
  private readonly rest = new Alarm(() => this.onChange?.());
  private onChange: (() => void) | undefined;
  private isBacklogged = false;
  private isSyncAwaited = false;

  /** The link must be prepared to write. */
  constructor(
    private readonly engine: EngineCore,
    readonly link: StoreLink,
    facts: StoreFacts,
    private readonly disk: AofDisk,
  ) {
    this.storeName = facts.name;
    this.snapshot = facts.snapshot;
    this.startMs = facts.startMs;
    this.accepted = this.urged = facts.end;
  }

  get needsSnapshot(): boolean {
    return this.gaps.length > 0;
  }

  get isLost(): boolean {
    return this.gaps.includes("loss");
  }

  /** Whether a client has been told of a write that the store has not taken. */
  get owesWrites(): boolean {
    return this.isLost || this.isPromotedEarly || this.written < this.unheld;
  }

  get isCompactionDue(): boolean {
    const { logBytes, dueBytes } = this;
    const isShort = dueBytes < Infinity && isRunningOutOfRoom(logBytes, this.roomBytes, this.engine);
    return this.needsSnapshot || isShort || (logBytes >= dueBytes && !this.isCompactionPutOff);
  }

  /** Whether the log is long enough for a compaction, but the last one ended too recently. */
  get isCompactionPutOff(): boolean {
    const { logBytes, dueBytes } = this;
    const overdueBytes = Math.min(OVERDUE_FACTOR * dueBytes, dueBytes + OVERDUE_BYTES_MAX);
    return logBytes >= dueBytes && logBytes < overdueBytes && this.rest.isSet;
  }

  status(): DurabilityStatus {
    const { accepted, written, snapshot, failure } = this;
    const { gauges } = this.link;
    const synced = gauges.get(Gauge.Synced);
    const sinceMs = gauges.get(Gauge.AtRiskSinceMs);
    const atRisk = {
      commands: this.commands - gauges.get(Gauge.SyncedCommands),
      bytes: accepted - synced,
      ms: sinceMs === 0 ? 0 : Math.max(0, Date.now() - sinceMs),
    };
    return { accepted, written, synced, atRisk, snapshot, failure, ...reachOf(gauges, snapshot, this.startMs) };
  }

  /**
   * Logs every write from now on, and calls `onChange` after each batch or replacement, and when a rest ends.
   * Resolves once the store has said whether it is failing, and where its AOF is.
   */
  follow(onChange: () => void): Promise<void> {
    const { journal } = this.engine;
    const { gauges } = this.link;
    this.onChange = onChange;
    journal.flush();
    gauges.set(Gauge.FeedOffset, journal.position - this.accepted);
    gauges.set(Gauge.Written, this.accepted);
    gauges.set(Gauge.Synced, this.accepted);
    const following = this.link.call("follow");
    this.unsubscribe = journal.subscribe({
      batch: (batch) => {
        this.log(batch);
        onChange();
      },
      replaced: (cause) => {
        if (cause === "reload") return; // A reload leaves the data as it was, so the store still matches it.
        void this.link.call("noteReplacement", Date.now());
        this.requireSnapshot("sync");
        onChange();
      },
    });
    this.applyPolicy(); // It may have changed while the link was being prepared.
    void this.applyHistoryLimits();
    return following;
  }

  applyPolicy(): void {
    void this.link.call("setPolicy", this.engine.settings.values.appendfsync);
    this.regulate();
  }

  /** Resolves once the history that is beyond the settings has been removed. */
  applyHistoryLimits(): Promise<void> {
    const { "store-history-seconds": seconds, "store-history-size": bytes } = this.engine.settings.values;
    return this.link.call("limitHistory", { seconds, bytes }).catch(() => {}); // The store has been closed meanwhile.
  }

  setFailure(failure: string | undefined): void {
    this.failure = failure;
    this.regulate();
  }

  /** Writes to this AOF from now on, or to none. */
  setAof(place: AofPlace | undefined): void {
    const { aof, link } = this;
    if (aof !== undefined) {
      // Clients have been told of writes that were only in that file, so the store must now take them.
      this.unheld = Math.max(this.unheld, aof.safeEnd);
      this.aof = undefined;
      aof.close();
      this.requestSync();
    }
    try {
      this.aof = place && new AofWriter(this.disk.open(place.path), place, link.gauges.get(Gauge.Written));
    } catch {
      // It is gone already, and the store will make another. Until then replies wait for its commits.
    }
  }

  /** From here on the store takes no more of the log until a compaction has succeeded. */
  requireSnapshot(gap: Gap): void {
    this.gaps.push(gap);
    void this.link.call("suspend");
    this.regulate();
  }

  /** With `holdsWriters`, writers that would take the snapshot's room on the disk wait for it. */
  async compact(start: StartSnapshot, supersedes: readonly string[] | null, holdsWriters: boolean): Promise<void> {
    const { roomBytes } = this;
    const { dataBytes } = this.engine;
    const startMs = performance.now();
    if (holdsWriters) this.allowedPosition = this.link.gauges.get(Gauge.Written) + logAllowance(roomBytes, dataBytes);
    try {
      // A snapshot is smaller than the data in memory, so it needs a rehearsal only if that would not fit.
      if (dataBytes > roomBytes) {
        this.walk = start(LATEST_VERSION);
        await this.link.call("rehearse");
      }
      const gapCount = this.gaps.length;
      this.engine.journal.flush();
      this.walk = start(LATEST_VERSION);
      this.snapshot = await this.link.call("compact", gapCount, supersedes);
      this.gaps.splice(0, gapCount);
      const restMs = REST_FACTOR * (performance.now() - startMs);
      this.rest.clear();
      if (restMs >= REST_MS_MIN && this.onChange !== undefined) this.rest.set(restMs);
      // The call fails if the session has ended meanwhile, and then there is nothing to resume.
      if (!this.needsSnapshot) this.link.call("resume").catch(() => {});
    } finally {
      this.allowedPosition = Infinity;
      this.regulate();
    }
  }

  /** The next chunks of the running compaction. */
  takeChunks(): Uint8Array[] {
    const chunks: Uint8Array[] = [];
    const endMs = performance.now() + SLICE_MS;
    for (let chunk = this.walk?.next(); chunk !== undefined; chunk = this.walk?.next()) {
      chunks.push(chunk);
      // The count bounds a slice under a test's fake clock, which stands still.
      if (performance.now() > endMs || chunks.length === SLICE_CHUNKS_MAX) break;
    }
    return chunks;
  }

  /** Has all that was sent synced, without waiting for that. A failure comes as news. */
  requestSync(): void {
    this.link.call("requestSync").catch(() => {});
  }

  /** Resolves once every finished write is synced. */
  flush(): Promise<void> {
    this.engine.journal.flush();
    return this.link.call("flush");
  }

  /** What the store holds now, with its AOF. */
  async mark(): Promise<StoreMark | undefined> {
    const mark = await this.link.call("mark").catch(() => undefined);
    return mark && { ...mark, end: Math.max(mark.end, this.aof?.safeEnd ?? 0) };
  }

  isSynced(feedPosition: number): boolean {
    const { gauges } = this.link;
    return !this.needsSnapshot && gauges.toFeedPosition(gauges.get(Gauge.Synced)) >= feedPosition;
  }

  /** While this is on, the engine is woken whenever the store has come further. */
  awaitSyncs(isAwaited: boolean): void {
    this.isSyncAwaited = isAwaited;
    this.updateWatch();
  }

  /** Slows writers down to the store's pace. */
  checkBacklog(): void {
    if (this.isBacklogged !== this.isBacklogTooLong()) this.regulate();
    // Writers that were waiting for the log may since have come to wait for a compaction.
    else if (this.isBacklogged) this.link.gauges.set(Gauge.Hold, this.hold);
  }

  /** Stops sending. What was sent can still be flushed. */
  detach(): void {
    this.unsubscribe?.();
    this.unsubscribe = this.onChange = undefined;
    this.rest.clear();
    this.aof?.close();
    this.regulate(true);
  }

  /** How far the log would outlive a crash of the process. */
  private get written(): number {
    return Math.max(this.link.gauges.get(Gauge.Written), this.aof?.safeEnd ?? 0);
  }

  private get logBytes(): number {
    return this.accepted - this.snapshot.position;
  }

  /** The log is weighed against the snapshot before packing, since that is what a compaction costs. */
  private get dueBytes(): number {
    const { "auto-aof-rewrite-min-size": minBytes, "auto-aof-rewrite-percentage": percentage } =
      this.engine.settings.values;
    const { unpackedBytes } = this.snapshot;
    return percentage > 0 ? Math.max(minBytes - unpackedBytes, (unpackedBytes * percentage) / 100, 1) : Infinity;
  }

  private get roomBytes(): number {
    return this.link.gauges.get(Gauge.RoomBytes);
  }

  /** A batch that the AOF does not make safe is urgent, since its replies wait for the store's commit. */
  private log(batch: JournalBatch): void {
    const { engine, link } = this;
    const position = batch.chunks.reduce((end, chunk) => end + chunk.length, this.accepted);
    const timeMs = Date.now();
    const isSafe = this.appendToAof(batch, position, timeMs);
    this.accepted = position;
    this.startMs ||= timeMs;
    this.commands += batch.commands;
    if (isSafe) link.release(position);
    // While writes are refused, batches hold only what no client is told of, such as keys that have expired.
    if (!engine.journal.holdsReplies && this.failure === undefined) this.unheld = position;
    const commitBytes = Math.min(COMMIT_BYTES, engine.settings.values["store-backlog-limit"] / 4);
    const isUrgent = !isSafe || position - this.urged >= commitBytes;
    if (isUrgent) this.urged = position;
    link.send(batch, timeMs, isUrgent);
  }

  private appendToAof({ chunks }: JournalBatch, position: number, timeMs: number): boolean {
    const { aof, accepted: start } = this;
    const policy = this.engine.settings.values.appendfsync;
    // The AOF is never synced, and its frames make sense only on top of the data that the store has.
    if (aof === undefined || policy === "always" || this.needsSnapshot) return false;
    const stored = this.link.gauges.get(Gauge.Written);
    if (stored >= this.awaitedPosition) {
      this.awaitedPosition = position;
      this.awaitedSinceMs = timeMs;
    }
    // If replies went on while the store hangs, a power failure could cost any amount.
    if (policy !== "no" && timeMs - this.awaitedSinceMs > SYNC_PERIOD_MS + SYNC_PATIENCE_MS) return false;
    return aof.append(chunks, start, position - start, timeMs, stored);
  }

  /** Whether a replica became a primary before its full sync was stored. Until it is, a crash would lose every write. */
  private get isPromotedEarly(): boolean {
    return this.gaps.includes("sync") && this.engine.settings.values.replicaof === undefined;
  }

  /** Whether writers must wait for the store. While it is failing they do not, since their writes are refused. */
  private isBacklogTooLong(): boolean {
    if (this.unsubscribe === undefined || this.failure !== undefined) return false;
    if (this.isPromotedEarly || this.accepted > this.allowedPosition) return true;
    const limit = this.engine.settings.values["store-backlog-limit"];
    return this.accepted - this.link.gauges.get(Gauge.Written) > (this.isBacklogged ? limit / 2 : limit);
  }

  private get hold(): Hold {
    const isHeld = this.isBacklogged || this.failure !== undefined || this.engine.life.state === "loading";
    if (isHeld && (this.needsSnapshot || this.accepted > this.allowedPosition)) return Hold.Compaction;
    return this.isBacklogged ? Hold.Log : Hold.None;
  }

  /** Tells the engine whether replies wait and writes go on. A detached session must not, since another may have begun. */
  private regulate(isLeaving = false): void {
    const { engine } = this;
    if (this.unsubscribe === undefined && !isLeaving) return;
    const failure = isLeaving ? undefined : this.failure;
    const isLogging = !isLeaving && failure === undefined && (this.isLost || !this.needsSnapshot);
    engine.journal.holdReplies(isLogging && engine.settings.values.appendfsync !== "async");
    engine.setWriteError(
      "log",
      failure === undefined ? undefined : `MISCONF Errors writing to the AOF file: ${failure}`,
    );
    this.isBacklogged = this.isBacklogTooLong();
    this.link.gauges.set(Gauge.Hold, this.hold);
    this.updateWatch();
    // This also wakes the engine, since the store may have caught up before it was watched.
    engine.setPaused("backlog", this.isBacklogged);
  }

  private updateWatch(): void {
    this.link.gauges.set(Gauge.IsWatched, Number(this.isBacklogged || this.isSyncAwaited));
  }
}
