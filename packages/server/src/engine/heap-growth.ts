import { setFlagsFromString } from "node:v8";
import type { Settings } from "@onelane/engine/internal";

const BOUNDED_PERCENT = 50;
/** V8's own choice, which on a large machine lets garbage grow to three times the live data. */
const DEFAULT_PERCENT = 0;

/** Whoever sets `maxmemory` wants a small process, so garbage is then collected sooner. The flag is the whole process's. */
export function boundHeapGrowth(settings: Settings): void {
  let percent = DEFAULT_PERCENT;
  settings.watch("maxmemory", (bytes) => {
    const wanted = bytes > 0 ? BOUNDED_PERCENT : DEFAULT_PERCENT;
    if (wanted !== percent) setFlagsFromString(`--heap-growing-percent=${wanted}`);
    percent = wanted;
  });
}
