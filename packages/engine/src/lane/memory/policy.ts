import { forgetReturnedFrames, type ScriptHeap } from "@onelane/lua";
import { codedError } from "../../base/coded-error.js";
import type { Clock } from "../../base/surroundings.js";
import { machineMemoryBytes } from "./heap.js";
import { MappingRoom } from "./mapping-room.js";
import type { MemoryProbe } from "./probe.js";
import { HEAP_SHARE, MACHINE_SHARE } from "./shares.js";

/** How much may be allocated between two measurements. */
const CREDIT_BYTES = 2 ** 20;
const LOADING_CREDIT_BYTES = 256 * 1024;
const DEAD_BUFFER_BYTES_MIN = 16 * 2 ** 20;
/** However long memory stays full, forced collections take about a thirtieth of the time. */
const COLLECTION_SPACING_MAX = 30;
const STEADY_COLLECTIONS_MIN = 3;

const MORE_MEMORY = "Raise it with NODE_OPTIONS=--max-old-space-size=<MiB>, or add memory";
const MORE_MAPPINGS = "Raise the system's limit on memory mappings, as with sysctl vm.max_map_count=1048576";

function tooLarge(heapBytes: number, wayOut = MORE_MEMORY): Error {
  const heap = `a heap of ${Math.round(heapBytes / 2 ** 20)} MiB`;
  return codedError("too-large", `The data does not fit in ${heap}. Nothing stored was lost. ${wayOut}`);
}

/**
 * Decides whether an allocation may go ahead, because V8 aborts the process if the heap is exhausted.
 *
 * A measurement of the heap includes garbage, and the account (see `MemoryLimits`) misses temporary memory. So we
 * estimate live memory as the last trusted measurement plus the account's change, and collect before refusing.
 */
export class MemoryPolicy implements ScriptHeap {
  /** Whether the latest check found no room for any more data. */
  isFull = false;
  /** What all clients together may hold, unless `maxmemory-clients` says otherwise. */
  readonly clientBytesMax = machineMemoryBytes() * MACHINE_SHARE.clients;

  /** Set under `maxmemory`: we then free dead buffers early, which keeps the process small but slows large values. */
  isFrugal = false;

  private leastExternalBytes = 0;
  private dataCreditBytes = CREDIT_BYTES;
  private scratchCreditBytes = CREDIT_BYTES;
  private loadingCreditBytes = LOADING_CREDIT_BYTES;
  private bufferCreditBytes = CREDIT_BYTES;
  /** An upper bound on the live memory that the account does not include. */
  private unaccountedBytes = Infinity;
  private shortSinceMs: number | undefined;
  private nextCollectionMs = -Infinity;
  private accountedAtCollection = 0;
  /** What a load's last collection left on the heap, and how many collections in a row have found it hardly growing. */
  private loadedBytes = 0;
  private steadyCount = 0;
  private readonly mappings: MappingRoom | undefined;

  constructor(
    private readonly probe: MemoryProbe,
    private readonly clock: Clock,
    private readonly accountedBytes: () => number,
  ) {
    this.mappings = probe.mappings && new MappingRoom(probe.mappings, accountedBytes);
  }

  bytesFor(use: keyof typeof HEAP_SHARE): number {
    return Math.floor(this.probe.limitBytes * HEAP_SHARE[use]);
  }

  /** Like `bytesFor`, for small objects. They are all on the heap, so the limit on mappings may leave them less. */
  heapBytesFor(use: keyof typeof HEAP_SHARE): number {
    return Math.floor(Math.min(this.probe.limitBytes, this.mappings?.limitBytes ?? Infinity) * HEAP_SHARE[use]);
  }

  /** The memory in use, with garbage. On a shared heap we leave buffers out, since they may be the application's. */
  get measuredBytes(): number {
    const { heapBytes, externalBytes } = this.probe.measure();
    return this.probe.isShared ? heapBytes : heapBytes + externalBytes;
  }

  /** Whether a cache should evict though its account is within bounds. It never evicts for an application's sake. */
  get needsRelief(): boolean {
    return this.isFull && !this.probe.isShared && !this.admitsData(0);
  }

  /** Whether about this much more may be stored. */
  admitsData(bytes: number): boolean {
    this.dataCreditBytes -= bytes;
    if (this.dataCreditBytes >= 0) return true;
    if (this.isFrugal) this.freeDeadBuffers();
    const fits = this.wouldReload(bytes) && this.fits(bytes, HEAP_SHARE.data, HEAP_SHARE.live);
    this.isFull = !fits && !(this.wouldReload(0) && this.fitsAsItIs(0, HEAP_SHARE.data, HEAP_SHARE.live));
    this.dataCreditBytes = fits ? CREDIT_BYTES : -1;
    return fits;
  }

