import type { FieldExpiries } from "./field-expiries.js";

export interface ReadonlyHash {
  /** How many fields a client sees. */
  readonly liveCount: number;
  /** A compact hash is scanned in one step. */
  readonly isCompact: boolean;
  get(field: string): string | undefined;
  /** The field must be one that `get` finds. */
  expiryOf(field: string): number | undefined;
  /** Counts expired fields too. Positions run from 0 to size - 1, and callers skip those that fail `isLiveAt`. */
  readonly size: number;
  isLiveAt(position: number): boolean;
  keyAt(position: number): string;
  valueAt(position: number): string;
}

/**
 * A view of a hash that hides its expired fields. Such fields remain in the hash on a replica, during a pause, and when
 * more have expired at once than one command may remove.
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
