import { PORTABLE_VERSION, ReplyError } from "@onelane/engine/internal";
import type { ServiceContext } from "../../engine/service.js";
import type { StartSnapshot } from "../../engine/snapshot-queue.js";
import type { AppendLog } from "../log/append-log.js";
import { NO_DIR } from "../places.js";
import { SnapshotJob } from "../snapshot-job.js";
import { type Lineage, writeDump } from "./dump-file.js";

const SAVING_FAILS = new ReplyError(
  "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that " +
    "may modify the data set are disabled, because this instance is configured to report errors during writes if RDB " +
    "snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error.",
);

/** Writes the RDB file: on request, and at the save points while the log is off. */
export class Dumper {
  readonly save: SnapshotJob;
  /** On the lane's clock. */
  lastSaveAtMs: number;
  private savedChangeCount = 0;

  constructor(
    private readonly context: ServiceContext,
    private readonly appendLog: AppendLog,
    readonly path: string | undefined,
  ) {
    this.save = new SnapshotJob(context, `Saving ${path ?? "an RDB file"}`, (start) => this.write(start));
    this.lastSaveAtMs = context.lane.nowMs;
  }

  get unsavedChanges(): number {
    return Math.max(0, this.context.lane.shared.changeCount - this.savedChangeCount);
  }

  /** Whether the file is all that keeps the data. */
  get isReliedOn(): boolean {
    const { values } = this.context.lane.settings;
    return !values.appendonly && values.save.length > 0 && this.path !== undefined;
  }

  /** The answer to writes while they could not be saved. */
  get refusal(): ReplyError | undefined {
    const isFailing = this.save.consecutiveFailures > 0 && this.isReliedOn;
    return isFailing && this.context.lane.settings.values["stop-writes-on-bgsave-error"] ? SAVING_FAILS : undefined;
  }

  /** What has just been loaded needs no saving. */
  markSaved(): void {
    this.savedChangeCount = this.context.lane.shared.changeCount;
  }

  saveIfDue(): void {
    if (!this.isReliedOn || !this.save.mayRunByItself) return;
    const { settings, nowMs } = this.context.lane;
    const isDue = settings.values.save.some(
      ({ seconds, changes }) => this.unsavedChanges >= changes && nowMs - this.lastSaveAtMs >= 1000 * seconds,
    );
    if (isDue || this.save.consecutiveFailures > 0) this.save.begin();
  }

  private async write(start: StartSnapshot): Promise<void> {
    if (this.path === undefined) throw new Error(NO_DIR);
    const { lane } = this.context;
    const { changeCount } = lane.shared;
    const walk = start(PORTABLE_VERSION);
    await writeDump(this.path, walk, await this.lineage());
    this.savedChangeCount = changeCount;
    this.lastSaveAtMs = lane.nowMs;
  }

  /** A dump of data that the store has too is never the newer of the two. */
  private async lineage(): Promise<Lineage> {
    const nowMs = Date.now();
    const syncedMs = await this.appendLog.syncedTimeMs();
    if (syncedMs !== undefined) return { timeMs: syncedMs, storeTimeMs: syncedMs };
    const storeTimeMs = this.appendLog.session === undefined ? this.appendLog.storeTimeMs : 0;
    return { timeMs: Math.max(nowMs, storeTimeMs + 1), storeTimeMs };
  }
}
