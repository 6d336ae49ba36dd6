import { existsSync } from "node:fs";
import { type EngineCore, PORTABLE_VERSION, type StartSnapshot } from "@onelane/engine/border";
import { type DurableLog, renameFile, SnapshotJob } from "@onelane/persist/internal";
import { type Provenance, stateOf, writeDump } from "./dump-file.js";
import { fingerprintOf } from "./fingerprint.js";

const SAVING_FAILS =
  "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that " +
  "may modify the data set are disabled, because this instance is configured to report errors during writes if RDB " +
  "snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error.";

/** Redis's files as they were found at the start. */
export interface FoundFiles {
  /** Each was loaded or passed over, so none holds anything newer than the engine does. */
  readonly fingerprints: readonly string[];
  /** The dump's, if it was passed over and holds other data than was loaded. */
  readonly passedOver: string | undefined;
}

/** Writes the RDB file: on request, and at the save points while the log is off. */
export class Dumper {
  readonly save: SnapshotJob;
  /** On the engine's clock. */
  lastSaveAtMs: number;
  /** Whether the server is stopping, so that a save is not one that a client has asked for. */
  isStopping = false;

  private savedChangeCount = 0;
  private found: FoundFiles = { fingerprints: [], passedOver: undefined };
  private savedFingerprints: string[] = [];

  constructor(
    private readonly engine: EngineCore,
    private readonly log: DurableLog,
    readonly path: string | undefined,
  ) {
    const report = engine.log.bind(engine);
    this.save = new SnapshotJob(engine, report, `Saving ${path ?? "an RDB file"}`, (start) => this.write(start));
    this.lastSaveAtMs = engine.nowMs;
  }

  get unsavedChanges(): number {
    return Math.max(0, this.engine.changeCount - this.savedChangeCount);
  }

  /** Whether the file is all that keeps the data. */
  get isReliedOn(): boolean {
    const { values } = this.engine.settings;
    return !values.appendonly && values.save.length > 0 && this.path !== undefined;
  }

  /** The answer to writes while they could not be saved. */
  get refusal(): string | undefined {
    const isFailing = this.save.consecutiveFailures > 0 && this.isReliedOn;
    return isFailing && this.engine.settings.values["stop-writes-on-bgsave-error"] ? SAVING_FAILS : undefined;
  }

  /** Fingerprints of the files that hold nothing newer than the engine does. */
  get supersededFiles(): string[] {
    return [...this.savedFingerprints, ...this.found.fingerprints];
  }

  /** What has just been loaded needs no saving. */
  noteLoaded(found: FoundFiles): void {
    this.found = found;
    this.savedChangeCount = this.engine.changeCount;
  }

  saveIfDue(): void {
    if (!this.isReliedOn || !this.save.mayRunByItself) return;
    const { settings, nowMs } = this.engine;
    // A clock that has been set back must not put off the save points.
    this.lastSaveAtMs = Math.min(this.lastSaveAtMs, nowMs);
    const isDue = settings.values.save.some(
      ({ seconds, changes }) => this.unsavedChanges >= changes && nowMs - this.lastSaveAtMs >= 1000 * seconds,
    );
    if (isDue || this.save.consecutiveFailures > 0) this.save.begin();
  }

  /** For a snapshot that begins now. */
  async provenance(): Promise<Provenance> {
    const isLogOff = this.log.session === undefined;
    const { mark, isStored } = await this.log.relation();
    return { store: stateOf(mark), isStored, isLogOff, supersedes: this.found.fingerprints };
  }

  private async write(start: StartSnapshot): Promise<void> {
    const { engine, path } = this;
    if (path === undefined) throw new Error("this server has no dir, or its dbfilename is empty");
    const { changeCount } = engine;
    const walk = start(PORTABLE_VERSION);
    await writeDump(path, walk, await this.provenance(), () => this.setAsideIfPassedOver(path));
    this.savedFingerprints = [await fingerprintOf([path])];
    this.savedChangeCount = changeCount;
    this.lastSaveAtMs = engine.nowMs;
  }

  /** It may be a backup that someone meant to restore. Beside a log, SAVE and BGSAVE replace it, as they were asked to. */
  private async setAsideIfPassedOver(path: string): Promise<void> {
    if (this.found.passedOver === undefined || (this.engine.settings.values.appendonly && !this.isStopping)) return;
    if (!existsSync(path) || (await fingerprintOf([path])) !== this.found.passedOver) return;
    let number = 1;
    while (existsSync(`${path}.passed-over-${number}`)) number++;
    const aside = `${path}.passed-over-${number}`;
    await renameFile(path, aside);
    const wayBack = `To load it, stop the server, move the store and any AOF away, and rename it to ${path}`;
    this.engine.log("warning", `${path} was not loaded at the start, so it has been kept as ${aside}. ${wayBack}`);
  }
}
