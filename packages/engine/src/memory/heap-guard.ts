import type { Clock } from "../surroundings.js";
import type { MemoryProbe } from "./probe.js";

// Shares of the probe's limit. Stored data stops well short of it, to leave room for garbage and for large replies.
const DATA_SHARE = 0.7;
/** A collection that leaves more than this has not made enough room to be worth repeating soon. */
const NEARLY_FULL_SHARE = 0.68;
/** Below this, V8 is left to collect in its own time, which it does without a long pause. */
const GARBAGE_SHARE = 0.8;
const SCRATCH_SHARE = 0.88;
/** Once this much has been deleted, a collection is sure to make room, so it need not wait its turn. */
const DROPPED_SHARE = 0.05;

/** How much may be allocated between two measurements. */
const CREDIT_BYTES = 2 ** 20;
/** However long memory stays full, forced collections take about a thirtieth of the time. */
const COLLECTION_SPACING_MAX = 30;

/**
 * Refuses allocations that could exhaust the heap, which V8 answers by aborting the process.
 *
 * A measurement counts garbage, and the account misses what is not stored data. So live memory is estimated as the
 * last trusted measurement plus the account's change since then, and garbage is collected before a first refusal.
 */
export class HeapGuard {
  /** The latest request for room for data was refused. */
  isFull = false;

  private dataCreditBytes = CREDIT_BYTES;
  private scratchCreditBytes = CREDIT_BYTES;
  /** Live memory that the account does not know of, at most. */
  private unaccountedBytes = Infinity;
  private shortSinceMs: number | undefined;
  private nextCollectionMs = -Infinity;
  private accountedAtCollection = 0;

  constructor(
    readonly probe: MemoryProbe,
    private readonly clock: Clock,
    private readonly accountedBytes: () => number,
  ) {}

  /** The use beyond which no more data is taken. */
  get dataLimitBytes(): number {
    return Math.floor(this.probe.limitBytes * DATA_SHARE);
  }

  /** Whether about this much more may be stored. */
  admitsData(bytes: number): boolean {
    this.dataCreditBytes -= bytes;
    if (this.dataCreditBytes >= 0) return true;
    const fits = this.wouldReload(bytes) && this.fits(bytes, DATA_SHARE, GARBAGE_SHARE);
    this.isFull = !fits && !(this.wouldReload(0) && this.fitsAsItIs(0, DATA_SHARE, GARBAGE_SHARE));
    this.dataCreditBytes = fits ? CREDIT_BYTES : -1;
    return fits;
  }

  /** Keys can share a string, as after COPY, that a restart loads once for each. The account counts it for each too. */
  wouldReload(moreBytes: number): boolean {
    return this.probe.emptyBytes + this.accountedBytes() + moreBytes <= this.dataLimitBytes;
  }

  /** Whether this much may be used until the request has been answered. */
  admitsScratch(bytes: number): boolean {
    this.scratchCreditBytes -= bytes;
    // The result may be stored, which the next write must then find out.
    this.dataCreditBytes -= bytes;
    if (this.scratchCreditBytes >= 0) return true;
    const fits = this.fits(bytes, SCRATCH_SHARE, SCRATCH_SHARE);
    this.scratchCreditBytes = fits ? CREDIT_BYTES : -1;
    return fits;
  }

  private fits(bytes: number, liveShare: number, usedShare: number): boolean {
    if (this.fitsAsItIs(bytes, liveShare, usedShare)) return true;
    if (bytes > this.probe.limitBytes * liveShare || !this.mayCollect) return false;
    const startMs = this.clock.monotonicMs();
    this.collect();
    const fits = this.fitsAsItIs(bytes, liveShare, usedShare);
    if (!fits || !this.fitsAsItIs(0, NEARLY_FULL_SHARE, usedShare)) this.postponeCollection(startMs);
    else this.shortSinceMs = undefined;
    return fits;
  }

  private get mayCollect(): boolean {
    const droppedBytes = this.accountedAtCollection - this.accountedBytes();
    return droppedBytes > this.probe.limitBytes * DROPPED_SHARE || this.clock.monotonicMs() >= this.nextCollectionMs;
  }

  private fitsAsItIs(bytes: number, liveShare: number, usedShare: number): boolean {
    const { limitBytes } = this.probe;
    const usedBytes = this.probe.usedBytes();
    const accountedBytes = this.accountedBytes();
    const liveBytes = Math.min(accountedBytes + this.unaccountedBytes, usedBytes);
    this.unaccountedBytes = liveBytes - accountedBytes;
    return liveBytes + bytes <= limitBytes * liveShare && usedBytes + bytes <= limitBytes * usedShare;
  }

  private collect(): void {
    this.probe.collectGarbage();
    this.accountedAtCollection = this.accountedBytes();
    this.unaccountedBytes = this.probe.usedBytes() - this.accountedBytes();
  }

  /** The wait grows with the shortage, so that a brief one, whose cause has become garbage, ends soon. */
  private postponeCollection(startMs: number): void {
    const nowMs = this.clock.monotonicMs();
    const waitMsMax = (nowMs - startMs) * COLLECTION_SPACING_MAX;
    if (this.shortSinceMs === undefined || startMs > this.nextCollectionMs + waitMsMax) this.shortSinceMs = startMs;
    this.nextCollectionMs = nowMs + Math.min(nowMs - this.shortSinceMs, waitMsMax);
  }
}
