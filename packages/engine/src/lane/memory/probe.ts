import { collectGarbage } from "./collector.js";
import { engineShareBytes, HEAP_BYTES_MIN, type HeapUse, heapLimitBytes, IS_V8, measureHeap } from "./heap.js";
import { type MappingProbe, mappingProbe } from "./mappings.js";

/** Measures the memory that is really in use, whereas the keyspace only estimates it. */
export interface MemoryProbe {
  /** Whether the engine shares its heap with an application. The measurements then include the application's memory. */
  readonly isShared: boolean;
  /** The memory use at which the engine might be killed, by V8 or by the system. */
  readonly limitBytes: number;
  /** The heap size at which V8 aborts. It exceeds `limitBytes` if a flag asks for more than the machine can spare. */
  readonly heapBytesMax: number;
  /** About what an engine with no data holds, mostly in code. */
  readonly emptyBytes: number;
  /** Undefined where the heap cannot grow large enough to run out of memory mappings. */
  readonly mappings?: MappingProbe | undefined;
  measure(): HeapUse;
  collectGarbage(): void;
}

/** Measures the thread that calls it. */
export function threadProbe({ isShared }: Pick<MemoryProbe, "isShared">): MemoryProbe {
  const heapBytes = Math.max(heapLimitBytes(), HEAP_BYTES_MIN);
  const limitBytes = Math.min(heapBytes, engineShareBytes());
  const heapBytesMax = Number.isFinite(heapBytes) ? heapBytes : limitBytes;
  const mappings = IS_V8 ? mappingProbe(limitBytes) : undefined;
  return {
    isShared,
    limitBytes,
    heapBytesMax,
    emptyBytes: 8 * 2 ** 20,
    mappings,
    measure: measureHeap,
    collectGarbage,
  };
}
