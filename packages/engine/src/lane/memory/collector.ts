// Collects garbage at once. V8's own function for that needs a flag, and flags belong to whoever owns the process.
import { performance } from "node:perf_hooks";
import { getHeapStatistics } from "node:v8";
import { heapLimitBytes, measureHeap } from "./heap.js";
import { HEAP_SHARE } from "./shares.js";

/** V8 aborts after four collections in quick succession that leave its heap nearly full, even if we asked for them. */
const FUTILE_COLLECTIONS_MAX = 2;
/** Beyond those, the wait is this many times as long as the last collection took. */
const FUTILE_SPACING = 10;

const runtime = globalThis as { gc?: () => void; Bun?: { gc(isSynchronous: boolean): void } };

/** These are the thread's, since all its engines share one heap. */
let futileCount = 0;
let nextCollectionMs = 0;

/** V8 collects before it reports on its sampling heap profiler. False if that could not be used. */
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
      // One collection may only finish what V8 had begun before the garbage was dropped.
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

/** V8 collects once buffers have grown by half of the heap's limit. One that is never touched takes no real memory. */
function collectByPressure(): void {
  try {
    new ArrayBuffer(Math.ceil(getHeapStatistics().heap_size_limit / 2));
  } catch {
    // V8 collects before it gives up, too.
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
