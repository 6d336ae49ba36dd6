import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import { collectGarbage } from "@onelane/lua";

const MIB = 2 ** 20;
/** V8's limit counts the young generation, which cannot hold lasting data. */
const YOUNG_GENERATION_BYTES = 48 * MIB;
/** What the rest of the process needs: Node itself, the other threads and their buffers. */
const PROCESS_BYTES = 128 * MIB;
const MACHINE_SHARE = 0.85;
const LIMIT_BYTES_MIN = 32 * MIB;

/** Real measurements, as against the keyspace's estimates. */
export interface MemoryProbe {
  /** The use at which the engine might be killed. */
  readonly limitBytes: number;
  /** The heap, and the buffers and large strings beside it. Garbage counts until it is collected. */
  usedBytes(): number;
  collectGarbage(): void;
}

/** The container's limit if there is one, or else the machine's memory. */
export const machineMemoryBytes = () => Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** The most that this machine can give an engine. */
export const engineShareBytes = () => Math.max((machineMemoryBytes() - PROCESS_BYTES) * MACHINE_SHARE, LIMIT_BYTES_MIN);

/** Measures the thread that calls it. */
export const threadProbe = (): MemoryProbe => ({
  limitBytes: Math.min(
    Math.max(getHeapStatistics().heap_size_limit - YOUNG_GENERATION_BYTES, LIMIT_BYTES_MIN),
    engineShareBytes(),
  ),
  usedBytes() {
    const heap = getHeapStatistics();
    return heap.used_heap_size + heap.external_memory;
  },
  collectGarbage,
});
