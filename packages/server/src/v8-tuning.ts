// These flags and priorities are the whole process's, so only the binary sets them.

import { readdirSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

const IS_TUNABLE = "onelane: may tune V8";

/** Says that the process is the server's alone. It holds for this thread, and for those that it starts afterwards. */
export const allowV8Tuning = () => setEnvironmentData(IS_TUNABLE, true);
export const isV8Tunable = () => getEnvironmentData(IS_TUNABLE) === true;

const FLAGS = [
  // For loading, until `boundGarbage`. The last collection of a load sets how far the heap may grow before the next.
  "--heap-growing-percent=40",
  // A command passes through many small functions. With V8's own budgets, 920 and 4600, the pipelined inventory
  // script ran at 0.87 of its speed.
  "--max-inlined-bytecode-size-cumulative=2500",
  "--max-inlined-bytecode-size-absolute=10000",
];

/**
 * Call it once all the threads have started. After any change of a flag, V8 refuses the compiled code that Node comes
 * with, which doubles the time that a thread takes to start.
 */
export function tuneV8(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}

const GARBAGE_SHARE = 0.1;
/** Marking such a heap takes seconds, so it is done less often. */
const LARGE_HEAP_BYTES = 2 ** 30;
const LARGE_HEAP_GARBAGE_SHARE = 0.3;
/** One long script can fill a small heap before `boundGarbage` hears of it. */
const GARBAGE_PERCENT_MAX = 150;
/** Each collection also marks the server's own code, which would dominate if a small heap were collected more often. */
const GARBAGE_BYTES_MIN = 32 * 2 ** 20;

/**
 * On a large machine V8 lets garbage grow to three times the live data. This keeps it to a small share. Without it,
 * overwriting 600 MB of values took two fifths more memory. Call it once the data is loaded, since loading makes little
 * garbage and would only be slowed down.
 */
export function boundGarbage(): void {
  const heapBytes = getHeapStatistics().used_heap_size;
  const share = heapBytes < LARGE_HEAP_BYTES ? GARBAGE_SHARE : LARGE_HEAP_GARBAGE_SHARE;
  const percent = Math.ceil(100 * Math.max(share, GARBAGE_BYTES_MIN / heapBytes));
  setFlagsFromString(`--heap-growing-percent=${Math.min(percent, GARBAGE_PERCENT_MAX)}`);
  afterFullCollection.register({}, undefined);
}

/** Only a full collection finalises an object. Node's own observer reports every small one too, which cost 2%. */
const afterFullCollection = new FinalizationRegistry(boundGarbage);

/** At this much more, V8's four background threads together get less of a contested core than one other thread. */
const BACKGROUND_NICENESS = 10;
const NICENESS_MAX = 19;

/**
 * While a server is cold, V8's compilers are busy for seconds, and on a small machine they would interrupt the commands
 * that they are compiling. A fresh server's first ten BullMQ jobs then took a fifth longer. Linux has a priority for each
 * thread. Call this while Node's own are the only ones.
 */
export function lowerBackgroundThreads(): void {
  if (process.platform !== "linux") return;
  try {
    for (const id of readdirSync("/proc/self/task").map(Number)) {
      if (id !== process.pid) setPriority(id, Math.min(getPriority(id) + BACKGROUND_NICENESS, NICENESS_MAX));
    }
  } catch {
    // A sandbox may forbid it, which costs only speed.
  }
}

let collector: NodeJS.GCFunction | undefined;

/** V8's `gc()`, for the calling thread. */
export function gcFunction(): NodeJS.GCFunction {
  if (collector === undefined) {
    setFlagsFromString("--expose-gc");
    collector = runInNewContext("gc") as NodeJS.GCFunction;
  }
  return collector;
}

export const COLLECTOR_BY_FLAG = {
  /** The engine's own way to collect needs no flag, but pauses twice as long. */
  collectGarbage: () => gcFunction()(),
  /** From Node 22 on, V8 keeps the pages that it has emptied, unless it collects as a last resort. */
  releasePages: () => gcFunction()({ type: "major", execution: "sync", flavor: "last-resort" }),
};
