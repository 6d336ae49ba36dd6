import type { Connection, EngineCore, HostClient, Reply } from "@onelane/engine/border";
import { OK, type Wait } from "@onelane/engine/kit";
import { Cancelled, DurableLog, messageOf } from "@onelane/persist/internal";
import type { Wiring } from "../channel/wiring.js";
import { OperatorError } from "../operator-error.js";
import { RemoteConnection } from "../serving/remote-connection.js";
import type { Service, StopOptions } from "../serving/service.js";
import { type PersistenceParts, persistenceCommands } from "./commands.js";
import { PROVENANCE_FIELD } from "./dump/dump-file.js";
import { Dumper } from "./dump/dumper.js";
import { persistenceFields } from "./info.js";
import { loadData } from "./loading/load.js";
import { LoadProgress } from "./loading/progress.js";
import { locateData, NO_DIR, type Places } from "./places.js";
import { PersisterLink } from "./store/persister-link.js";
import { SyncWaiters } from "./sync-waiters.js";
import { replyWhenDone } from "./waiting.js";
import { describeAddress, describeRisk } from "./words.js";

/** Everything that outlives the process: loading at the start, the log, RDB files, and storing at the end. */
export class Persistence implements Service, PersistenceParts {
  readonly places: Places;
  readonly log: DurableLog;
  readonly dumper: Dumper;
  readonly syncWaiters: SyncWaiters;
  loadedKeyCount = 0;

  /** The latest link. It is kept here because it must also be published to before and after its session. */
  private link: PersisterLink | undefined;
  private readonly progress: LoadProgress;
  private loading: Promise<void> | undefined;
  /** The value of `appendonly` that has been acted on. */
  private logs: boolean;
  private announced = "";
  /** The removal of history that the running CONFIG SET has asked for. */
  private historyChange: Promise<void> | undefined;

  constructor(
    readonly engine: EngineCore,
    wiring: Wiring,
    watchReplicas: () => () => number,
    isOpened: boolean,
  ) {
    this.places = locateData(engine.settings.values);
    this.logs = engine.settings.values.appendonly;
    this.log = new DurableLog(engine, {
      connect: (events) => {
        if (this.places.store === undefined) throw new OperatorError(`There is no store: ${NO_DIR}`);
        this.link = new PersisterLink(
          { spec: this.places.store, address: describeAddress(engine.settings.values, isOpened) },
          wiring,
          events,
        );
        return this.link;
      },
      report: (level, text) => engine.log(level, text),
      holdsWriters: true,
      supersededFiles: () => this.dumper.supersededFiles,
    });
    this.dumper = new Dumper(engine, this.log, this.places.dump);
    this.syncWaiters = new SyncWaiters(engine, this.log, watchReplicas);
    this.progress = new LoadProgress(engine);
    engine.commands.add(persistenceCommands(this));
    engine.info.add("persistence", () => ({
      ...persistenceFields(this),
      ...(engine.life.state === "loading" && this.progress.fields),
    }));
    engine.settings.watch("appendfsync", () => this.log.session?.applyPolicy());
    for (const name of ["store-history-seconds", "store-history-size"] as const) {
      engine.settings.watch(name, () => {
        this.historyChange = this.log.session?.applyHistoryLimits();
      });
    }
    // A promotion holds back the very next write, if the store still lacks the full sync.
    engine.settings.watch("replicaof", () => this.log.session?.checkBacklog());
  }

  /** Resolves when the persister's thread has started. It is undefined if there is no such thread. */
  get threadStarted(): Promise<void> | undefined {
    return this.link?.started;
  }

  /** False if the server was told to stop meanwhile. */
  async load(): Promise<boolean> {
    if (this.progress.isCancelled) return false;
    this.loading = loadData(this, this.logs, this.progress);
    const [outcome] = await Promise.allSettled([this.loading]);
    if (this.progress.isCancelled) return false;
    this.loadedKeyCount = this.engine.keyCount;
    if (outcome.status === "fulfilled") return true;
    throw this.engine.break(new OperatorError(messageOf(outcome.reason), outcome.reason?.code));
  }

  start(): void {
    this.switchLog()?.catch(() => {}); // CONFIG SET may have changed it during the load.
    this.announce();
  }

  step(): boolean {
    if (!this.isServing) return false;
    this.engine.setWriteError("dump", this.dumper.refusal);
    this.syncWaiters.serve();
    this.dumper.saveIfDue();
    return false;
  }

  publish(): void {
    this.link?.publish();
    if (this.engine.life.state === "serving") this.log.poll();
  }

