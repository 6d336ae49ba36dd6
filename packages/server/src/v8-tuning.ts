// These flags and priorities are the whole process's, so only the binary sets them.

import { readdirSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import { constants, PerformanceObserver } from "node:perf_hooks";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const FLAGS = [
  // For loading, until `boundGarbage`. The last collection of a load sets how far the heap may grow before the next.
  "--heap-growing-percent=40",
  // A request leaves little alive, so helpers for collecting the young generation take longer to wake than they save.
  "--no-parallel-scavenge",
  // Dead buffers are freed at once, and not when a background thread gets round to it.
  "--no-concurrent-array-buffer-sweeping",
  // A command passes through many small functions. V8's own budgets, 920 and 4600, leave it a tenth slower.
  "--max-inlined-bytecode-size-cumulative=2500",
  "--max-inlined-bytecode-size-absolute=10000",
  // Code that all six data types pass through falls back to a slow lookup beyond four.
  "--max-valid-polymorphic-map-count=8",
  // A test suite only ever meets a cold server, so code skips the interpreter and is profiled from its first call.
  "--always-sparkplug",
  "--no-lazy-feedback-allocation",
  // For `COLLECTOR_BY_FLAG`, and for the threads that are started later.
  "--expose-gc",
];

/** Call it on the engine's thread once the server is put together. Code that only runs before then is not worth it. */
export function tuneV8(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}

const GARBAGE_SHARE = 0.1;
/** Marking such a heap takes seconds, so it is done less often. */
const LARGE_HEAP_BYTES = 2 ** 30;
const LARGE_HEAP_GARBAGE_SHARE = 0.3;
/** One long script can fill a small heap before `adjust` hears of it. */
const GARBAGE_PERCENT_MAX = 150;
/** Each collection also marks the server's own code, which would dominate if a small heap were collected more often. */
const GARBAGE_BYTES_MIN = 32 * 2 ** 20;

/**
 * On a large machine V8 lets garbage grow to three times the live data. This keeps it to a small share. Call it once
 * the data is loaded, since loading makes little garbage and would only be slowed down.
 */
export function boundGarbage(): void {
  function adjust(): void {
    const heapBytes = getHeapStatistics().used_heap_size;
    const share = heapBytes < LARGE_HEAP_BYTES ? GARBAGE_SHARE : LARGE_HEAP_GARBAGE_SHARE;
    const percent = Math.ceil(100 * Math.max(share, GARBAGE_BYTES_MIN / heapBytes));
    setFlagsFromString(`--heap-growing-percent=${Math.min(percent, GARBAGE_PERCENT_MAX)}`);
  }
  const isFull = (entry: object) =>
    (entry as { detail: { kind: number } }).detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR;
  adjust();
  new PerformanceObserver((list) => list.getEntries().some(isFull) && adjust()).observe({ type: "gc" });
}

/** At this much more, V8's four background threads together get less of a contested core than one other thread. */
const BACKGROUND_NICENESS = 10;
const NICENESS_MAX = 19;

/**
 * While a server is cold, V8's compilers are busy for seconds, and on a small machine they would interrupt the commands
 * that they are compiling. Linux has a priority for each thread. Call this while Node's own are the only ones.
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

function gcFunction(): NodeJS.GCFunction {
  collector ??= runInNewContext("gc") as NodeJS.GCFunction;
  return collector;
}

/** These need `--expose-gc`. */
export const COLLECTOR_BY_FLAG = {
  /** The engine's own way to collect needs no flag, but pauses twice as long. */
  collectGarbage: () => gcFunction()(),
  /** From Node 22 on, V8 keeps the pages that it has emptied, unless it collects as a last resort. */
  releasePages: () => gcFunction()({ type: "major", execution: "sync", flavor: "last-resort" }),
};
