import { machineMemoryBytes } from "../memory/heap.js";
import type { InfoFields } from "../monitoring/info.js";
import type { Lane } from "./lane.js";

const UNITS = ["K", "M", "G", "T", "P"];

function humanBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), UNITS.length);
  return power < 1 ? `${bytes}B` : `${(bytes / 1024 ** power).toFixed(2)}${UNITS[power - 1]}`;
}

const withHuman = (name: string, bytes: number) => ({ [name]: bytes, [`${name}_human`]: humanBytes(bytes) });
const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(2)}%`;

/** INFO's memory section. */
export function memoryFields({ memory, keyspace, settings }: Lane): InfoFields {
  const { usedBytes, peakBytes, overheadBytes, policy } = memory;
  const residentBytes = process.memoryUsage.rss();
  return {
    ...withHuman("used_memory", usedBytes),
    ...withHuman("used_memory_rss", residentBytes),
    ...withHuman("used_memory_peak", peakBytes),
    used_memory_peak_perc: percent(usedBytes, peakBytes),
    used_memory_overhead: overheadBytes,
    used_memory_dataset: keyspace.bytes,
    used_memory_dataset_perc: percent(keyspace.bytes, usedBytes),
    ...withHuman("total_system_memory", machineMemoryBytes()),
    ...withHuman("maxmemory", settings.values.maxmemory),
    maxmemory_policy: settings.values["maxmemory-policy"],
    ...withHuman("heap_used", policy.measuredBytes),
    ...withHuman("heap_data_limit", policy.bytesFor("data")),
    mem_fragmentation_ratio: (residentBytes / usedBytes).toFixed(2),
    mem_fragmentation_bytes: residentBytes - usedBytes,
    // All of the account counts for eviction, and what is deleted leaves it at once.
    mem_not_counted_for_evict: 0,
    lazyfree_pending_objects: 0,
    mem_allocator: `v8-${process.versions.v8}`,
  };
}
