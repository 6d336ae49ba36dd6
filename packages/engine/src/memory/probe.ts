import { collectGarbage } from "./collector.js";
import {
  engineShareBytes,
  HEAP_BYTES_MIN,
  type HeapUse,
  heapLimitBytes,
  mappingLimitBytes,
  measureHeap,
} from "./heap.js";
import { mappedBytes } from "./mappings.js";

/** Real measurements, as against the keyspace's estimates. */
export interface MemoryProbe {
  /** Whether a host program lives on the same heap. What is measured is then not all the engine's. */
  readonly isShared: boolean;
  /** The use at which the engine might be killed, by V8 or by the system. */
  readonly limitBytes: number;
  /** The heap at which V8 aborts. It is more than `limitBytes` if a flag asks for more than the machine's share. */
  readonly heapBytesMax: number;
  /** About what an engine with no data holds, mostly in code. */
  readonly emptyBytes: number;
  measure(): HeapUse;
  collectGarbage(): void;
}

/** Counts the heap as full as its mappings are, if those are the fuller. `share` is its limit's part of what they allow. */
function measureWithMappings(share: number): HeapUse {
  const { heapBytes, externalBytes } = measureHeap();
  return { heapBytes: Math.max(heapBytes, Math.floor(share * mappedBytes(heapBytes))), externalBytes };
}

/** Measures the thread that calls it. */
export function threadProbe({ isShared }: Pick<MemoryProbe, "isShared">): MemoryProbe {
  const heapBytes = Math.max(heapLimitBytes(), HEAP_BYTES_MIN);
  const limitBytes = Math.min(heapBytes, engineShareBytes());
  const heapBytesMax = Number.isFinite(heapBytes) ? heapBytes : limitBytes;
  const mappingShare = Math.min(limitBytes / Math.max(mappingLimitBytes(), HEAP_BYTES_MIN), 1);
  // `mappedBytes` is at most twice the heap, so a heap of less than half of what can be mapped need not ask.
  const measure = mappingShare > 1 / 2 ? () => measureWithMappings(mappingShare) : measureHeap;
  return { isShared, limitBytes, heapBytesMax, emptyBytes: 8 * 2 ** 20, measure, collectGarbage };
}
