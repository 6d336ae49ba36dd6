import type { MappingProbe } from "./mappings.js";

/**
 * Says whether the heap has memory mappings left. It estimates live memory as `MemoryPolicy` does, but leaves out
 * buffers and long strings. Those need few mappings, so they may fill more memory than V8's heap could map.
 */
export class MappingRoom {
  /** An upper bound on the live heap minus the accounted bytes. Large values, being off the heap, make it negative. */
  private unaccountedBytes = Infinity;

  constructor(
    private readonly probe: MappingProbe,
    private readonly accountedBytes: () => number,
  ) {}

  get limitBytes(): number {
    return this.probe.limitBytes;
  }

  /** Whether live memory is within `liveShare` of the limit, and live memory plus garbage within `usedShare`. */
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
