// Collects garbage at once. V8's own function for that needs a flag, and flags belong to whoever owns the process.

const runtime = globalThis as { gc?: () => void; Bun?: { gc(isSynchronous: boolean): void } };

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
      // It takes two, since the first may only finish a collection that began before the garbage was dropped.
      session.post("HeapProfiler.getSamplingProfile");
      session.post("HeapProfiler.stopSampling");
    }
    session.disconnect();
    return !isProgramProfiling;
  } catch {
    // Node can be built without an inspector, and its permission model forbids one.
    return false;
  }
}

/** V8 collects four times before it gives up on a buffer. Node 26 then ends a worker, so this is for the main thread. */
function collectByFailedAllocation(): void {
  if (!process.getBuiltinModule("node:worker_threads").isMainThread) return;
  try {
    new ArrayBuffer(2 ** 52);
  } catch {
    // No machine has room for it.
  }
}

export function collectGarbage(): void {
  if (runtime.Bun) runtime.Bun.gc(true);
  else if (runtime.gc) runtime.gc();
  else if (!collectByProfiler()) collectByFailedAllocation();
}
