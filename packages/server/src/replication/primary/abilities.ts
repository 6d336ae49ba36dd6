// What replicas are known to understand, from their REPLCONF and from the full syncs that they have loaded.
import { PORTABLE_VERSION, type RdbVersion } from "@onelane/engine/border";
import { NEED, type Needs } from "../needs.js";
import type { Replica } from "./replica.js";

const ADDRESSES_MAX = 1000;
const RETRY_SECONDS_MAX = 5;

/** The needs that a server meets if it can read this version of Redis's RDB format. */
export function abilitiesOfVersion(version: RdbVersion): Needs {
  return (
    (version >= 11 ? NEED.rdb11 : 0) |
    (version >= 12 ? NEED.rdb12 | NEED.fieldExpiry : 0) |
    (version >= 13 ? NEED.rdb13 | NEED.hsetex : 0) |
    (version >= 14 ? NEED.rdb14 : 0)
  );
}

export const REDIS_8_ABILITIES: Needs = abilitiesOfVersion(12) | NEED.hsetex;

export const abilitiesOfValkey = (major: number): Needs =>
  NEED.rdb11 | (major >= 9 ? NEED.fieldExpiry | NEED.hsetex | NEED.valkeyRdb : 0);

interface AbilityRecord {
  /** The needs that the replica has proved it meets by loading its last full sync. */
  proven: Needs;
  /** The lowest RDB version that the replica has been sent and has not been seen to load. */
  doubtfulVersion: number;
  /** `doubtfulVersion` as it was before the current sync. It is restored if that sync succeeds. */
  failedVersion: number;
  /** How many full syncs the replica has begun since it last acknowledged anything. */
  unloadedSyncs: number;
}

/** Remembers replicas by their listening address, so that one that reconnects need not prove itself again. */
export class AbilityRecords {
  private readonly byAddress = new Map<string, AbilityRecord>();

  provenBy(replica: Replica): Needs {
    return this.recordOf(replica).proven;
  }

  /** Delays repeated syncs. Redis retries at once if it cannot load one, which would keep us taking snapshots. */
  secondsToWait(replica: Replica): number {
    if (replica.replconf.abilities & NEED.onelane || replica.replconf.wantsOnlyRdb) return 0;
    return Math.min(Math.max(this.recordOf(replica).unloadedSyncs - 2, 0), RETRY_SECONDS_MAX);
  }

  /**
   * The lowest RDB version to state in a replica's full sync, given all that the stream has needed.
   *
   * The data that needed a later version may be gone by then, as an XNACK's soon is. The sync would then prove nothing,
   * and each such write would cause another. So Redis 8 is sent the later version anyway, unless it has failed on it.
   */
  versionFor(replica: Replica, pastNeeds: Needs): RdbVersion {
    if (!replica.replconf.isRedis8 || replica.replconf.port === 0) return PORTABLE_VERSION;
    const { doubtfulVersion } = this.recordOf(replica);
    if (pastNeeds & NEED.rdb14 && doubtfulVersion > 14) return 14;
    return pastNeeds & NEED.rdb13 && doubtfulVersion > 13 ? 13 : PORTABLE_VERSION;
  }

  /** Another server may have taken the address, so nothing that was proven before counts. */
  noteSyncBegun(replica: Replica, version: RdbVersion): void {
    const record = this.recordOf(replica);
    record.proven = 0;
    record.unloadedSyncs++;
    record.failedVersion = record.doubtfulVersion;
    if (version > PORTABLE_VERSION) record.doubtfulVersion = version;
  }

  /** A replica acknowledges only once it has loaded its full sync. */
  noteAcknowledged(replica: Replica): void {
    const record = this.recordOf(replica);
    record.proven = replica.proven;
    record.unloadedSyncs = 0;
    record.doubtfulVersion = record.failedVersion;
  }

  /** A peer that names no port cannot be told from others on its host, so its record is not kept. */
  private recordOf({ host, replconf: { port } }: Replica): AbilityRecord {
    const { byAddress } = this;
    const address = `${host}:${port}`;
    const record = byAddress.get(address) ?? {
      proven: 0,
      doubtfulVersion: Infinity,
      failedVersion: Infinity,
      unloadedSyncs: 0,
    };
    byAddress.delete(address);
    if (port !== 0) byAddress.set(address, record);
    if (byAddress.size > ADDRESSES_MAX) byAddress.delete(byAddress.keys().next().value as string);
    return record;
  }
}
