import type { KeyTable } from "../keyspace/key-table.js";
import type { InfoFields } from "../lane/info.js";
import type { Lane } from "../lane/lane.js";
import { ONELANE_VERSION, REDIS_VERSION } from "../version.js";

const TTL_SAMPLES_MAX = 64;
const DAY_SECONDS = 86_400;

/** As in Redis, this is an estimate from a sample. */
function averageTtlMs(table: KeyTable, nowMs: number): number {
  const samples = Math.min(table.expiringCount, TTL_SAMPLES_MAX);
  let totalMs = 0;
  for (let i = 0; i < samples; i++) {
    const row = table.expiringRow(Math.floor(((i + 0.5) * table.expiringCount) / samples));
    totalMs += Math.max(0, Number(table.expiryAt(row)) - nowMs);
  }
  return samples === 0 ? 0 : Math.round(totalMs / samples);
}

function keyspaceFields({ keyspace, nowMs }: Lane): InfoFields {
  const used = keyspace.databases.filter(({ table }) => table.size > 0);
  return Object.fromEntries(
    used.map(({ index, table }) => [
      `db${index}`,
      { keys: table.size, expires: table.expiringCount, avg_ttl: averageTtlMs(table, nowMs) },
    ]),
  );
}

function serverFields(lane: Lane, startedAtMs: number): InfoFields {
  const uptimeSeconds = Math.floor((lane.nowMs - startedAtMs) / 1000);
  return {
    redis_version: REDIS_VERSION,
    onelane_version: ONELANE_VERSION,
    redis_mode: "standalone",
    server_time_usec: Math.floor(lane.preciseNowMs * 1000),
    uptime_in_seconds: uptimeSeconds,
    uptime_in_days: Math.floor(uptimeSeconds / DAY_SECONDS),
  };
}

function clientFields({ clients, blocking, pauses }: Lane): InfoFields {
  return { connected_clients: clients.size, blocked_clients: blocking.size + pauses.postponedCount };
}

function statsFields({ stats, shared }: Lane): InfoFields {
  return {
    total_commands_processed: stats.commands,
    expired_keys: shared.counters.expired,
    evicted_keys: shared.counters.evicted,
    keyspace_hits: shared.counters.hits,
    keyspace_misses: shared.counters.misses,
  };
}

/** What an engine knows about itself. A server adds to these, and overrides some. */
export function addInfoSections(lane: Lane): void {
  const { info, nowMs: startedAtMs } = lane;
  info.add("server", () => serverFields(lane, startedAtMs));
  info.add("clients", () => clientFields(lane));
  info.add("persistence", () => ({ loading: Number(lane.conditions.isLoading) }));
  info.add("stats", () => statsFields(lane));
  info.add("replication", () => ({ role: "master", connected_slaves: 0 }));
  info.add("cluster", () => ({ cluster_enabled: 0 }));
  info.add("keyspace", () => keyspaceFields(lane));
}
