import { err } from "../../base/protocol/errors.js";
import { ReplyError } from "../../base/protocol/reply.js";
import type { Settings } from "../../base/settings/settings.js";
import { REGISTRY_NAMES_MAX } from "../../base/structures/registry.js";
import type { Clock, Logger } from "../../base/surroundings.js";
import type { Keyspace } from "../../data/keyspace/keyspace.js";
import { Packing } from "./packing.js";
import { MemoryPolicy } from "./policy.js";
import type { MemoryProbe } from "./probe.js";
import { Victims } from "./victims.js";

/** The memory that an empty database takes. */
const DATABASE_BYTES = 2048;
const EVICTIONS_PER_CLOCK_READING = 16;
/** How much is evicted at a time if the heap fills up although the account is within its limit. */
const RELIEF_BYTES = 2 ** 20;
/** A cache evicts ahead of a write above this size. Smaller writes fit in the room above `HEAP_SHARE.cache`. */
const LARGE_WRITE_BYTES = 2 ** 20;
/** A write is in memory three times at once: as a request, as a value and in the journal. */
const COPIES_OF_A_WRITE = 3;
const SAVED_BYTES_MIN = 8 * 2 ** 20;
const SAVED_SHARE = 1 / 32;
/** The memory that it takes to watch a key or to block on it, not counting the key's name. */
const INTEREST_BYTES = 384;

export const OUT_OF_MEMORY = new ReplyError("OOM command not allowed when used memory > 'maxmemory'.");
export const HEAP_FULL = new ReplyError("OOM command not allowed when used memory is near the engine's heap limit.");
const TOO_MANY_INTERESTS = err(`At most ${REGISTRY_NAMES_MAX} keys of a database may be watched, or waited for`);

/** Where the running request came from. Only a client's request can be refused for lack of memory. */
export type Requester = "client" | "primary" | "store";

/** Redis's scale for `maxmemory-eviction-tenacity`. */
function sliceMs(tenacity: number): number {
  if (tenacity === 100) return Infinity;
  return tenacity <= 10 ? 0.05 * tenacity : 0.5 * 1.15 ** (tenacity - 10);
}

/**
 * Keeps "the account", which is our running estimate of the memory in use, and which INFO shows as `used_memory`. It
 * evicts keys to hold the account within `maxmemory`, and turns the refusals of `MemoryPolicy` into error replies.
 */
export class MemoryLimits {
  readonly policy: MemoryPolicy;
  readonly packing: Packing;
  isLimited = false;
  /** Whether the current request began over `maxmemory` with nothing left to evict. Scripts read this. */
  isOverLimit = false;
  /** A slice of eviction ran out of time, and the next tick should go on. */
  isEvicting = false;
  /** Whether the policy is an LRM one, under which only writes count as use of a key. */
  ranksByWrites = false;
  /** The Unix time at which `peakBytes` was first read. */
  peakAtMs = 0;

  private readonly victims: Victims;
  private readonly overheads: (() => number)[] = [];
  /** The account when the last slice ended. The next always gets back to it, so writers cannot outrun eviction. */
  private reachedBytes = Infinity;
  private highestBytes = 0;

  constructor(
    private readonly keyspace: Keyspace,
    private readonly settings: Settings,
    private readonly host: Logger & { readonly clock: Clock; readonly memory: MemoryProbe },
    private readonly requester: () => Requester,
  ) {
    const { shared } = keyspace;
    const heldBytes = () => this.usedBytes + shared.journal.pendingBytes;
    this.policy = new MemoryPolicy(host.memory, host.clock, heldBytes);
    this.packing = new Packing(
      keyspace,
      () => Math.min(settings.values.maxmemory || Infinity, this.policy.bytesFor("cache")) - this.usedBytes,
    );
    this.victims = new Victims(keyspace, settings.values);
    settings.watch("maxmemory", (bytes) => {
      const dataLimitBytes = this.policy.bytesFor("data");
      if (bytes > dataLimitBytes)
        host.log("warning", `maxmemory is more than the ${dataLimitBytes} bytes of data that the heap can hold`);
      this.isLimited = bytes > 0;
      this.policy.isFrugal = this.isLimited && !host.memory.isShared;
      this.isOverLimit = false;
      this.isEvicting = this.isLimited;
      this.reachedBytes = Infinity;
    });
    settings.watch("maxmemory-policy", (policy) => {
      shared.access.countsFrequency = policy.endsWith("lfu");
      this.ranksByWrites = policy.endsWith("lrm");
      this.reachedBytes = Infinity;
    });
    settings.watch("lfu-log-factor", (factor) => {
      shared.access.logFactor = factor;
    });
    settings.watch("lfu-decay-time", (minutes) => {
      shared.access.decayMinutes = minutes;
    });
  }

  /** The account that `maxmemory` limits. */
  get usedBytes(): number {
    const bytes = this.keyspace.bytes + this.overheadBytes;
    if (bytes > this.highestBytes) {
      this.highestBytes = bytes;
      this.peakAtMs = this.keyspace.shared.nowMs;
    }
    return bytes;
  }

  /** The account of an engine that holds nothing. */
  get startupBytes(): number {
    return this.keyspace.databases.length * DATABASE_BYTES;
  }

  get overheadBytes(): number {
    let bytes = this.startupBytes;
    for (const overhead of this.overheads) bytes += overhead();
    return bytes;
  }

