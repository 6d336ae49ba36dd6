// What the runtime can say about this thread's heap.
import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
// biome-ignore lint/style/noRestrictedImports: It starts no thread, and only asks what this one may use.
import { getEnvironmentData, resourceLimits, setEnvironmentData } from "node:worker_threads";
import { MACHINE_SHARE } from "./shares.js";

const MIB = 2 ** 20;
/** The largest young generation that V8 has been seen to choose, in Node 24. It is smaller on a small machine. */
const YOUNG_BYTES_MAX = 192 * MIB;
const YOUNG_MACHINE_SHARE_MAX = 1 / 16;
const SEMI_SPACES = 3;
/** What the rest of the process needs: Node itself, the other threads and their buffers. */
const PROCESS_BYTES = 128 * MIB;
export const HEAP_BYTES_MIN = 32 * MIB;

/** Bun sets no limit on the heap. Its imitation of V8's heap statistics is slow, and reports a made-up limit. */
export const IS_V8 = process.versions.bun === undefined;

export interface HeapUse {
  /** The size of the heap, including garbage that has not been collected yet. */
  readonly heapBytes: number;
  /** Buffers and long strings, which V8 keeps beside the heap. */
  readonly externalBytes: number;
}

export function measureHeap(): HeapUse {
  if (!IS_V8) {
    // Bun counts buffers as part of the heap.
    const { heapUsed, external } = process.memoryUsage();
    return { heapBytes: Math.max(heapUsed - external, 0), externalBytes: Math.min(external, heapUsed) };
  }
  const { used_heap_size, external_memory } = getHeapStatistics();
  return { heapBytes: used_heap_size, externalBytes: external_memory };
}

/** The container's limit if there is one, or else the machine's memory. */
export const machineMemoryBytes = () => Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** The largest heap that this machine can give an engine. */
export const engineShareBytes = () =>
  Math.max((machineMemoryBytes() - PROCESS_BYTES) * MACHINE_SHARE.heap, HEAP_BYTES_MIN);

const FLAGS = "onelane: flags";
const processFlags = () => `${getEnvironmentData(FLAGS) ?? ""} ${process.execArgv.join(" ")}`;

/** V8's flags apply to every thread, but a worker's `execArgv` may omit them. This shows them to later workers. */
export const shareHeapFlags = () => setEnvironmentData(FLAGS, processFlags());

/** V8 rounds a semi-space up to a power of two. */
const youngBytesFor = (semiSpaceBytes: number) => SEMI_SPACES * 2 ** Math.ceil(Math.log2(semiSpaceBytes));

/** The last value of one of V8's size flags, if this thread can see it. */
function flagBytes(name: string): number | undefined {
  const flags = `${process.env.NODE_OPTIONS} ${processFlags()}`.replaceAll("_", "-");
  const last = [...flags.matchAll(new RegExp(`--${name}[= ](\\d+)`, "g"))].at(-1);
  return last && Number(last[1]) * MIB;
}

/** V8 reports only the sum of its two generations' limits, so we work this one out from flags and worker limits. */
function youngGenerationBytes(sumBytes: number): number {
  const semiSpaceBytes = flagBytes("max-semi-space-size");
  if (semiSpaceBytes !== undefined) return youngBytesFor(semiSpaceBytes);
  // A program may have changed NODE_OPTIONS since it started, so the flag counts only if it fits the sum.
  const restBytes = sumBytes - (flagBytes("max-old-space-size") ?? sumBytes);
  if (restBytes > 0 && restBytes <= YOUNG_BYTES_MAX) return restBytes;
  const youngMib = resourceLimits?.maxYoungGenerationSizeMb;
  if (youngMib) return youngBytesFor((youngMib * MIB) / SEMI_SPACES);
  return Math.min(YOUNG_BYTES_MAX, machineMemoryBytes() * YOUNG_MACHINE_SHARE_MAX, (sumBytes * 3) / 4);
}

function oldGenerationBytes(): number {
  const sumBytes = getHeapStatistics().heap_size_limit;
  return sumBytes - youngGenerationBytes(sumBytes);
}

let limitBytes: number | undefined;

/** The amount of long-lived data at which V8 aborts. The young generation holds none, so it does not count. */
export function heapLimitBytes(): number {
  limitBytes ??= IS_V8 ? oldGenerationBytes() : Infinity;
  return limitBytes;
}
