/** How fast a counter rose between its last two samples. */
export class Rate {
  perSecond = 0;

  private total = 0;
  private sampledAtMs = -Infinity;

  /** A counter that has been reset counts as having stood still. */
  sample(total: number, nowMs: number): void {
    if (nowMs <= this.sampledAtMs) return;
    this.perSecond = (1000 * Math.max(total - this.total, 0)) / (nowMs - this.sampledAtMs);
    this.total = total;
    this.sampledAtMs = nowMs;
  }
}
