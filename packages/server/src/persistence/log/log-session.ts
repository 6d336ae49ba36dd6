import { LATEST_VERSION, type Snapshot } from "@onelane/engine/internal";
import type { SnapshotInfo } from "@onelane/persist";
import { isCompactionDue } from "@onelane/persist/internal";
import type { ServiceContext } from "../../engine/service.js";
import type { StartSnapshot } from "../../engine/snapshot-queue.js";
import { Gauge } from "./gauges.js";
import type { SnapshotChunks, StoreFacts } from "./protocol.js";
import type { StoreLink } from "./store-link.js";

/** How long the engine spends on a snapshot before it serves requests again, but for one chunk. */
const SLICE_MS = 2;

/** One stretch of time in which the journal goes to an open store. Positions are the feed's unless said otherwise. */
export class LogSession {
  readonly storeName: string;
  snapshot: SnapshotInfo;
  /** Why the store cannot be written, while it cannot. */
  failure: string | undefined;
  /** Whether the store lacks data that only a snapshot can give it. */
  needsSnapshot = false;

  private unsubscribe: (() => void) | undefined;
  /** What the store's positions are ahead of the feed's. */
  private offset: number;
  private accepted = 0;
  private commands = 0;
  /** Replies up to here were sent without waiting for the store. */
  private unheld = 0;
  /** Whether the data that the store lacks came from a primary. */
  private lacksSyncedData = false;
  private isBacklogged = false;
  private isSyncAwaited = false;

  /** The link must be prepared to write. */
  constructor(
    private readonly context: ServiceContext,
    private readonly link: StoreLink,
    facts: StoreFacts,
    onFailure: () => void,
  ) {
    this.storeName = facts.name;
    this.snapshot = facts.snapshot;
    this.offset = facts.end;
    link.onFailure = (failure) => {
      this.failure = failure;
      this.regulate();
      onFailure();
    };
  }

  /** Whether a client has been told of a write that the store has not taken. */
  get owesWrites(): boolean {
    return this.isPromotedEarly || this.link.gauges.get(Gauge.Written) < this.unheld;
  }

  get isCompactionDue(): boolean {
    const { values } = this.context.lane.settings;
    const rule = { minBytes: values["auto-aof-rewrite-min-size"], percentage: values["auto-aof-rewrite-percentage"] };
    return this.needsSnapshot || isCompactionDue(rule, this.snapshot, this.accepted + this.offset);
  }

  /** In the store's positions. */
  get progress() {
    const { gauges } = this.link;
    const sinceMs = gauges.get(Gauge.AtRiskSinceMs);
    return {
      accepted: this.accepted + this.offset,
      written: gauges.get(Gauge.Written) + this.offset,
      synced: gauges.get(Gauge.Synced) + this.offset,
      commandsAtRisk: this.commands - gauges.get(Gauge.SyncedCommands),
      msAtRisk: sinceMs === 0 ? 0 : Math.max(0, Date.now() - sinceMs),
    };
  }

  /** Logs every write from now on. Call it between requests. */
  follow(): void {
    const { feed } = this.context;
    this.unsubscribe = feed.subscribe((batch, position) => {
      this.link.send(batch);
      this.accepted = position;
      this.commands += batch.commands;
      if (!feed.holdsReplies) this.unheld = position;
    });
    this.accepted = feed.position;
    this.offset -= feed.position;
    this.link.gauges.set(Gauge.Written, feed.position);
    this.link.gauges.set(Gauge.Synced, feed.position);
    void this.link.call("follow", feed.position);
    this.regulate();
  }

  applyPolicy(): void {
    if (this.link.isClosed) return;
    void this.link.call("setPolicy", this.context.lane.settings.values.appendfsync);
    this.regulate();
  }

  /** From here on the store takes no more of the log until a compaction has succeeded. */
  requireSnapshot(): void {
    this.context.feed.flush();
    this.needsSnapshot = true;
    void this.link.call("requireSnapshot");
    this.regulate();
  }

  /** A full sync is about to replace the data. */
  replaceData(): void {
    this.lacksSyncedData = true;
    this.requireSnapshot();
  }

  async compact(start: StartSnapshot): Promise<void> {
    this.context.feed.flush();
    const walk = start(LATEST_VERSION);
    this.link.takeChunks = () => takeSlice(walk);
    this.snapshot = await this.link.call("compact");
    this.needsSnapshot = this.lacksSyncedData = false;
    this.regulate();
  }

  /** Resolves, once every finished write is synced, to the time of the store's last change. */
  flush(): Promise<number> {
    this.context.feed.flush();
    return this.link.call("flush");
  }

  isSynced(position: number): boolean {
    return !this.needsSnapshot && this.link.gauges.get(Gauge.Synced) >= position;
  }

  requestSync(): void {
    this.link.requestSync();
  }

  /** While this is on, the engine is woken whenever the persister has come further. */
  awaitSyncs(isAwaited: boolean): void {
    this.isSyncAwaited = isAwaited;
    this.updateWatch();
  }

  /** Slows writers down to the store's pace. */
  checkBacklog(): void {
    if (this.isBacklogged !== this.isBacklogTooLong()) this.regulate();
  }

  /** Stops sending. What was sent can still be flushed. */
  detach(): void {
    this.unsubscribe?.();
    this.unsubscribe = undefined;
    this.regulate();
  }

  close(): Promise<void> {
    this.detach();
    return this.link.close();
  }

  /** A replica has become a primary before its store had the full sync. A crash would take any write with that. */
  private get isPromotedEarly(): boolean {
    return this.lacksSyncedData && this.context.lane.settings.values.replicaof === undefined;
  }

  /** A failing store refuses writes instead of keeping them waiting. */
  private isBacklogTooLong(): boolean {
    if (this.unsubscribe === undefined || this.failure !== undefined) return false;
    if (this.isPromotedEarly) return true;
    const limit = this.context.lane.settings.values["store-backlog-limit"];
    return this.accepted - this.link.gauges.get(Gauge.Written) > (this.isBacklogged ? limit / 2 : limit);
  }

  private regulate(): void {
    const { lane, feed, wake } = this.context;
    const isLogging = this.unsubscribe !== undefined && this.failure === undefined && !this.needsSnapshot;
    feed.holdsReplies = isLogging && lane.settings.values.appendfsync !== "async";
    this.isBacklogged = this.isBacklogTooLong();
    if (this.isBacklogged) lane.pauses.begin("backlog", "writes");
    else lane.pauses.end("backlog");
    this.updateWatch();
    wake(); // The persister may have caught up before it was watched.
  }

  private updateWatch(): void {
    this.link.gauges.set(Gauge.IsWatched, Number(this.isBacklogged || this.isSyncAwaited));
  }
}

function takeSlice(walk: Pick<Snapshot, "next">): SnapshotChunks {
  const chunks: Uint8Array[] = [];
  const endMs = performance.now() + SLICE_MS;
  for (let chunk = walk.next(); chunk !== undefined; chunk = walk.next()) {
    chunks.push(chunk);
    if (performance.now() > endMs) break;
  }
  return chunks;
}
