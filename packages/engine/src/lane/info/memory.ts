import { Double, type Reply, recordReply } from "../../base/protocol/reply.js";
import type { Lane } from "../dispatch/lane.js";
import { machineMemoryBytes } from "../memory/heap.js";
import type { InfoFields } from "../monitoring/info.js";

const UNITS = ["K", "M", "G", "T", "P"];

function humanBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), UNITS.length);
  return power < 1 ? `${bytes}B` : `${(bytes / 1024 ** power).toFixed(2)}${UNITS[power - 1]}`;
}

const withHuman = (name: string, bytes: number) => ({ [name]: bytes, [`${name}_human`]: humanBytes(bytes) });
const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(2)}%`;

/**
 * We report as fragmentation the part of the engine's heap that V8 holds but does not use. Redis compares the whole
 * process with `used_memory`. Here that would count Node itself, so an empty server would seem hugely wasteful.
 */
function measureProcess({ memory }: Lane) {
  const { rss: residentBytes, heapTotal, heapUsed } = process.memoryUsage();
  const unusedBytes = Math.max(heapTotal - heapUsed, 0);
  const allocatedBytes = Math.max(memory.policy.measuredBytes, 1);
  const neededBytes = Math.max(residentBytes - unusedBytes, allocatedBytes);
  return { residentBytes, unusedBytes, allocatedBytes, activeBytes: allocatedBytes + unusedBytes, neededBytes };
}

/** Measures the buffers that `used_memory` leaves out. Only a server reports a backlog and a log. */
function measureBuffers({ clients, host }: Lane) {
  let [clientBytes, replicaBytes] = [0, 0];
  for (const { link, heldBytes } of clients.values()) {
    if (link === "replica") replicaBytes += heldBytes;
    else clientBytes += heldBytes;
  }
  const { backlogBytes = 0, logBytes = 0 } = host.figures?.() ?? {};
  return { clientBytes, replicaBytes, backlogBytes, logBytes };
}

/** INFO's memory section. */
export function memoryFields(lane: Lane): InfoFields {
  const { memory, keyspace, settings, scripts, programReport } = lane;
  const { usedBytes, peakBytes, overheadBytes, policy } = memory;
  const { residentBytes, unusedBytes, allocatedBytes, activeBytes, neededBytes } = measureProcess(lane);
  const { clientBytes, replicaBytes, backlogBytes, logBytes } = measureBuffers(lane);
  return {
    ...withHuman("used_memory", usedBytes),
    ...withHuman("used_memory_rss", residentBytes),
    ...withHuman("used_memory_peak", peakBytes),
    used_memory_peak_time: Math.floor(memory.peakAtMs / 1000),
    used_memory_peak_perc: percent(usedBytes, peakBytes),
    used_memory_overhead: overheadBytes,
    used_memory_startup: memory.startupBytes,
    used_memory_dataset: keyspace.bytes,
    used_memory_dataset_perc: percent(keyspace.bytes, usedBytes),
    number_of_cached_scripts: scripts.size,
    used_memory_scripts_eval: scripts.bytes,
    ...withHuman("used_memory_scripts", programReport.bytes),
    ...withHuman("total_system_memory", machineMemoryBytes()),
    ...withHuman("maxmemory", settings.values.maxmemory),
    maxmemory_policy: settings.values["maxmemory-policy"],
    ...withHuman("heap_used", allocatedBytes),
    ...withHuman("heap_data_limit", policy.bytesFor("data")),
    allocator_allocated: allocatedBytes,
    allocator_active: activeBytes,
    allocator_resident: activeBytes,
    allocator_frag_ratio: (activeBytes / allocatedBytes).toFixed(2),
    allocator_frag_bytes: unusedBytes,
    rss_overhead_ratio: (residentBytes / activeBytes).toFixed(2),
    rss_overhead_bytes: residentBytes - activeBytes,
    mem_fragmentation_ratio: (residentBytes / neededBytes).toFixed(2),
    mem_fragmentation_bytes: residentBytes - neededBytes,
    mem_replication_backlog: backlogBytes,
    mem_total_replication_buffers: backlogBytes + replicaBytes,
    mem_clients_slaves: replicaBytes,
    mem_clients_normal: clientBytes,
    mem_clients_normal_unshared: clientBytes,
    mem_aof_buffer: logBytes,
    // All of `used_memory` counts towards eviction, and a deleted key is subtracted from it at once.
    mem_not_counted_for_evict: 0,
    lazyfree_pending_objects: 0,
    mem_allocator: `v8-${process.versions.v8}`,
  };
}

/** The reply of MEMORY STATS. A key's place in its table counts as part of the key, so tables have no overhead. */
export function memoryStats(lane: Lane): Reply {
  const { memory, keyspace, scripts, programReport } = lane;
  const { usedBytes, peakBytes } = memory;
  const { residentBytes, unusedBytes, allocatedBytes, activeBytes, neededBytes } = measureProcess(lane);
  const { clientBytes, replicaBytes, backlogBytes, logBytes } = measureBuffers(lane);
  const used = keyspace.databases.filter(({ table }) => table.size > 0);
  const keys = used.reduce((count, { table }) => count + table.size, 0);
  const noOverhead = recordReply({ "overhead.hashtable.main": 0, "overhead.hashtable.expires": 0 });
  return recordReply({
    "peak.allocated": peakBytes,
    "total.allocated": usedBytes,
    "startup.allocated": memory.startupBytes,
    "replication.backlog": backlogBytes,
    "replica.fullsync.buffer": 0,
    "clients.slaves": replicaBytes,
    "clients.normal": clientBytes,
    "clients.normal.shared": 0,
    "clients.normal.unshared": clientBytes,
    "cluster.links": 0,
    "aof.buffer": logBytes,
    "lua.caches": scripts.bytes,
    "functions.caches": programReport.bytes - scripts.bytes,
    "script.VMs": 0,
    ...Object.fromEntries(used.map(({ index }) => [`db.${index}`, noOverhead])),
    "overhead.db.hashtable.lut": 0,
    "overhead.db.hashtable.rehashing": 0,
    "overhead.total": memory.overheadBytes,
    "db.dict.rehashing.count": 0,
    "keys.count": keys,
    "keys.bytes-per-key": keys === 0 ? 0 : Math.floor(keyspace.bytes / keys),
    "dataset.bytes": keyspace.bytes,
    "dataset.percentage": new Double((100 * keyspace.bytes) / usedBytes),
    "peak.percentage": new Double((100 * usedBytes) / peakBytes),
    "allocator.allocated": allocatedBytes,
    "allocator.active": activeBytes,
    "allocator.resident": activeBytes,
    "allocator.muzzy": 0,
    "allocator-fragmentation.ratio": new Double(activeBytes / allocatedBytes),
    "allocator-fragmentation.bytes": unusedBytes,
    "allocator-rss.ratio": new Double(1),
    "allocator-rss.bytes": 0,
    "rss-overhead.ratio": new Double(residentBytes / activeBytes),
    "rss-overhead.bytes": residentBytes - activeBytes,
    fragmentation: new Double(residentBytes / neededBytes),
    "fragmentation.bytes": residentBytes - neededBytes,
  });
}
