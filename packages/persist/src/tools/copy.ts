import { existsSync } from "node:fs";
import { warningOf } from "../aof/store.js";
import { checkWhole, StoreError } from "../errors.js";
import { CommandParser } from "../format/commands.js";
import { endOf, toRecords } from "../format/records.js";
import { UNFINISHED_COPY } from "../format/snapshot.js";
import { readFacts, readLogPages, readSnapshotPages } from "../recovery/read.js";
import type { Store, StoreContents, StoredRecord } from "../store.js";
import { type StoreSpec, withStore } from "../stores/open.js";
import { locateStore } from "../stores/spec.js";
import { findLeftover, publishFile, removeStoreFiles } from "../stores/sqlite/files.js";

/** The copy holds the whole units that were logged by this time, and that end by this position. */
export interface RestorePoint {
  readonly timeMs?: number;
  readonly position?: number;
}

/** Copies a store, in use or not, into a new one of any kind: all of it for a backup, or up to a point in its log. */
export function copyStore(source: StoreSpec, target: StoreSpec, until: RestorePoint = {}): Promise<StoreContents> {
  return withStore(source, { readOnly: true }, async (from) => {
    const contents = await from.describe();
    const { snapshot } = contents;
    const end = await findEnd(from, contents, until);
    await withNewStore(target, async (to) => {
      await to.clearDraft();
      // The real snapshot comes last, so that a copy that is cut short does not pass for a sound store.
      await to.commitDraft({ ...UNFINISHED_COPY, position: snapshot.position, timeMs: Date.now() });
      for await (const page of readLogPages(from, snapshot.position, end)) {
        await to.append(page.map((record) => cutAt(record, end)));
      }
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

/** The last boundary between units that is not past the point. Nothing beyond a given position is read. */
async function findEnd(store: Store, contents: StoreContents, until: RestorePoint): Promise<number> {
  const { snapshot, end } = contents;
  if (until.timeMs === undefined && until.position === undefined) {
    checkWhole(warningOf(store), end);
    return end;
  }
  const { timeMs = Number.POSITIVE_INFINITY, position: limit = end } = until;
  const isTooEarly = until.timeMs !== undefined && timeMs < (await earliestTimeMs(store, contents));
  if (isTooEarly || limit < snapshot.position) throw await beforeTheStart(store, contents);
  if (limit > end) throw new StoreError("refused", `The log of ${store.name} ends at position ${end}`);

  let position = snapshot.position;
  let boundary = position;
  const parser = new CommandParser((_args, bytes) => {
    position += bytes;
    if (!parser.inTransaction && position <= limit) boundary = position;
  });
  for await (const page of readLogPages(store, position, limit)) {
    for (const record of page) {
      if (record.timeMs > timeMs) return boundary;
      parser.feed(record.data);
    }
  }
  return boundary;
}

/** A store without a snapshot begins with its first write. It says nothing of any time before that. */
async function earliestTimeMs(store: Store, { snapshot, end }: StoreContents): Promise<number> {
  if (snapshot.timeMs > 0) return snapshot.timeMs;
  for await (const [first] of readLogPages(store, snapshot.position, end)) return first.timeMs;
  return Infinity;
}

async function beforeTheStart(store: Store, contents: StoreContents): Promise<StoreError> {
  const earliestMs = await earliestTimeMs(store, contents);
  if (earliestMs === Infinity) return new StoreError("refused", `Nothing has been written to ${store.name}`);
  const point = (position: number, timeMs: number) => `position ${position}, ${new Date(timeMs).toISOString()}`;
  const first = point(contents.snapshot.position, earliestMs);
  const last = point(contents.end, (await readFacts(store)).timeMs);
  return new StoreError(
    "refused",
    `The log of ${store.name} goes back only to ${first}, and ends at ${last}. Use an older backup`,
  );
}

function cutAt(record: StoredRecord, end: number): StoredRecord {
  if (endOf(record) <= end) return record;
  const [cut] = toRecords("log", record.position, record.timeMs, [record.data.subarray(0, end - record.position)]);
  return cut;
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
