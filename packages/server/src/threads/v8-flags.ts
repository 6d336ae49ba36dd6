// These flags are the whole process's, so only the binary sets them.

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Settings } from "@onelane/engine/host";

const BOUNDED_PERCENT = 50;
/** V8's own choice, which on a large machine lets garbage grow to three times the live data. */
const DEFAULT_PERCENT = 0;

/** Whoever sets `maxmemory` wants a small process, so garbage is then collected sooner. */
export function boundHeapGrowth(settings: Settings): void {
  let percent = DEFAULT_PERCENT;
  settings.watch("maxmemory", (bytes) => {
    const wanted = bytes > 0 ? BOUNDED_PERCENT : DEFAULT_PERCENT;
    if (wanted !== percent) setFlagsFromString(`--heap-growing-percent=${wanted}`);
    percent = wanted;
  });
}

let collector: (() => void) | undefined;

/** The engine's own way to collect needs no flag, but pauses twice as long. */
export function collectByFlag(): void {
  if (collector === undefined) {
    setFlagsFromString("--expose-gc");
    collector = runInNewContext("gc") as () => void;
  }
  collector();
}

/** A command passes through many small functions. V8's own budgets, 920 and 4600, leave it a tenth slower. */
export function inlineMore(): void {
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=2500");
  setFlagsFromString("--max-inlined-bytecode-size-absolute=10000");
}
