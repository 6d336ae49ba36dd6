import { engineShareBytes, type MemoryProbe, threadProbe } from "@onelane/engine/border";

/** A release takes several garbage collections, so it waits for all three of these shares of the engine's memory. */
const RELEASE_AT = { total: 0.8, emptiedPages: 0.2, newBuffers: 0.1 };

interface Collector {
  collectGarbage(): void;
  /** Gives the heap's empty pages back to the system. */
  releasePages(): void;
}

/**
 * A heap that has shrunk, as after FLUSHALL, may keep its pages, which no measurement shows and no buffer can use. This
 * wraps `measure` to release those pages once buffers have grown so much that there is no room for both.
 */
export function releasingPages(measure: MemoryProbe["measure"], release: () => void, shareBytes: number) {
  let highest = measure();
  return (): ReturnType<MemoryProbe["measure"]> => {
    const use = measure();
    if (use.heapBytes > highest.heapBytes) highest = use;
    const isDue =
      highest.heapBytes + use.externalBytes > shareBytes * RELEASE_AT.total &&
      highest.heapBytes - use.heapBytes > shareBytes * RELEASE_AT.emptiedPages &&
      use.externalBytes - highest.externalBytes > shareBytes * RELEASE_AT.newBuffers;
    if (!isDue) return use;
    release();
    highest = measure();
    return highest;
  };
}

/** The server's engine has its thread to itself, so all of that thread's heap and buffers count as the engine's. */
export function serverProbe(collector?: Collector): MemoryProbe {
  const probe = threadProbe({ isShared: false });
  if (collector === undefined) return probe;
  const measure = releasingPages(probe.measure, collector.releasePages, engineShareBytes());
  return { ...probe, measure, collectGarbage: collector.collectGarbage };
}