  /** Whether this much fits within `HEAP_SHARE.scratch`. It collects garbage if needed, even if it has just done so. */
  fitsAtAll(bytes: number): boolean {
    const fits = () => this.fitsAsItIs(bytes, HEAP_SHARE.scratch, HEAP_SHARE.scratch);
    if (fits()) return true;
    if (this.accountedBytes() + bytes > this.bytesFor("scratch")) return false;
    this.collectGarbage();
    return fits();
  }

  /** Whether a restart could load the data. Keys that share a string, as after COPY, then get a copy each. */
  wouldReload(moreBytes: number): boolean {
    return this.probe.emptyBytes + this.accountedBytes() + moreBytes <= this.bytesFor("data");
  }

  /** Whether this much may be used until the request has been answered. */
  admitsScratch(bytes: number): boolean {
    this.scratchCreditBytes -= bytes;
    // The command may store its result, so this also brings the next measurement for a write closer.
    this.dataCreditBytes -= bytes;
    if (this.scratchCreditBytes >= 0) return true;
    const fits = this.fits(bytes, HEAP_SHARE.scratch, HEAP_SHARE.scratch);
    this.scratchCreditBytes = fits ? CREDIT_BYTES : -1;
    return fits;
  }

  /**
   * Throws "too-large" once the writes of a store or a primary, which cannot be refused one by one, nearly fill the
   * heap. Buffers are not measured here, since a large value passes through several on its way in. The account covers
   * the buffers that stay, and the others are freed early when memory is short.
   */
  checkRoomToLoad(pendingBytes = 0): void {
    const { probe, mappings } = this;
    const { heapBytesMax } = probe;
    const fits = (share: number) =>
      probe.measure().heapBytes <=
      Math.min(heapBytesMax * share, heapBytesMax * HEAP_SHARE.loadingScratch - pendingBytes);
    this.loadingCreditBytes = LOADING_CREDIT_BYTES;
    this.checkAccountToLoad(0);
    // Every collection is followed by the stricter check, since V8 aborts after a few that leave its heap nearly full.
    if (!this.freeDeadBuffersToLoad(pendingBytes)) {
      // V8's own collections count too, so the heap may pass `live` only once the excess has proved to be garbage.
      const share = this.steadyCount >= STEADY_COLLECTIONS_MIN ? HEAP_SHARE.loadingGarbage : HEAP_SHARE.live;
      if (fits(share) && this.hasMappings(HEAP_SHARE.loadingScratch)) return;
      this.collectGarbage();
    }
    this.noteGrowth();
    if (!fits(HEAP_SHARE.live)) throw tooLarge(heapBytesMax);
    if (mappings?.isWithin(HEAP_SHARE.scratch) === false) throw tooLarge(mappings.limitBytes, MORE_MAPPINGS);
  }

  /** Collects garbage if this much more would not fit otherwise. It never throws, so it may run in mid-transaction. */
  makeRoomToLoad(bytes: number): void {
    this.bufferCreditBytes -= bytes;
    if (this.bufferCreditBytes < 0) this.freeDeadBuffersToLoad(bytes);
  }

  /** A snapshot reports each chunk here, since its chunks become garbage once they have been handed on. */
  noteSaved(bytes: number): void {
    this.bufferCreditBytes -= bytes;
    if (this.bufferCreditBytes < 0 && this.isShortOfRoom(0)) this.freeDeadBuffers();
  }

  /** Throws "too-large" if the account, plus `otherBytes` that are held elsewhere, is more than may be loaded. */
  checkAccountToLoad(otherBytes: number): void {
    const { heapBytesMax, emptyBytes } = this.probe;
    if (emptyBytes + this.accountedBytes() + otherBytes > heapBytesMax * HEAP_SHARE.live) throw tooLarge(heapBytesMax);
  }

  /** Like `checkRoomToLoad`, but cheap enough to precede every stored command. */
  reserveToLoad(bytes: number): void {
    this.loadingCreditBytes -= bytes;
    if (this.loadingCreditBytes < 0) this.checkRoomToLoad(bytes);
  }

