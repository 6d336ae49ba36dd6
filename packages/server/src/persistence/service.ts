import { existsSync } from "node:fs";
import { type Client, OK, type Reply, type Wait } from "@onelane/engine/internal";
import { messageOf } from "@onelane/persist/internal";
import type { Service, ServiceContext, StopOptions } from "../engine/service.js";
import { OperatorError } from "../operator-error.js";
import { type PersistenceParts, persistenceCommands } from "./commands.js";
import { Dumper } from "./dump/dumper.js";
import { persistenceFields } from "./info.js";
import { loadNewest } from "./loading/load.js";
import { LoadProgress } from "./loading/progress.js";
import { findRedisFiles } from "./loading/redis-files.js";
import { AppendLog } from "./log/append-log.js";
import { locateData, type Places } from "./places.js";
import { Cancelled } from "./snapshot-job.js";
import { SyncWaiters } from "./sync-waiters.js";
import { replyWhenDone } from "./waiting.js";
import { describeRisk, log } from "./words.js";

/** Everything that outlives the process: loading at the start, the log, RDB files, and storing at the end. */
export class Persistence implements Service, PersistenceParts {
  readonly appendLog: AppendLog;
  readonly dumper: Dumper;
  readonly syncWaiters: SyncWaiters;

  private readonly places: Places;
  private loading: { readonly progress: LoadProgress; readonly done: Promise<void> } | undefined;
  private isServing = false;
  /** The value of `appendonly` that has been acted on. */
  private logs: boolean;
  private announced = "";

  constructor(readonly context: ServiceContext) {
    const { lane } = context;
    this.places = locateData(lane.settings.values);
    this.logs = lane.settings.values.appendonly;
    this.appendLog = new AppendLog(context, this.places.store);
    this.dumper = new Dumper(context, this.appendLog, this.places.redis?.dump);
    this.syncWaiters = new SyncWaiters(context, this.appendLog);
    lane.commands.add(persistenceCommands(this));
    lane.info.add("persistence", () => ({ ...persistenceFields(this), ...this.loading?.progress.fields }));
    lane.confirmSettings = (client) => this.confirmSettings(client);
  }

  async start(): Promise<void> {
    const progress = new LoadProgress(this.context);
    this.loading = { progress, done: this.load(progress) };
    const [outcome] = await Promise.allSettled([this.loading.done]);
    // Half-loaded data must never be served, so after a stop this never resolves.
    if (progress.isCancelled) return new Promise(() => {});
    if (outcome.status === "rejected") throw new OperatorError(messageOf(outcome.reason));
    this.loading = undefined;
    this.isServing = true;
    this.dumper.markSaved();
    this.switchLog()?.catch(() => {});
    this.announce();
  }

  step(): boolean {
    if (!this.isServing) return false;
    this.updateRefusal();
    this.syncWaiters.serve();
    this.appendLog.compactIfDue();
    this.dumper.saveIfDue();
    return false;
  }

  publish(): void {
    this.appendLog.publish();
  }

  async stop({ save, isForced = false }: StopOptions): Promise<void> {
    if (this.loading !== undefined) {
      this.loading.progress.isCancelled = true;
      await Promise.allSettled([this.appendLog.stop(true), this.loading.done]);
      return;
    }
    const wasServing = this.isServing;
    this.isServing = false;
    try {
      const saves = wasServing && !this.context.snapshots.isReplacing && (save ?? this.dumper.isReliedOn);
      if (saves) await (isForced ? Promise.allSettled([this.dumper.save.run()]) : this.dumper.save.run());
      await this.appendLog.stop(isForced || save === false);
    } catch (error) {
      this.isServing = wasServing;
      throw error;
    }
  }

  private async load(progress: LoadProgress): Promise<void> {
    const { context, appendLog, logs } = this;
    const { store: spec, storeFile, redis } = this.places;
    const mayExist = spec !== undefined && (storeFile === undefined || existsSync(storeFile));
    const store = logs || mayExist ? await appendLog.open(!logs) : undefined;
    try {
      const files = await loadNewest(
        context,
        { store, files: redis && (await findRedisFiles(redis)), willLog: logs },
        progress,
      );
      appendLog.storeTimeMs = files?.storeTimeMs ?? store?.facts.timeMs ?? 0;
      if (logs && store !== undefined) await appendLog.begin(store, files === undefined);
    } finally {
      if (appendLog.session === undefined) await store?.link.close();
    }
  }

  /** When CONFIG SET replies, the new setting's promise already holds. */
  private confirmSettings(client: Client): Reply | Wait {
    if (!this.isServing) return OK;
    const switching = this.switchLog();
    this.updateRefusal();
    if (switching === undefined) {
      this.announce();
      return OK;
    }
    return replyWhenDone(
      this.context,
      client,
      switching,
      "CONFIG SET failed (possibly related to argument 'appendonly') - ",
    );
  }

  /** Turns the log on or off, if `appendonly` has changed. */
  private switchLog(): Promise<void> | undefined {
    const { settings } = this.context.lane;
    if (settings.values.appendonly === this.logs) return undefined;
    this.logs = settings.values.appendonly;
    const switching = this.logs ? this.appendLog.rewrite.run() : this.appendLog.end();
    return switching.then(
      () => this.announce(),
      (error) => {
        if (!(error instanceof Cancelled) && this.appendLog.session === undefined) {
          this.logs = false;
          settings.set("appendonly", false);
        }
        throw error;
      },
    );
  }

  private updateRefusal(): void {
    this.context.lane.conditions.diskError = this.appendLog.refusal ?? this.dumper.refusal;
  }

  /** Says what can be lost, at the start and whenever that changes. */
  private announce(): void {
    const risk = describeRisk(
      this.context.lane.settings.values,
      this.appendLog.session?.storeName,
      this.places.redis?.dump,
    );
    if (risk !== this.announced) log(this.context, "notice", risk);
    this.announced = risk;
  }
}
