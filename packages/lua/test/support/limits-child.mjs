// Runs scripts on the built package and prints how each ended: on the main thread, or in a worker with a small heap.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { compile, Environment, run, standardLibrary } from "../../dist/lua.js";

const job = workerData ?? JSON.parse(process.argv[2]);

if (isMainThread && job.heapMb) {
  new Worker(new URL(import.meta.url), { workerData: job, resourceLimits: { maxOldGenerationSizeMb: job.heapMb } });
} else {
  const descend = (depth) => (depth === 0 ? 0 : 1 + descend(depth - 1));
  // A host function that needs some stack of its own, and must never be cut short.
  function host() {
    try {
      return descend(1000);
    } catch {
      throw new Error("no stack was left for the host");
    }
  }
  setFlagsFromString("--expose-gc");
  const heap = {
    measureForScript(pendingBytes) {
      const { used_heap_size, external_memory } = getHeapStatistics();
      const hasRoom = used_heap_size + pendingBytes < 0.8 * (job.heapMb || Infinity) * 2 ** 20;
      return { usedBytes: used_heap_size + external_memory, hasRoom };
    },
    collectGarbage: runInNewContext("gc"),
  };
  const environment = new Environment({ ...standardLibrary(), host });
  const outcomes = job.scripts.map((source) => {
    try {
      return run(compile(source, "=script"), [], environment, {
        interrupt() {},
        memoryBytesMax: job.memoryMb * 2 ** 20,
        heap,
      });
    } catch (error) {
      return error.value ?? String(error);
    }
  });
  console.log(JSON.stringify(outcomes));
}
