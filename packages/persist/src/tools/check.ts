import { warningOf } from "../aof/store.js";
import { type ReadableGeneration, UnreadableHistory } from "../history/reader.js";
import { readLogPages, readSnapshotPages, readStore } from "../recovery/read.js";
import { type RecoveryTarget, recover } from "../recovery/recover.js";
import type { Store, StoreContents } from "../store.js";
import { type StoreSpec, withStore } from "../stores/open.js";
import { type Range, rangesOf, readPast, viewOf } from "./past.js";

export interface StoreReport extends StoreContents {
  readonly name: string;
  /** In the log, with SELECT, MULTI and EXEC. */
  readonly commands: number;
  /** Says so if acknowledged writes are missing, as they may be after a power failure. */
  readonly warning: string | undefined;
  /** The moments that it can be restored to, oldest first. There is more than one range after a full sync. */
  readonly ranges: readonly Range[];
  /** Says so if some of its history is damaged. `ranges` then start after the damage. */
  readonly historyWarning: string | undefined;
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
    const contents = await store.describe();
    return { name: store.name, ...contents, commands, warning: warningOf(store), ...(await checkHistory(store)) };
  });
}

async function checkHistory(store: Store): Promise<Pick<StoreReport, "ranges" | "historyWarning">> {
  const past = await readPast(store);
  for (let at = past.length - 2; at >= 0; at--) {
    try {
      await readThrough(store, past[at]);
    } catch (error) {
      if (!(error instanceof UnreadableHistory)) throw error;
      return { ranges: rangesOf(past.slice(at + 1)), historyWarning: error.isRemoved ? undefined : error.message };
    }
  }
  return { ranges: rangesOf(past), historyWarning: undefined };
}

async function readThrough(store: Store, generation: ReadableGeneration): Promise<void> {
  const { snapshot, hasSnapshot, end } = generation;
  const view = viewOf(store, [generation], end);
  if (hasSnapshot) for await (const _ of readSnapshotPages(view, snapshot));
  for await (const _ of readLogPages(view, snapshot.position, end));
}
