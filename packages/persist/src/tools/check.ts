import { warningOf } from "../aof/store.js";
import { readStore } from "../recovery/read.js";
import { type RecoveryTarget, recover } from "../recovery/recover.js";
import type { StoreContents } from "../store.js";
import { type StoreSpec, withStore } from "../stores/open.js";

export interface StoreReport extends StoreContents {
  readonly name: string;
  /** In the log, with SELECT, MULTI and EXEC. */
  readonly commands: number;
  /** Says so if acknowledged writes are missing, as they may be after a power failure. */
  readonly warning: string | undefined;
}

/** Reads a whole store, in use or not, and throws what a start on it would. A `target` is given all the data. */
export function checkStore(spec: StoreSpec, target?: RecoveryTarget): Promise<StoreReport> {
  return withStore(spec, { readOnly: true }, async (store) => {
    let commands = 0;
    await recover(store.name, readStore(store), {
      loadSnapshotChunk: (chunk) => target?.loadSnapshotChunk(chunk),
      replay(args) {
        commands++;
        target?.replay(args);
      },
    });
    return { name: store.name, ...(await store.describe()), commands, warning: warningOf(store) };
  });
}
