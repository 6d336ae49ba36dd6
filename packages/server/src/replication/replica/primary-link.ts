import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { type Address, toByteString } from "@onelane/engine/internal";
import { messageOf } from "@onelane/persist/internal";
import type { ServiceContext } from "../../engine/service.js";
import { HeapRoom, OutOfRoom } from "../../persistence/loading/heap-room.js";
import type { History } from "../history.js";
import type { Followers } from "../primary/followers.js";
import { Applier } from "./applier.js";
import { Download } from "./download.js";
import { type Offer, shakeHands } from "./handshake.js";
import { Line } from "./line.js";
import { Pace } from "./pace.js";

const RETRY_MS = 500;
/** A full sync costs the primary dearly, so one that fails is repeated ever more slowly, up to this. */
const RETRY_MS_MAX = 30_000;
const HOLD_POLL_MS = 5;
const SLICE_BYTES = 32 * 1024;
const KEEP_ALIVE = Buffer.from("\n");

export interface ReplicaParts {
  readonly context: ServiceContext;
  readonly history: History;
  readonly followers: Followers;
  /** Whether the store has synced the journal feed up to this position. */
  isSynced(position: number): boolean;
  /** The link has gone up or down. */
  linkChanged(): void;
}

/** Follows one primary, through any number of connections, until it is closed. */
export class PrimaryLink {
  /** In ROLE's words. */
  state: "connect" | "connecting" | "sync" | "connected" = "connect";
  downSinceMs: number | undefined;
  line: Line | undefined;
  download: Download | undefined;

  private readonly room: HeapRoom;
  private isClosed = false;
  private retryMs = RETRY_MS;
  private lastComplaint = "";
  private syncedOffset = 0;
  /** A place in the stream and in the journal feed, whose sync is awaited. */
  private unsynced: { readonly offset: number; readonly position: number } | undefined;

  constructor(
    private readonly parts: ReplicaParts,
    readonly address: Address,
  ) {
    this.room = new HeapRoom(parts.context.lane);
  }

  /** Only once the stored data has been loaded, or that would be applied on top of the primary's. */
  start(): void {
    void this.keepFollowing();
  }

  get isUp(): boolean {
    return this.state === "connected";
  }

  /** Nothing more is applied after this. */
  close(): void {
    this.isClosed = true;
    this.line?.close("this node no longer follows it");
  }

  /** Once a second. */
  sweep(): void {
    if (this.isUp) this.acknowledge();
    else if (this.state === "sync") this.line?.write(KEEP_ALIVE);
  }

  private async keepFollowing(): Promise<void> {
    await setImmediate();
    while (!this.isClosed) {
      await this.follow().catch((error) => this.noteLoss(error));
      await sleep(this.retryMs);
    }
  }

  private async follow(): Promise<never> {
    const { context, history, followers } = this.parts;
    const { settings } = context.lane;
    this.room.check();
    this.state = "connecting";
    const line = new Line(this.address, settings);
    this.line = line;
    const offer = await shakeHands(line, settings.values, history);
    if (offer.offset !== undefined) await this.syncFully(line, offer);
    line.checkOpen();
    if (offer.id !== history.id) {
      history.fork(offer.id);
      followers.dropAll("its primary has a new ID");
    }
    this.log("notice", offer.offset === undefined ? "going on where it was" : "after a full sync");
    return this.applyStream(line);
  }

  private async syncFully(line: Line, { id, offset }: Offer): Promise<void> {
    const { context, history, followers } = this.parts;
    this.state = "sync";
    this.retryMs = Math.min(2 * this.retryMs, RETRY_MS_MAX);
    const download = new Download(context.lane);
    this.download = download;
    await download.receive(line);
    await this.mayWrite(line);
    await context.snapshots.replaceData(async () => {
      line.checkOpen();
      download.install();
      history.begin(id, offset, download.dbIndex);
      followers.dropAll("the data has been replaced");
    });
    this.download = this.unsynced = undefined;
    this.syncedOffset = 0;
  }

  private async applyStream(line: Line): Promise<never> {
    const { context, history, followers } = this.parts;
    const { lane, feed, wake } = context;
    const applier = new Applier(lane, line, history, followers);
    const pace = new Pace();
    this.state = "connected";
    this.lastComplaint = "";
    this.parts.linkChanged();
    this.acknowledge();
    try {
      for (;;) {
        const chunk = await line.read(SLICE_BYTES);
        await this.mayWrite(line);
        line.checkOpen();
        await pace.run(() => {
          this.room.check();
          if (applier.apply(chunk)) this.acknowledge();
          feed.flush();
          wake();
        });
      }
    } finally {
      lane.disconnect(applier.client);
      if (history.backlog !== undefined) this.retryMs = RETRY_MS;
    }
  }

  /** The primary's writes cannot be refused, so where others' would be held or refused, they wait in the socket. */
  private async mayWrite(line: Line): Promise<void> {
    const { pauses, conditions } = this.parts.context.lane;
    while (pauses.isActive || conditions.diskError !== undefined) {
      line.checkOpen();
      await sleep(HOLD_POLL_MS);
    }
  }

  private acknowledge(): void {
    const { context, history, isSynced } = this.parts;
    context.feed.flush();
    const latest = { offset: history.offset, position: context.feed.position };
    const synced = [latest, this.unsynced].find((place) => place !== undefined && isSynced(place.position));
    if (synced !== undefined) this.syncedOffset = synced.offset;
    if (synced !== undefined || this.unsynced === undefined) this.unsynced = latest;
    const logs = context.lane.settings.values.appendonly;
    this.line?.send("REPLCONF", "ACK", history.offset, ...(logs ? ["FACK", this.syncedOffset] : []));
  }

  private noteLoss(error: unknown): void {
    const complaint = messageOf(error) || String((error as NodeJS.ErrnoException).code);
    this.line?.close(complaint);
    this.line = this.download = undefined;
    if (this.isUp) this.downSinceMs = performance.now();
    this.state = "connect";
    if (this.isClosed) return;
    if (error instanceof OutOfRoom) this.retryMs = RETRY_MS_MAX; // Each try collects all garbage.
    if (complaint !== this.lastComplaint) this.log("warning", complaint);
    this.lastComplaint = complaint;
    this.parts.linkChanged();
  }

  private log(level: "notice" | "warning", detail: string): void {
    const { host, port } = this.address;
    const opening = level === "notice" ? "Following" : "Cannot follow";
    this.parts.context.lane.host.log(level, `${opening} the primary ${host}:${port}: ${toByteString(detail)}`);
  }
}
