import { ONELANE_VERSION, REDIS_VERSION } from "../../base/version.js";
import type { ReadonlyKeyTable } from "../../data/keyspace/key-table.js";
import { EXPIRING_HASH_VERSION } from "../../data/types/hash/hash.js";
import type { Client } from "../dispatch/client.js";
import type { Lane } from "../dispatch/lane.js";
import { type InfoFields, type InfoValue, safeInfoName } from "../monitoring/info.js";
import { addNeutralFields } from "../monitoring/neutral-fields.js";
import type { SlowCalls } from "../monitoring/slow-log.js";
import type { Command } from "../table/command.js";
import { memoryFields } from "./memory.js";

const TTL_SAMPLES_MAX = 64;
const CONFLICTED_KEYS_SHOWN = 10;
const DAY_SECONDS = 86_400;
/** Redis's LRU clock counts seconds in 24 bits. */
const LRU_CLOCK_SECONDS = 2 ** 24;
/** As in Redis, a client counts as active for this long after a request. */
const ACTIVE_MS = 512;
const UNUSED_MODULE_FIELDS = { api: 1, filters: 0, usedby: "[]", using: "[]", options: "[]" };

/** As in Redis, this is an estimate from a sample. */
function averageTtlMs(table: ReadonlyKeyTable, nowMs: number): number {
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
      {
        keys: table.size,
        expires: table.expiringCount,
        avg_ttl: averageTtlMs(table, nowMs),
        subexpiry: table.countOfRdbVersion(EXPIRING_HASH_VERSION),
      },
    ]),
  );
}

function serverFields(lane: Lane, startedAtMs: number): InfoFields {
  const uptimeSeconds = Math.max(Math.floor((lane.nowMs - startedAtMs) / 1000), 0);
  return {
    redis_version: REDIS_VERSION,
    onelane_version: ONELANE_VERSION,
    redis_mode: lane.isCluster ? "cluster" : "standalone",
    arch_bits: /64|s390x/.test(process.arch) ? 64 : 32,
    server_time_usec: Math.floor(lane.preciseNowMs * 1000),
    uptime_in_seconds: uptimeSeconds,
    uptime_in_days: Math.floor(uptimeSeconds / DAY_SECONDS),
    hz: lane.settings.values.hz,
    configured_hz: lane.settings.values.hz,
    lru_clock: Math.floor(lane.nowMs / 1000) % LRU_CLOCK_SECONDS,
  };
}

function clientFields({ clients, blocking, pauses, tracking, watches, keyspace, nowMs }: Lane): InfoFields {
  const all = [...clients.values()];
  const count = (test: (client: Client) => boolean) => all.filter(test).length;
  const total = (countIn: (dbIndex: number) => number) =>
    keyspace.databases.reduce((sum, { index }) => sum + countIn(index), 0);
  const largest = (buffer: "inputBytes" | "outputBytes") =>
    all.reduce((bytes, { connection }) => Math.max(bytes, connection[buffer]), 0);
  return {
    connected_clients: count(({ link }) => link !== "replica"),
    client_recent_max_input_buffer: largest("inputBytes"),
    client_recent_max_output_buffer: largest("outputBytes"),
    blocked_clients: blocking.size + pauses.postponedCount,
    tracking_clients: tracking.trackers.size,
    pubsub_clients: count(({ subscriptions }) => subscriptions !== undefined),
    watching_clients: count((client) => watches.countFor(client) > 0),
    active_clients: count(({ lastActiveAtMs }) => nowMs - lastActiveAtMs < ACTIVE_MS),
    total_watched_keys: total((index) => watches.keyCountIn(index)),
    clients_in_timeout_table: [...blocking.all()].filter(({ wait }) => wait.deadlineMs !== Infinity).length,
    total_blocking_keys: total((index) => [...blocking.keysIn(index)].length),
    total_blocking_keys_on_nokey: total((index) => blocking.lossKeyCountIn(index)),
  };
}

const slowFields = (prefix: string, { count, totalMicros, longestMicros }: SlowCalls) => ({
  [`${prefix}_count`]: count,
  [`${prefix}_time_ms_sum`]: (totalMicros / 1000).toFixed(2),
  [`${prefix}_time_ms_max`]: (longestMicros / 1000).toFixed(2),
});

