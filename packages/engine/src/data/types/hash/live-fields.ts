import type { FieldExpiries } from "./field-expiries.js";

export interface ReadonlyHash {
  /** How many fields a client sees. */
  readonly liveCount: number;
  /** A compact hash is scanned in one step. */
  readonly isCompact: boolean;
  get(field: string): string | undefined;
  /** Only for a field that `get` finds. */
  expiryOf(field: string): number | undefined;
  /** Positions run from 0 to size - 1, and follow `Dict`'s rule for scans. Those that are not live must be skipped. */
  readonly size: number;
  isLiveAt(position: number): boolean;
  keyAt(position: number): string;
  valueAt(position: number): string;
}

/**
 * A hash without the fields whose time has passed. Those are still there on a replica, in a pause, and while more have
 * expired at once than one command should wait for.
 */
export class LiveFields implements ReadonlyHash {
  constructor(
    private readonly hash: ReadonlyHash,
    private readonly expiries: FieldExpiries,
    private readonly nowMs: number,
  ) {}

  get liveCount(): number {
    return this.hash.size - this.expiries.countBefore(this.nowMs);
  }

  get isCompact(): boolean {
    return this.hash.isCompact;
  }

  get size(): number {
    return this.hash.size;
  }

  get(field: string): string | undefined {
    return this.expiries.hasPassed(field, this.nowMs) ? undefined : this.hash.get(field);
  }

  expiryOf(field: string): number | undefined {
    return this.hash.expiryOf(field);
  }

  isLiveAt(position: number): boolean {
    return !this.expiries.hasPassed(this.keyAt(position), this.nowMs);
  }

  keyAt(position: number): string {
    return this.hash.keyAt(position);
  }

  valueAt(position: number): string {
    return this.hash.valueAt(position);
  }
}
