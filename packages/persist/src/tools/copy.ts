import { existsSync } from "node:fs";
import { warningOf } from "../aof/store.js";
import { checkWhole, StoreError } from "../errors.js";
import { UNFINISHED_COPY } from "../format/snapshot.js";
import { readLogPages, readSnapshotPages } from "../recovery/read.js";
import type { Store, StoreContents } from "../store.js";
import { type StoreSpec, withStore } from "../stores/open.js";
import { locateStore } from "../stores/spec.js";
import { findLeftover, publishFile, removeStoreFiles } from "../stores/sqlite/files.js";
import { openerAt, type RestorePoint } from "./past.js";

/**
 * Copies a store, in use or not, into a new one of any kind: as it is for a backup, or as it was at a point in its past.
 * The copy has no history of its own.
 */
export function copyStore(source: StoreSpec, target: StoreSpec, until: RestorePoint = {}): Promise<StoreContents> {
  return withStore(openerAt(source, until), { readOnly: true }, async (from) => {
    const { snapshot, end } = await from.describe();
    checkWhole(warningOf(from), end);
    await withNewStore(target, async (to) => {
      await to.clearDraft();
      // The real snapshot comes last, so that a copy that is cut short does not pass for a sound store.
      await to.commitDraft({ ...UNFINISHED_COPY, position: snapshot.position, timeMs: Date.now() });
      for await (const page of readLogPages(from, snapshot.position, end)) await to.append(page);
      await to.sync();
      await to.clearDraft();
      for await (const page of readSnapshotPages(from, snapshot)) {
        for (const record of page) await to.writeDraft(record);
      }
      await to.commitDraft(snapshot);
    });
    return { snapshot, end };
  });
}

function taken(name: string): StoreError {
  return new StoreError("refused", `${name} exists already. Name a new store`);
}

async function checkUnused(store: Store): Promise<void> {
  const { snapshot, end } = await store.describe();
  if (end > 0 || snapshot.bytes > 0) throw taken(store.name);
}

/** A SQLite file gets its name only once it is complete, so that half a copy is never taken for a backup. */
async function withNewStore(spec: StoreSpec, fill: (store: Store) => Promise<void>): Promise<void> {
  const location = typeof spec === "string" ? locateStore(spec) : undefined;
  if (location?.kind === "postgres") {
    // A reader looks first: opening it to write would take it for good from an owner that is reconnecting.
    await withStore(spec, { readOnly: true }, checkUnused).catch((error) => {
      if (error.code !== "not-found") throw error;
    });
  }
  if (location?.kind !== "sqlite") {
    return withStore(spec, { readOnly: false }, async (store) => {
      await checkUnused(store);
      await fill(store);
    });
  }
  const obstacle = existsSync(location.path) ? location.path : findLeftover(location.path);
  if (obstacle !== undefined) throw taken(obstacle);
  const draft = `${location.path}.partial-${process.pid}.db`;
  try {
    await withStore(draft, { readOnly: false }, fill);
    // Closing folds the WAL into the file, and says nothing if it cannot.
    if (existsSync(`${draft}-wal`)) throw new StoreError("unavailable", `${location.path} could not be written out`);
    publishFile(draft, location.path);
  } finally {
    removeStoreFiles(draft);
  }
}
