import { ReplyError, toByteString } from "@onelane/engine/internal";
import { messageOf } from "@onelane/persist/internal";
import type { ServiceContext } from "../../engine/service.js";
import type { StartSnapshot } from "../../engine/snapshot-queue.js";
import { OperatorError } from "../../operator-error.js";
import { NO_DIR } from "../places.js";
import { Cancelled, SnapshotJob } from "../snapshot-job.js";
import { log } from "../words.js";
import { LogSession } from "./log-session.js";
import type { StoreFacts } from "./protocol.js";
import { StoreLink } from "./store-link.js";

export interface OpenStore {
  readonly link: StoreLink;
  readonly facts: StoreFacts;
}

/** What `appendonly` turns on and off: the log, its compaction, and the way it ends. */
export class AppendLog {
  readonly rewrite: SnapshotJob;
  session: LogSession | undefined;
  /** The answer to writes while the store is failing. */
  refusal: ReplyError | undefined;
  /** While there is no session: the last change of the store that the data has grown from, or 0 if none. */
  storeTimeMs = 0;

  /** The latest, which must be served while it opens and closes too. */
  private link: StoreLink | undefined;
  private closing: Promise<void> = Promise.resolve();
  private isStopped = false;

  constructor(
    private readonly context: ServiceContext,
    private readonly spec: string | undefined,
  ) {
    this.rewrite = new SnapshotJob(context, "Compaction", (start) => this.compact(start));
    context.lane.settings.watch("appendfsync", () => this.session?.applyPolicy());
    context.lane.settings.watch("replicaof", () => this.session?.checkBacklog());
    context.snapshots.replacementListeners.push(() => {
      if (this.session === undefined) return;
      this.session.replaceData();
      this.rewrite.begin();
    });
  }

  get hasStore(): boolean {
    return this.spec !== undefined;
  }

  /** Undefined if a reader finds no store. */
  async open(readOnly: boolean): Promise<OpenStore | undefined> {
    if (this.spec === undefined) throw new OperatorError(`There is no store: ${NO_DIR}`);
    const link = new StoreLink(this.context.wiring);
    this.link = link;
    let facts: StoreFacts | undefined;
    try {
      facts = await link.call("open", this.spec, readOnly);
      return facts && { link, facts };
    } finally {
      if (facts === undefined) await link.close();
    }
  }

  /** Starts logging. Unless the store holds just what the lane does, it is first given a snapshot. */
  async begin(store: OpenStore, isCurrent: boolean): Promise<void> {
    if (isCurrent) await this.follow(store);
    else await this.context.snapshots.run((start) => this.replace(store, start));
  }

  /** Syncs what it can, and closes the store. */
  end(): Promise<void> {
    const { session } = this;
    if (session === undefined) return this.closing;
    session.detach();
    this.session = undefined;
    this.refusal = undefined;
    this.storeTimeMs = 0;
    this.closing = this.close(session);
    return this.closing;
  }

  /** The time of the store's last change once it has synced every write, or undefined if it has not got them all. */
  async syncedTimeMs(): Promise<number | undefined> {
    const { session } = this;
    if (session === undefined || session.needsSnapshot) return this.closing.then(() => undefined);
    return session.flush().catch(() => undefined);
  }

  publish(): void {
    this.link?.publish();
    this.session?.checkBacklog();
  }

  compactIfDue(): void {
    if (this.session?.isCompactionDue && this.rewrite.mayRunByItself) this.rewrite.begin();
  }

  /** Throws, and goes on logging, if stopping would lose a write that a client was told of. */
  async stop(isForced: boolean): Promise<void> {
    const { lane, snapshots } = this.context;
    const isDataWhole = lane.current === undefined && !snapshots.isReplacing;
    const lacksSnapshot = this.session?.needsSnapshot ?? true;
    const isTurningOn = lane.settings.values.appendonly && (this.rewrite.isRunning || this.rewrite.isScheduled);
    if (lacksSnapshot && isDataWhole) await this.rewrite.settled();
    const { session } = this;
    if (session === undefined && isTurningOn && !isForced && isDataWhole) {
      throw new OperatorError("The log could not be turned on, so the store lacks the data");
    }
    if (session !== undefined && !isForced && isDataWhole && (await this.syncedTimeMs()) === undefined) {
      if (session.owesWrites) {
        const wayOut = "Mend it, or give them up with SHUTDOWN FORCE";
        throw new OperatorError(`${session.storeName} has not taken the last writes (${session.failure}). ${wayOut}`);
      }
    }
    this.isStopped = true;
    await this.end();
  }

  private async close(session: LogSession): Promise<void> {
    const warn = (error: unknown) =>
      log(this.context, "warning", `Closing ${session.storeName} without its last writes: ${messageOf(error)}`);
    if (!session.needsSnapshot) this.storeTimeMs = (await session.flush().catch(warn)) ?? 0;
    await session.close().catch(warn);
    this.context.wake();
  }

  private async follow({ link, facts }: OpenStore): Promise<LogSession> {
    await link.call("prepareToWrite", this.context.lane.settings.values.appendfsync);
    if (this.isStopped) throw new Cancelled();
    const session: LogSession = new LogSession(this.context, link, facts, () => this.reportFailure(session));
    this.session = session;
    session.follow();
    session.applyPolicy(); // It may have changed meanwhile.
    return session;
  }

  private reportFailure(session: LogSession): void {
    if (session !== this.session) return;
    const { failure, storeName } = session;
    if (failure === undefined) {
      this.refusal = undefined;
      log(this.context, "warning", `${storeName} can be written again, so writes are accepted`);
    } else {
      const oneLine = toByteString(failure).replace(/[\r\n]+/g, " ");
      this.refusal = new ReplyError(`MISCONF Errors writing to the AOF file: ${oneLine}`);
      log(this.context, "warning", `Writes are refused until ${storeName} can be written again: ${failure}`);
    }
  }

  private async compact(start: StartSnapshot): Promise<void> {
    if (this.session !== undefined) return this.compactIn(this.session, start);
    await this.closing;
    if (this.isStopped) throw new Cancelled();
    await this.replace((await this.open(false)) as OpenStore, start);
    // As in Redis, BGREWRITEAOF stores the data once even while the log is off.
    if (!this.context.lane.settings.values.appendonly) await this.end();
  }

  private async compactIn(session: LogSession, start: StartSnapshot): Promise<void> {
    try {
      await session.compact(start);
    } catch (error) {
      throw session === this.session ? error : new Cancelled();
    }
  }

  /** Makes the store hold the lane's data in place of its own, and logs from then on. */
  private async replace(store: OpenStore, start: StartSnapshot): Promise<void> {
    try {
      const session = await this.follow(store);
      session.requireSnapshot();
      await this.compactIn(session, start);
    } catch (error) {
      await this.end();
      await store.link.close();
      throw error;
    }
  }
}