  /** The highest reading of the account. It is read at least once for each megabyte written. */
  get peakBytes(): number {
    return Math.max(this.usedBytes, this.highestBytes);
  }

  /** How many bytes a snapshot may hold of keys that it saved early because they were about to change. */
  get savedBytesMax(): number {
    return Math.max(this.usedBytes * SAVED_SHARE, SAVED_BYTES_MIN);
  }

  resetPeak(): void {
    this.highestBytes = 0;
  }

  /** Puts memory that is not keys, such as cached scripts, on the account. */
  addOverhead(bytes: () => number): void {
    this.overheads.push(bytes);
  }

  /** Evicts for one slice of time. Call it only between requests, and only while the lane may write. */
  evict(): void {
    const { settings, host } = this;
    this.isEvicting = false;
    if (!this.isLimited) return;
    if (this.policy.needsRelief) this.evictDownTo(this.usedBytes - RELIEF_BYTES, Infinity);
    const { maxmemory, "maxmemory-eviction-tenacity": tenacity } = settings.values;
    const targetBytes = Math.min(maxmemory, this.policy.bytesFor("cache"));
    // Packing the busy keys may make enough room.
    if (this.keyspace.shared.hasBusyKeys && this.usedBytes > targetBytes) this.packing.tick();
    if (this.usedBytes > targetBytes) {
      this.evictDownTo(Math.max(targetBytes, this.reachedBytes), Infinity);
      this.isEvicting = !this.evictDownTo(targetBytes, host.clock.monotonicMs() + sliceMs(tenacity));
    }
    this.reachedBytes = this.usedBytes;
  }

  /** Whether the engine is a cache: it has a heap to itself, and may evict keys to make room on that heap. */
  get isCache(): boolean {
    return this.isLimited && this.settings.values["maxmemory-policy"] !== "noeviction" && !this.host.memory.isShared;
  }

  /**
   * Evicts ahead of a large write, which the heap could not hold beside a full cache. Call it only when eviction is
   * allowed. It returns false, and evicts nothing, if the write would not fit even in an empty cache.
   */
  makeRoomFor(bytes: number): boolean {
    if (!this.isCache || bytes <= LARGE_WRITE_BYTES) return true;
    const targetBytes = this.policy.bytesFor("cache") - COPIES_OF_A_WRITE * bytes;
    if (targetBytes > 0) this.evictDownTo(targetBytes, Infinity);
    return targetBytes > 0;
  }

  /** Whether this much more may be stored. A cache may go beyond the point at which the policy refuses writes. */
  admitsData(bytes: number): boolean {
    return this.policy.admitsData(bytes) || (this.policy.wouldReload(bytes) && this.admitsIntoCache(bytes));
  }

  /** Like `admitsData`, for memory that is needed only until the request has been answered. */
  admitsScratch(bytes: number): boolean {
    return this.policy.admitsScratch(bytes) || this.admitsIntoCache(bytes);
  }

  /** Brings `isOverLimit` up to date, as a request arrives. */
  checkLimit(): void {
    this.isOverLimit = this.usedBytes > this.settings.values.maxmemory && this.victims.count === 0;
  }

  /** Returns an error if there is no room to watch or block on these keys. `heldCount` keys are registered already. */
  interestRefusal(keys: readonly string[], heldCount: number): ReplyError | undefined {
    if (heldCount + keys.length > REGISTRY_NAMES_MAX) return TOO_MANY_INTERESTS;
    let bytes = 0;
    for (const key of keys) bytes += INTEREST_BYTES + key.length;
    return this.policy.admitsScratch(bytes) ? undefined : HEAP_FULL;
  }

  /** Throws OOM unless this much more can be stored. */
  reserveData(bytes: number): void {
    if (!this.admitsData(bytes)) this.refuse(bytes);
  }

  /** Like `reserveData`, for a value that has been built already, perhaps from the strings of others. */
  reserveBuilt(bytes: number): void {
    if (!this.policy.wouldReload(bytes)) this.refuse(0);
  }

  /** Throws OOM unless there is room for a reply, or work in progress, of this size. */
  reserveScratch(bytes: number): void {
    if (!this.admitsScratch(bytes)) this.refuse(bytes);
  }

  /** A cache can make room before the next request, so it needs less of a safety margin than other engines do. */
  private admitsIntoCache(bytes: number): boolean {
    return this.isCache && this.policy.fitsAtAll(bytes);
  }

  /** A load may fail in mid-command, as nobody sees its data yet. A primary's command may not, so we only make room. */
  private refuse(bytes: number): void {
    const requester = this.requester();
    if (requester === "client") throw HEAP_FULL;
    if (requester === "store") this.policy.reserveToLoad(bytes);
    else this.policy.makeRoomToLoad(bytes);
  }

  /** Returns false if the time ran out before the target was reached. */
  private evictDownTo(targetBytes: number, untilMs: number): boolean {
    const { keyspace, host } = this;
    for (let evicted = 1; this.usedBytes > targetBytes; evicted++) {
      const victim = this.victims.next();
      if (victim === undefined) break;
      victim.db.discardAt(victim.row, "evicted");
      // The memory that a follower holds for the key must be freed too, or too many keys would go.
      if (keyspace.shared.hasKeysToFeed) keyspace.deliverMarked();
      keyspace.shared.journal.endUnit();
      if (evicted % EVICTIONS_PER_CLOCK_READING === 0 && host.clock.monotonicMs() > untilMs) return false;
    }
    return true;
  }
}