  async stop({ save, isForced = false }: StopOptions): Promise<void> {
    const { engine, dumper } = this;
    if (engine.life.state === "loading") {
      this.progress.isCancelled = true;
      await Promise.allSettled([this.log.stop(), this.loading]);
      return;
    }
    dumper.isStopping = true;
    try {
      const isWhole = engine.life.state === "serving";
      const saving = isWhole && (save ?? dumper.isReliedOn) ? dumper.save.run() : undefined;
      await (isForced ? Promise.allSettled([saving]) : saving);
      if (isWhole) await this.storeLastWrites(isForced || save === false);
    } catch (error) {
      dumper.isStopping = false;
      throw error;
    }
    await this.log.stop().catch(this.warnOfLoss);
  }

  /** When CONFIG SET replies, the new setting's promise already holds. */
  confirmSettings(client: HostClient): Reply | Wait {
    if (!this.isServing) return OK;
    const switching = this.switchLog();
    const work = switching ?? this.historyChange;
    this.historyChange = undefined;
    this.engine.setWriteError("dump", this.dumper.refusal);
    if (switching === undefined) this.announce();
    if (work === undefined) return OK;
    return replyWhenDone(this.engine, client, work, "CONFIG SET failed (possibly related to argument 'appendonly') - ");
  }

  /** The journal that has yet to reach the AOF or the store. */
  get unwrittenBytes(): number {
    const { accepted = 0, written = 0 } = this.log.session?.status() ?? {};
    return accepted - written;
  }

  /** Call it after settings or data have changed without a request. Resolves once the change would outlive a crash. */
  async settle(): Promise<void> {
    this.engine.setWriteError("dump", this.dumper.refusal);
    await this.switchLog();
    await this.log.session?.flush();
    if (this.dumper.isReliedOn) await this.dumper.save.run();
  }

  /** As in Redis, FLUSHALL is answered only once the RDB file no longer holds the data, where that file is all there is. */
  saveFlush(connection: Connection | undefined): void {
    if (!this.dumper.isReliedOn) return;
    const saving = this.dumper.save.run();
    if (connection instanceof RemoteConnection) void connection.holdRepliesFor(saving);
  }

  /** What an RDB file of a snapshot that begins now should say of where its data came from. */
  async provenanceFields(): Promise<Record<string, string>> {
    return { [PROVENANCE_FIELD]: JSON.stringify(await this.dumper.provenance()) };
  }

  /** Whether the log has synced the journal feed up to this position. */
  isSynced(position: number): boolean {
    return this.log.session?.isSynced(position) ?? false;
  }

  private get isServing(): boolean {
    return this.engine.life.state === "serving" && !this.dumper.isStopping;
  }

  /** Throws, unless it may give them up, if stopping would lose a write that a client was told of. */
  private async storeLastWrites(mayGiveUp: boolean): Promise<void> {
    const { log } = this;
    const isTurningOn =
      this.engine.settings.values.appendonly && (log.compaction.isRunning || log.compaction.isScheduled);
    if (log.session?.needsSnapshot ?? true) await log.compaction.settled();
    const { session } = log;
    // Only a flush shows whether the store's file is still there. What a failure costs is weighed below.
    if (session?.isLost || !session?.needsSnapshot) await log.flush().catch(() => {});
    if (mayGiveUp) return;
    if (session === undefined && isTurningOn) {
      throw new OperatorError("The log could not be turned on, so the store lacks the data");
    }
    if (session !== undefined && !(await log.relation()).isStored && session.owesWrites) {
      const wayOut = "Mend it, or give them up with SHUTDOWN FORCE";
      throw new OperatorError(`${session.storeName} has not taken the last writes (${session.failure}). ${wayOut}`);
    }
  }

  /** Turns the log on or off, if `appendonly` has changed. */
  private switchLog(): Promise<void> | undefined {
    const { settings } = this.engine;
    if (settings.values.appendonly === this.logs) return undefined;
    this.logs = settings.values.appendonly;
    const switching = this.logs ? this.log.compaction.run() : this.log.end().catch(this.warnOfLoss);
    return switching.then(
      () => this.announce(),
      (error) => {
        if (!(error instanceof Cancelled) && this.log.session === undefined) {
          this.logs = false;
          settings.set("appendonly", false);
        }
        throw error;
      },
    );
  }

  private readonly warnOfLoss = (error: unknown) =>
    this.engine.log("warning", `The store was closed without its last writes: ${messageOf(error)}`);

  /** Says what can be lost, at the start and whenever that changes. */
  private announce(): void {
    const risk = describeRisk(this.engine.settings.values, this.log.session?.storeName, this.places.dump);
    if (risk !== this.announced) this.engine.log("notice", risk);
    this.announced = risk;
  }
}
