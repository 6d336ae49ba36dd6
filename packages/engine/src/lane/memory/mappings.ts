// Linux limits how many memory mappings a process may have, and V8 aborts when it is refused one.
// biome-ignore lint/style/noRestrictedImports: This is no disk, but the only way to ask the kernel for that limit.
import { readFileSync } from "node:fs";
import { getHeapSpaceStatistics } from "node:v8";
import { HEAP_BYTES_MIN } from "./heap.js";

/** V8 maps each page of its heap by itself, at a random address, so the kernel cannot merge them. */
const PAGE_BYTES = 256 * 1024;
/** Mappings kept for libraries, stacks, buffers, the young generation and other threads. An idle server has 400. */
const OTHER_MAPPINGS = 1024;
/** Pages are not quite full, and a collection fills new ones before it frees the old. */
const FILLED_SHARE = 0.9;

function readMappingsMax(): number {
  try {
    return Number.parseInt(readFileSync("/proc/sys/vm/max_map_count", "latin1"), 10) || Infinity;
  } catch {
    // Other systems have no such limit, and a sandbox may hide it.
    return Infinity;
  }
}

/** Buffers and long strings are beside the heap. The kernel merges their mappings, so they do not count here. */
export interface MappingProbe {
  /** The largest heap that `vm.max_map_count` allows: about 14 GiB, at the kernel's default of 65,530. */
  readonly limitBytes: number;
  /** Returns how much of `limitBytes` the heap may be using, garbage included. */
  measure(): number;
}

/**
 * An object of more than half a page has a mapping of its own, so such objects can take twice as many for their size.
 * V8 does not say how many there are, so this assumes the worst.
 */
function measureMappedBytes(): number {
  let bytes = 0;
  for (const { space_name, space_used_size } of getHeapSpaceStatistics())
    bytes += space_name === "large_object_space" ? 2 * space_used_size : space_used_size;
  return bytes;
}

let mappableBytes: number | undefined;

/** Returns undefined if the heap cannot run out of mappings, even if all its objects count twice. */
export function mappingProbe(heapBytesMax: number): MappingProbe | undefined {
  mappableBytes ??= Math.max((readMappingsMax() - OTHER_MAPPINGS) * PAGE_BYTES * FILLED_SHARE, HEAP_BYTES_MIN);
  return 2 * heapBytesMax > mappableBytes ? { limitBytes: mappableBytes, measure: measureMappedBytes } : undefined;
}
