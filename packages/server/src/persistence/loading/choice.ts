// Which of the store, dump.rdb and Redis's AOF a start loads. A store and Onelane's dumps record what they grew from
// and what they replaced, so no clock is asked about them.
import type { StoreFacts } from "@onelane/persist/internal";
import { OperatorError } from "../../operator-error.js";
import type { RedisFiles } from "./redis-files.js";

/**
 * - "same": it holds just what the store does.
 * - "behind": the store has grown from it, or has replaced it.
 * - "ahead": it has grown from the store as that is now.
 * - "unrelated": each may hold writes that the other lacks.
 */
type Standing = "same" | "behind" | "ahead" | "unrelated";

function standingOf(files: RedisFiles, store: StoreFacts | undefined): Standing {
  const { provenance } = files;
  if (store?.lineage === undefined) return "ahead";
  const { id, epoch, supersedes } = store.lineage;
  if (provenance?.store?.id === id) {
    if (provenance.store.epoch !== epoch) return provenance.store.epoch < epoch ? "behind" : "unrelated";
    if (provenance.store.end === store.end) return provenance.isStored ? "same" : "ahead";
    return provenance.store.end < store.end && !provenance.isLogOff ? "behind" : "unrelated";
  }
  const isOfUnusedStore = provenance?.isStored && provenance.store === undefined;
  if (isOfUnusedStore || supersedes?.includes(files.fingerprint)) return "behind";
  const isOfFirstRelease = files.storeTimeMs !== undefined || supersedes === undefined;
  return isOfFirstRelease ? standingByTime(files, store) : "unrelated";
}

/** Release 0.1.0 recorded nothing else. Its stores gain a record at their next compaction, and its dumps at the next save. */
function standingByTime({ timeMs, storeTimeMs }: RedisFiles, store: StoreFacts): Standing {
  if (timeMs <= store.timeMs) return "behind";
  return storeTimeMs === store.timeMs ? "ahead" : "unrelated";
}

/** As in Redis, `appendonly` decides, unless the dump is one that Onelane saved of data that came from this AOF. */
function eitherOf(dump: RedisFiles, aof: RedisFiles, willLog: boolean): RedisFiles {
  return willLog && !dump.provenance?.supersedes.includes(aof.fingerprint) ? aof : dump;
}

export interface Choice {
  /** Undefined for the store. */
  readonly files: RedisFiles | undefined;
  /** Whether those carry on from the store. */
  readonly continuesStore: boolean;
  /** The dump, if it is not loaded and holds other data than is. */
  readonly passedOver: RedisFiles | undefined;
}

/** Throws if logging would overwrite data that the chosen files lack. */
export function choose(
  store: StoreFacts | undefined,
  dump: RedisFiles | undefined,
  aof: RedisFiles | undefined,
  willLog: boolean,
): Choice {
  const standing = (files: RedisFiles | undefined) => files && standingOf(files, store);
  const [first, second] = [dump, aof].filter((files) => standing(files) === "ahead" || standing(files) === "unrelated");
  const files = first && second ? eitherOf(first, second, willLog) : first;
  if (files !== undefined && willLog && standing(files) === "unrelated") {
    throw new OperatorError(
      `${files.name} did not come from the store ${store?.name} as that is now, and each may hold writes that the ` +
        "other lacks. Both were left as they are. Move away the one that you do not want",
    );
  }
  const isKept = files === dump || (files === undefined && standing(dump) === "same");
  return { files, continuesStore: standing(files) === "ahead", passedOver: isKept ? undefined : dump };
}
