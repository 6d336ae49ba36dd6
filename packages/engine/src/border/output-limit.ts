import type { HostClient } from "../lane/dispatch/host-client.js";
import type { EngineCore } from "./core.js";

/** Applies `client-output-buffer-limit` to one connection. */
export class OutputLimit {
  private overSoftLimitSinceMs = Infinity;

  /** `bytesMax` is the hard limit where the setting gives none. */
  constructor(
    private readonly engine: Pick<EngineCore, "settings" | "nowMs">,
    private readonly client: HostClient,
    private readonly bytesMax: number,
  ) {}

  get setting() {
    const limits = this.engine.settings.values["client-output-buffer-limit"];
    const kind = this.client.class;
    return kind === "pubsub" ? limits.pubsub : kind === "replica" ? limits.slave : limits.normal;
  }

  /** Whether this much unread output must drop the client. Call it whenever output grows, to time the soft limit. */
  isPassedBy(outputBytes: number): boolean {
    const { hardBytes, softBytes, softSeconds } = this.setting;
    const { nowMs } = this.engine;
    const isOverSoft = softBytes > 0 && outputBytes >= softBytes;
    this.overSoftLimitSinceMs = isOverSoft ? Math.min(this.overSoftLimitSinceMs, nowMs) : Infinity;
    return outputBytes >= (hardBytes || this.bytesMax) || nowMs - this.overSoftLimitSinceMs > 1000 * softSeconds;
  }
}
