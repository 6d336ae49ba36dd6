// What replicas are known to understand: from what they say of themselves, and from the full syncs that they have loaded.
import { PORTABLE_VERSION, type RdbVersion } from "@onelane/engine/border";
import { NEED, type Needs } from "../needs.js";
import type { Replica } from "./replica.js";

const ADDRESSES_MAX = 1000;
const RETRY_SECONDS_MAX = 5;

/** A server that reads this version of Redis's RDB format meets these needs. */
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
  /** What its last full sync took to load. */
  proven: Needs;
  /** The lowest version that it has been tried with, and has not been seen to load. */
  doubtfulVersion: number;
  /** The same from before the sync that is under way, which holds again if that one succeeds. */
  failedVersion: number;
  /** How many full syncs it has begun since it last acknowledged anything. */
  unloadedSyncs: number;
}

/** Remembers replicas by the address that they listen on, so that a dropped link does not make one prove itself again. */
export class AbilityRecords {
  private readonly byAddress = new Map<string, AbilityRecord>();

  provenBy(replica: Replica): Needs {
    return this.recordOf(replica).proven;
  }

  /** Redis asks again at once after a sync that it cannot load, which would keep this node taking snapshots. */
  secondsToWait(replica: Replica): number {
    if (replica.replconf.abilities & NEED.onelane || replica.replconf.wantsOnlyRdb) return 0;
    return Math.min(Math.max(this.recordOf(replica).unloadedSyncs - 2, 0), RETRY_SECONDS_MAX);
  }

  /**
   * The least version to state in a replica's full sync, given all that the stream has needed.
   *
   * The data that needed a later version may be gone by then, as a NACK soon is. The sync would prove nothing, and each
   * such write would cost another. So a Redis 8 is tried with that version all the same. One that fails is not tried again.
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
