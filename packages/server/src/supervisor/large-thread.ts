// Starts a thread whose text is so long that parsing it takes as long as all the rest of the start.
import { Script } from "node:vm";
import { Worker, type WorkerOptions } from "node:worker_threads";
import { type ThreadScript, threadText } from "@onelane/persist/internal";

/** Node parses a thread's text twice, first to see if it is an ES module. So it gets only this, which runs the real text. */
const STARTER = `{
  const { parentPort, workerData } = process.getBuiltinModule("worker_threads");
  const { Script } = process.getBuiltinModule("vm");
  parentPort.once("message", ({ cachedData }) => new Script(workerData.text, { cachedData }).runInThisContext());
}`;

const compiledCode = new WeakMap<ThreadScript, Buffer>();

/**
 * The script cannot use `import()`. With `sharesCode`, this thread compiles it while Node sets the new one up, and
 * later threads get the same compiled code.
 */
export function startLargeThread(script: ThreadScript, options: WorkerOptions, sharesCode: boolean): Worker {
  const text = threadText(script);
  const thread = new Worker(STARTER, {
    ...options,
    workerData: { ...options.workerData, text },
    eval: true,
    execArgv: [],
  });
  // The caller first starts its other threads.
  void Promise.resolve().then(() => {
    if (sharesCode && !compiledCode.has(script)) compiledCode.set(script, new Script(text).createCachedData());
    thread.postMessage({ cachedData: compiledCode.get(script) });
  });
  return thread;
}
