import type { EngineCore, InfoFields } from "@onelane/engine/border";
import { Cancelled } from "@onelane/persist/internal";
import { showBytes } from "../words.js";

const REPORT_EVERY_MS = 1000;

/** How far loading has come, for the log and INFO. */
export class LoadProgress {
  isCancelled = false;
  loadedBytes = 0;
  totalBytes = 0;

  private readonly startedAtMs = Date.now();
  private reportedAtMs = Date.now();

  constructor(private readonly engine: EngineCore) {}

  get elapsedMs(): number {
    return Date.now() - this.startedAtMs;
  }

  get fields(): InfoFields {
    const { loadedBytes, totalBytes } = this;
    return {
      loading_start_time: Math.floor(this.startedAtMs / 1000),
      loading_total_bytes: totalBytes,
      loading_loaded_bytes: loadedBytes,
      loading_loaded_perc: this.percent.toFixed(2),
      loading_eta_seconds: loadedBytes === 0 ? 1 : Math.ceil((this.elapsedMs / 1000) * (totalBytes / loadedBytes - 1)),
    };
  }

  /** Throws if the server has been told to stop. */
  advanceTo(loadedBytes: number, totalBytes = this.totalBytes): void {
    if (this.isCancelled) throw new Cancelled();
    this.loadedBytes = loadedBytes;
    this.totalBytes = totalBytes;
    if (Date.now() - this.reportedAtMs < REPORT_EVERY_MS) return;
    this.reportedAtMs = Date.now();
    this.engine.log("notice", `Loading: ${Math.floor(this.percent)}% of ${showBytes(this.totalBytes)}`);
  }

  private get percent(): number {
    return (100 * this.loadedBytes) / (this.totalBytes || 1);
  }
}
