import type { MappingProbe } from "./mappings.js";

/**
 * Says whether the heap has memory mappings left. It estimates what is alive as `MemoryPolicy` does, but for the heap
 * alone, so that large values may fill a machine that has more memory than V8 can map.
 */
export class MappingRoom {
  /** What is mapped and alive beyond the account, at most. It is negative where the account has large values. */
  private unaccountedBytes = Infinity;

  constructor(
    private readonly probe: MappingProbe,
    private readonly accountedBytes: () => number,
  ) {}

  get limitBytes(): number {
    return this.probe.limitBytes;
  }

  /** Whether what is alive is within the first share of the limit, and within the second if its garbage counts too. */
  isWithin(liveShare: number, usedShare = liveShare): boolean {
    const usedBytes = this.probe.measure();
    const accountedBytes = this.accountedBytes();
    const liveBytes = Math.min(accountedBytes + this.unaccountedBytes, usedBytes);
    this.unaccountedBytes = liveBytes - accountedBytes;
    return liveBytes <= this.limitBytes * liveShare && usedBytes <= this.limitBytes * usedShare;
  }

  noteCollection(): void {
    this.unaccountedBytes = this.probe.measure() - this.accountedBytes();
  }
}