function statsFields({ stats, shared, pubsub, tracking, scripts }: Lane): InfoFields {
  return {
    total_connections_received: stats.connections,
    total_commands_processed: stats.commands,
    instantaneous_ops_per_sec: stats.commandsPerSecond,
    expired_keys: shared.counters.expired,
    expired_keys_active: shared.counters.activelyExpired,
    expired_subkeys: shared.counters.expiredSubkeys,
    expired_subkeys_active: shared.counters.activelyExpiredSubkeys,
    evicted_keys: shared.counters.evicted,
    evicted_scripts: scripts.evictedCount,
    keyspace_hits: shared.counters.hits,
    keyspace_misses: shared.counters.misses,
    pubsub_channels: pubsub.subscribers.channel.size,
    pubsub_patterns: pubsub.subscribers.pattern.size,
    pubsubshard_channels: pubsub.subscribers.shard.size,
    tracking_total_keys: tracking.keys.size,
    tracking_total_items: tracking.keys.readerCount,
    tracking_total_prefixes: tracking.prefixes.size,
    total_error_replies: stats.errors.total,
    ...slowFields("slowlog_commands", stats.slowLog.calls),
  };
}

/** Percent-encodes a key as in a URL, so that its bytes cannot be mistaken for INFO's own punctuation. */
const escapeKey = (key: string) =>
  key.replace(/[^!-~]|[%,=]/g, (char) => `%${Buffer.from(char, "latin1").toString("hex")}`);

function transactionFields({ stats, current }: Lane): InfoFields {
  const { committed, partlyKept, failed, aborted, rolledBack, conflicted, discarded } = stats.transactions;
  const visible = stats.conflicts.ranked().filter(({ key }) => current?.user.allowsReading(key));
  return {
    transactions_committed: committed,
    transactions_partly_kept: partlyKept,
    transactions_failed: failed,
    transactions_aborted: aborted,
    transactions_rolled_back: rolledBack,
    transactions_conflicted: conflicted,
    transactions_discarded: discarded,
    scripts_partly_kept: stats.partlyKeptScripts,
    ...Object.fromEntries(
      visible
        .slice(0, CONFLICTED_KEYS_SHOWN)
        .map(({ dbIndex, key, count }, rank) => [`conflict${rank}`, { db: dbIndex, key: escapeKey(key), count }]),
    ),
  };
}

function callFields(command: Command, slowCalls: SlowCalls | undefined): InfoValue {
  const { calls, totalMicros, rejectedCalls, failedCalls } = command;
  return {
    calls,
    usec: Math.round(totalMicros),
    usec_per_call: (totalMicros / Math.max(calls, 1)).toFixed(2),
    rejected_calls: rejectedCalls,
    failed_calls: failedCalls,
    ...(slowCalls && slowFields("slowlog", slowCalls)),
  };
}

function commandFields({ commands, stats }: Lane): InfoFields {
  const used = commands.all().filter(({ calls, rejectedCalls }) => calls + rejectedCalls > 0);
  return Object.fromEntries(
    used.map((command) => [`cmdstat_${command.name}`, callFields(command, stats.slowLog.callsByCommand.get(command))]),
  );
}

function errorFields({ stats }: Lane): InfoFields {
  const codes = [...stats.errors.byCode].sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(codes.map(([code, count]) => [`errorstat_${safeInfoName(code)}`, { count }]));
}

function latencyFields({ commands, settings }: Lane): InfoFields {
  const percents = settings.values["latency-tracking-info-percentiles"];
  if (!settings.values["latency-tracking"] || percents.length === 0) return {};
  return Object.fromEntries(
    commands.all().flatMap(({ name, histogram }) => {
      if (histogram === undefined) return [];
      const values = percents.map((percent) => [`p${percent}`, histogram.percentileMicros(percent).toFixed(3)]);
      return [[`latency_percentiles_usec_${name}`, Object.fromEntries(values)]];
    }),
  );
}

/** Adds the INFO fields that every engine has. A server adds more, and overrides some. */
export function addInfoSections(lane: Lane): void {
  const { info, nowMs: startedAtMs } = lane;
  lane.stats.onReset(() => {
    lane.memory.resetPeak();
    lane.access.log.resetCounts();
    lane.scripts.evictedCount = 0;
    lane.programReport.resetCounts();
  });
  addNeutralFields(info);
  info.add("server", () => serverFields(lane, startedAtMs));
  info.add("clients", () => clientFields(lane));
  info.add("memory", () => memoryFields(lane));
  info.add("persistence", () => ({ loading: Number(lane.life.state === "loading") }));
  info.add("stats", () => statsFields(lane));
  info.add("replication", () => ({ role: "master", connected_slaves: 0, master_repl_offset: 0 }));
  info.add("stats", () => lane.access.log.infoFields());
  info.add("modules", () => ({
    module: lane.modules.listings.map(({ name, version }) => ({ name, ver: version, ...UNUSED_MODULE_FIELDS })),
  }));
  info.add("transactions", () => transactionFields(lane));
  info.add("commandstats", () => commandFields(lane));
  info.add("errorstats", () => errorFields(lane));
  info.add("latencystats", () => latencyFields(lane));
  info.add("cluster", () => ({ cluster_enabled: Number(lane.isCluster) }));
  info.add("keyspace", () => keyspaceFields(lane));
  info.add("scripts", () => lane.programReport.fields());
}