  /** A script is charged only for growth during its run, so the application's own buffers do no harm here. */
  measureForScript(pendingBytes: number): ReturnType<ScriptHeap["measureForScript"]> {
    const { heapBytes, externalBytes } = this.probe.measure();
    const hasRoom =
      heapBytes + pendingBytes <= this.probe.heapBytesMax * HEAP_SHARE.live && this.hasMappings(HEAP_SHARE.live);
    return { usedBytes: heapBytes + externalBytes, hasRoom };
  }

  collectGarbage(): void {
    forgetReturnedFrames();
    this.probe.collectGarbage();
    this.accountedAtCollection = this.accountedBytes();
    this.unaccountedBytes = this.measuredBytes - this.accountedAtCollection;
    this.mappings?.noteCollection();
  }

  /** A load counts as growing if it has taken a quarter of the room that the collection before had left. */
  private noteGrowth(): void {
    const { heapBytes } = this.probe.measure();
    const roomBytes = this.probe.heapBytesMax * HEAP_SHARE.live - this.loadedBytes;
    this.steadyCount = heapBytes - this.loadedBytes > roomBytes / 4 ? 0 : this.steadyCount + 1;
    this.loadedBytes = heapBytes;
  }

  private hasMappings(liveShare: number, usedShare = liveShare): boolean {
    return this.mappings?.isWithin(liveShare, usedShare) ?? true;
  }

  private freeDeadBuffersToLoad(pendingBytes: number): boolean {
    return this.isShortOfRoom(pendingBytes) && this.freeDeadBuffers(pendingBytes, this.bytesFor("deadBuffers"));
  }

  /** Whether dead buffers are worth a collection. On a shared heap we cannot tell ours from the application's. */
  private isShortOfRoom(pendingBytes: number): boolean {
    this.bufferCreditBytes = CREDIT_BYTES;
    return !this.probe.isShared && this.measuredBytes + pendingBytes > this.bytesFor("cache");
  }

  /**
   * Collects garbage if many dead buffers may have piled up, as V8 would allow 64 MB or more. Returns whether it did. A
   * collection takes longer on a larger heap, so a larger heap tolerates more of them.
   */
  private freeDeadBuffers(pendingBytes = 0, deadBytesMax = Infinity): boolean {
    const { heapBytes, externalBytes } = this.probe.measure();
    this.leastExternalBytes = Math.min(this.leastExternalBytes, externalBytes);
    const allowedBytes = Math.min(Math.max(DEAD_BUFFER_BYTES_MIN, heapBytes), deadBytesMax);
    if (externalBytes + pendingBytes - this.leastExternalBytes < allowedBytes) return false;
    this.collectGarbage();
    this.leastExternalBytes = this.probe.measure().externalBytes;
    return true;
  }

  private fits(bytes: number, liveShare: number, usedShare: number): boolean {
    if (this.fitsAsItIs(bytes, liveShare, usedShare)) return true;
    if (bytes > this.probe.limitBytes * liveShare || !this.mayCollect) return false;
    const startMs = this.clock.monotonicMs();
    this.collectGarbage();
    const fits = this.fitsAsItIs(bytes, liveShare, usedShare);
    if (!fits || !this.fitsAsItIs(0, HEAP_SHARE.nearlyFull, usedShare)) this.postponeCollection(startMs);
    else this.shortSinceMs = undefined;
    return fits;
  }

  private get mayCollect(): boolean {
    const deletedBytes = this.accountedAtCollection - this.accountedBytes();
    return deletedBytes > this.heapBytesFor("deleted") || this.clock.monotonicMs() >= this.nextCollectionMs;
  }

  private fitsAsItIs(bytes: number, liveShare: number, usedShare: number): boolean {
    const { limitBytes } = this.probe;
    const usedBytes = this.measuredBytes;
    const accountedBytes = this.accountedBytes();
    const liveBytes = Math.min(accountedBytes + this.unaccountedBytes, usedBytes);
    this.unaccountedBytes = liveBytes - accountedBytes;
    const fits = liveBytes + bytes <= limitBytes * liveShare && usedBytes + bytes <= limitBytes * usedShare;
    return fits && this.hasMappings(liveShare, usedShare);
  }

  /** The wait grows with the length of the shortage, so that we soon notice the end of a brief one. */
  private postponeCollection(startMs: number): void {
    const nowMs = this.clock.monotonicMs();
    const waitMsMax = (nowMs - startMs) * COLLECTION_SPACING_MAX;
    if (this.shortSinceMs === undefined || startMs > this.nextCollectionMs + waitMsMax) this.shortSinceMs = startMs;
    this.nextCollectionMs = nowMs + Math.min(nowMs - this.shortSinceMs, waitMsMax);
  }
}
