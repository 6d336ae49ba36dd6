import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { type Address, type EngineCore, fromByteString } from "@onelane/engine/border";
import { messageOf } from "@onelane/persist/internal";
import type { TlsReloader } from "../../io/tls-reloader.js";
import type { Failover } from "../failover.js";
import type { Replicas } from "../primary/replicas.js";
import type { ReplicationState } from "../state.js";
import type { StoreView } from "../store-view.js";
import { KEEP_ALIVE } from "../wire.js";
import { Applier } from "./applier.js";
import { Download } from "./download.js";
import { type Offer, Refusal, shakeHands } from "./handshake.js";
import type { LinkTally } from "./link-tally.js";
import { Pace, SLICE_BYTES } from "./pace.js";
import { PrimarySocket } from "./primary-socket.js";
import { Spool } from "./spool.js";

const RETRY_MS = 500;
/** A full sync is costly for the primary, so the delay doubles after each one that fails, up to this limit. */
const RETRY_MS_MAX = 30_000;
const HOLD_POLL_MS = 5;

export interface ReplicaParts {
  readonly engine: EngineCore;
  readonly history: ReplicationState;
  readonly replicas: Replicas;
  readonly failover: Failover;
  readonly tally: LinkTally;
  readonly tls: TlsReloader;
  readonly store: StoreView;
  /** The link has gone up or down. */
  linkChanged(): void;
}

/** Follows one primary, through any number of connections, until it is closed. */
export class PrimaryLink {
  /** The state, as ROLE names it. */
  state: "connect" | "connecting" | "sync" | "connected" = "connect";
  upSinceMs = 0;
  downSinceMs: number | undefined;
  /** How often this node has tried to connect to this primary. */
  attempts = 0;
  primary: PrimarySocket | undefined;
  download: Download | undefined;

  private isClosed = false;
  private retryMs = RETRY_MS;
  /** The last full sync ran out of memory, so the next one goes through the disk. */
  private lacksRoomForBoth = false;
  private lastComplaint = "";
  private syncedOffset = 0;
  /** A stream offset and its journal position, which becomes `syncedOffset` once the store has synced that far. */
  private unsynced: { readonly offset: number; readonly position: number } | undefined;

  constructor(
    private readonly parts: ReplicaParts,
    readonly address: Address,
  ) {}

  /** Call it only once the stored data has been loaded, which would otherwise overwrite the primary's. */
  async start(): Promise<void> {
    await setImmediate();
    while (!this.isClosed) {
      await this.follow().catch((error) => this.noteLoss(error));
      await sleep(this.retryMs);
    }
  }

  get isUp(): boolean {
    return this.state === "connected";
  }

  /** Nothing more is applied after this. */
  close(): void {
    this.isClosed = true;
    this.primary?.close("this node no longer follows it");
  }

  /** Call it once a second. */
  sweep(): void {
    if (this.isUp) this.acknowledge();
    else if (this.state === "sync") this.primary?.write(KEEP_ALIVE);
  }

  private async follow(): Promise<never> {
    const { engine, history, replicas, failover, tally, tls } = this.parts;
    const { settings } = engine;
    engine.memory.checkRoomToLoad();
    this.state = "connecting";
    this.attempts++;
    tally.attempts++;
    const primary = new PrimarySocket(this.address, tls.optionsFor("tls-replication"), settings);
    this.primary = primary;
    const offer = await shakeHands(primary, settings.values, history, failover.isHandingOver);
    primary.checkOpen();
    if (failover.isHandingOver) failover.end();
    if (offer.offset !== undefined) await this.syncFully(primary, offer);
    primary.checkOpen();
    if (offer.id !== history.id) {
      history.shiftId(offer.id);
      replicas.dropAll("its primary has a new ID");
    }
    this.log("notice", offer.offset === undefined ? "going on where it was" : "after a full sync");
    return this.applyStream(primary);
  }

