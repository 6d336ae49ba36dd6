// Forces a garbage collection. V8's `gc()` needs a flag, which we may not set in another program's process.
import { performance } from "node:perf_hooks";
import { getHeapStatistics } from "node:v8";
import { heapLimitBytes, measureHeap } from "./heap.js";
import { HEAP_SHARE } from "./shares.js";

/** V8 aborts after four collections in quick succession that leave its heap nearly full, even if we asked for them. */
const FUTILE_COLLECTIONS_MAX = 2;
/** After that many futile collections, the next must wait this many times as long as the last one took. */
const FUTILE_SPACING = 10;

const runtime = globalThis as { gc?: () => void; Bun?: { gc(isSynchronous: boolean): void } };

/** These two are shared by all the engines of a thread, since those share one heap. */
let futileCount = 0;
let nextCollectionMs = 0;

/** V8 collects garbage before its sampling heap profiler reports. Returns false if the profiler cannot be used. */
function collectByProfiler(): boolean {
  try {
    const session = new (process.getBuiltinModule("node:inspector").Session)();
    let isProgramProfiling = false;
    session.connect();
    session.post("HeapProfiler.getSamplingProfile", (error) => {
      isProgramProfiling = !error;
    });
    if (!isProgramProfiling) {
      session.post("HeapProfiler.startSampling", { samplingInterval: 2 ** 30 });
      // Collect twice: the first may only finish a cycle that V8 began while the garbage was still alive.
      if (futileCount === 0) session.post("HeapProfiler.getSamplingProfile");
      session.post("HeapProfiler.stopSampling");
    }
    session.disconnect();
    return !isProgramProfiling;
  } catch {
    // Node can be built without an inspector, and its permission model forbids one.
    return false;
  }
}

/** V8 collects once buffers have grown by half the heap's limit. An untouched buffer takes no real memory. */
function collectByPressure(): void {
  try {
    new ArrayBuffer(Math.ceil(getHeapStatistics().heap_size_limit / 2));
  } catch {
    // V8 also collects before it fails an allocation, so the goal has been reached.
  }
}

export function collectGarbage(): void {
  const startMs = performance.now();
  if (futileCount >= FUTILE_COLLECTIONS_MAX && startMs < nextCollectionMs) return;
  if (runtime.Bun) runtime.Bun.gc(true);
  else if (runtime.gc) runtime.gc();
  else if (!collectByProfiler()) collectByPressure();
  futileCount = measureHeap().heapBytes > heapLimitBytes() * HEAP_SHARE.live ? futileCount + 1 : 0;
  const endMs = performance.now();
  nextCollectionMs = endMs + (endMs - startMs) * FUTILE_SPACING;
}