  private async syncFully(primary: PrimarySocket, { id, offset }: Offer): Promise<void> {
    const { engine, history, replicas } = this.parts;
    this.state = "sync";
    this.retryMs = Math.min(2 * this.retryMs, RETRY_MS_MAX);
    const spool = this.lacksRoomForBoth ? await Spool.create(fromByteString(engine.settings.values.dir)) : undefined;
    const download = new Download(engine, spool);
    const adopt = () => {
      primary.checkOpen();
      if (spool === undefined) engine.replaceData(download.staging, "sync");
      else engine.replaceDataInPlace((staging) => spool.loadInto(staging));
      history.begin(id, offset, download.dbIndex);
      replicas.dropAll("the data has been replaced");
    };
    try {
      this.download = download;
      await download.receive(primary);
      await this.mayWrite(primary);
      // A snapshot that is under way would keep the old data alive.
      if (spool === undefined) adopt();
      else await engine.snapshots.run(async () => adopt());
    } finally {
      await spool?.close();
    }
    this.download = this.unsynced = undefined;
    this.syncedOffset = 0;
    this.lacksRoomForBoth = false;
  }

  private async applyStream(primary: PrimarySocket): Promise<never> {
    const { engine, history, replicas } = this.parts;
    const applier = new Applier(engine, primary, history, replicas);
    const pace = new Pace();
    this.state = "connected";
    this.upSinceMs = performance.now();
    this.lastComplaint = "";
    this.parts.linkChanged();
    this.acknowledge();
    try {
      for (;;) {
        const chunk = await primary.read(SLICE_BYTES);
        await this.mayWrite(primary);
        primary.checkOpen();
        await pace.run(() => {
          engine.memory.checkRoomToLoad();
          if (applier.receive(chunk)) this.acknowledge();
          engine.journal.flush();
          engine.wake();
        });
      }
    } finally {
      engine.disconnect(applier.client);
      if (history.backlog !== undefined) this.retryMs = RETRY_MS;
    }
  }

  /** The primary's writes cannot be refused, so they wait in the socket while the engine takes no writes. */
  private async mayWrite(primary: PrimarySocket): Promise<void> {
    while (!this.parts.engine.takesWrites) {
      primary.checkOpen();
      await sleep(HOLD_POLL_MS);
    }
  }

  private acknowledge(): void {
    const { engine, history, store } = this.parts;
    engine.journal.flush();
    const latest = { offset: history.offset, position: engine.journal.position };
    const synced = [latest, this.unsynced].find((place) => place !== undefined && store.isSynced(place.position));
    if (synced !== undefined) this.syncedOffset = synced.offset;
    if (synced !== undefined || this.unsynced === undefined) this.unsynced = latest;
    const logs = engine.settings.values.appendonly;
    this.primary?.send("REPLCONF", "ACK", history.offset, ...(logs ? ["FACK", this.syncedOffset] : []));
  }

  private noteLoss(error: unknown): void {
    // The old data was dropped for new that then failed to load. The server stops, and its store is as it was.
    if (this.parts.engine.life.state === "broken" && this.lacksRoomForBoth) throw error;
    const isTooLarge = (error as NodeJS.ErrnoException).code === "too-large";
    const triesSpool = isTooLarge && this.state === "sync" && !this.lacksRoomForBoth;
    // A transaction is refused on an estimate, and the full sync that follows finds out whether its result fits.
    const triesSync = this.isUp && this.parts.history.backlog === undefined;
    const complaint = messageOf(error) || String((error as NodeJS.ErrnoException).code);
    this.primary?.close(complaint);
    this.primary = this.download = undefined;
    if (this.isUp) this.downSinceMs = performance.now();
    this.state = "connect";
    if (this.isClosed) return;
    this.lacksRoomForBoth ||= triesSpool;
    if (isTooLarge) this.retryMs = triesSpool || triesSync ? RETRY_MS : RETRY_MS_MAX; // Each try forces a full GC.
    if (triesSpool)
      this.parts.engine.log("notice", "The primary's data does not fit beside ours, so it will wait on disk");
    else if (complaint !== this.lastComplaint) this.log("warning", complaint);
    if (!triesSpool) this.lastComplaint = complaint;
    this.parts.linkChanged();
    // Only a refusal aborts a failover. After a lost connection we retry, since the peer may have been promoted.
    if (error instanceof Refusal && this.parts.failover.isHandingOver) this.parts.failover.abort(complaint);
  }

  private log(level: "notice" | "warning", detail: string): void {
    const { host, port } = this.address;
    const opening = level === "notice" ? "Following" : "Cannot follow";
    this.parts.engine.log(level, `${opening} the primary ${host}:${port}: ${detail}`);
  }
}
