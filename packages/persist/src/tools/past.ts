// A store's past: the generations in its history, followed by the one that it holds itself.
import { asAofStore } from "../aof/store.js";
import { StoreError } from "../errors.js";
import { CommandParser } from "../format/commands.js";
import { endOf, endsBatch, isSound, toRecords } from "../format/records.js";
import { runsOf, sinceLastSnapshot } from "../history/generation.js";
import { type ReadableGeneration, readableOf } from "../history/reader.js";
import { readFacts, readLogPages, readStartMs } from "../recovery/read.js";
import type { Store, StoreContents, StoredRecord } from "../store.js";
import { openSpec, type StoreSpec } from "../stores/open.js";

/** It stands for the whole units that were logged by this time, and that end by this position. */
export interface RestorePoint {
  readonly timeMs?: number;
  readonly position?: number;
}

export type Moment = Required<RestorePoint>;

/** A store can be restored to any moment in such a range. The last range ends at the present, so it has no end. */
export interface Range {
  readonly start: Moment;
  readonly end: Moment | undefined;
}

/**
 * Oldest first. The last is the store's own, which starts at an infinite time while nothing has been written. A reader
 * that needs nothing before a position says so with `from`, and may then get only that one.
 */
export async function readPast(store: Store, from = 0): Promise<ReadableGeneration[]> {
  const contents = await store.describe();
  const own: ReadableGeneration = {
    ...contents,
    hasSnapshot: true,
    isContinued: false,
    startMs: (await readStartMs(store, contents)) || Infinity,
    endMs: Infinity,
    readLog: (from, to) => store.readLog(from, to),
    readSnapshot: (from, to) => store.readSnapshot(from, to),
  };
  const folder = asAofStore(store)?.history;
  if (folder === undefined || from > contents.snapshot.position) return [own];
  folder.refresh();
  return [...folder.generationsBefore(contents.snapshot).map((index) => readableOf(folder, index)), own];
}

export function rangesOf(past: readonly ReadableGeneration[]): Range[] {
  return runsOf(past)
    .filter(([first]) => first.startMs < Infinity)
    .map((run) => {
      const [{ snapshot, startMs }, { end, endMs }] = [run[0], run[run.length - 1]];
      return {
        start: { position: snapshot.position, timeMs: startMs },
        end: endMs < Infinity ? { position: end, timeMs: endMs } : undefined,
      };
    });
}

const showMoment = ({ position, timeMs }: Moment) => `position ${position}, ${new Date(timeMs).toISOString()}`;

export const showRanges = (ranges: readonly Range[]): string =>
  ranges.map(({ start, end }) => `from ${showMoment(start)}, to ${end ? showMoment(end) : "now"}`).join("; and ");

/** Opens a store for reading, as it was at a point. A point with neither time nor position is the present. */
export const openerAt = (spec: StoreSpec, point: RestorePoint) => async (): Promise<Store> => {
  const store = await openSpec(spec, { readOnly: true });
  if (point.timeMs === undefined && point.position === undefined) return store;
  return viewAt(store, point).catch(async (error) => {
    await store.close();
    throw error;
  });
};

async function viewAt(store: Store, point: RestorePoint): Promise<Store> {
  const past = await readPast(store);
  const { timeMs = Infinity, position = Infinity } = point;
  const hasBegun = ({ startMs, snapshot }: ReadableGeneration) => startMs <= timeMs && snapshot.position <= position;
  const begun = runsOf(past).filter(([first]) => hasBegun(first));
  const [earlier, run] = [begun.at(-2)?.at(-1), begun.at(-1)];
  if (run === undefined) throw await outOfReach(store, past);
  const { end, endMs } = run[run.length - 1];
  if (timeMs > endMs && position > end) throw await outOfReach(store, past);
  if (earlier?.end === position && timeMs === Infinity) {
    const [before, after] = [earlier.endMs, run[0].startMs].map((ms) => `--time ${new Date(ms).toISOString()}`);
    const wayOut = `Give ${before} for the data before that, or ${after} for the data after`;
    throw new StoreError("refused", `The data of ${store.name} was replaced at position ${position}. ${wayOut}`);
  }
  if (endMs === Infinity && position > end && position < Infinity)
    throw new StoreError("refused", `The log of ${store.name} ends at position ${end}`);

  const at = run.findLastIndex(hasBegun);
  const later = viewOf(store, run.slice(at), end);
  const needed = [...sinceLastSnapshot(run.slice(0, at + 1)), ...run.slice(at + 1)];
  const boundary = await findBoundary(later, timeMs, Math.min(position, end));
  if (position === Infinity && (await recursAfter(later, boundary, run[at].end, timeMs))) {
    const wayOut = 'Find the place with "onelane log", and give its --position';
    throw new StoreError(
      "refused",
      `The clock was set back while ${store.name} was written, so that time came twice. ${wayOut}`,
    );
  }
  return viewOf(store, needed, boundary);
}

/** The first generation's snapshot, and the log of them all up to `end`. Closing the view closes the store. */
export function viewOf(store: Store, run: readonly ReadableGeneration[], end: number): Store {
  const [first] = run;
  const contents: StoreContents = { snapshot: first.snapshot, end };
  const refuse = () => {
    throw new StoreError("refused", `The past of ${store.name} cannot be changed`);
  };
  return {
    name: store.name,
    describe: () => contents,
    readSnapshot: first.readSnapshot,
    async readLog(from, to) {
      const pages: StoredRecord[][] = [];
      for (const generation of run) {
        // For a while after a compaction, or after a crash in one, a store still has the log from before its snapshot.
        const start = Math.max(from, generation.snapshot.position);
        if (start < Math.min(to, generation.end)) pages.push(await generation.readLog(start, to));
      }
      return pages.flat().flatMap((record) => cutAt(record, end));
    },
    append: refuse,
    sync: refuse,
    clearDraft: refuse,
    writeDraft: refuse,
    commitDraft: refuse,
    close: () => store.close(),
  };
}

function cutAt(record: StoredRecord, end: number): StoredRecord[] {
  if (endOf(record) <= end) return [record];
  const kept = record.data.subarray(0, Math.max(end - record.position, 0));
  // A new checksum must not make a damaged record pass.
  return isSound("log", record) ? [...toRecords("log", record.position, record.timeMs, [kept])] : [record];
}

/** The last boundary between units that is not past the time or the position. Nothing beyond the position is read. */
async function findBoundary(store: Store, timeMs: number, limit: number): Promise<number> {
  async function* recordsFrom(start: number) {
    for await (const page of readLogPages(store, start, limit)) {
      const late = page.findIndex((record) => record.timeMs > timeMs);
      yield late < 0 ? page : page.slice(0, late);
      if (late >= 0) return;
    }
  }

  // Parsing takes far longer than reading, so it starts after the last whole batch.
  let boundary = (await store.describe()).snapshot.position;
  for await (const records of recordsFrom(boundary)) {
    for (const record of records) if (endsBatch(record) && endOf(record) <= limit) boundary = endOf(record);
  }
  let position = boundary;
  const parser = new CommandParser((_args, bytes) => {
    position += bytes;
    if (!parser.inTransaction && position <= limit) boundary = position;
  });
  for await (const records of recordsFrom(position)) for (const { data } of records) parser.feed(data);
  return boundary;
}

/** Whether the log from `from` on has a record that is no later than the time. Damage there does not matter. */
async function recursAfter(store: Store, from: number, to: number, timeMs: number): Promise<boolean> {
  try {
    for await (const page of readLogPages(store, from, to))
      if (page.some((record) => record.timeMs <= timeMs)) return true;
  } catch {
    // Restoring to a time before the damage is the way out of it.
  }
  return false;
}

async function outOfReach(store: Store, past: readonly ReadableGeneration[]): Promise<StoreError> {
  const earlier = rangesOf(past);
  const latest = earlier.pop();
  if (latest === undefined) return new StoreError("refused", `Nothing has been written to ${store.name}`);
  const { end, timeMs } = await readFacts(store);
  const reach = `goes back only to ${showMoment(latest.start)}, and ends at ${showMoment({ position: end, timeMs })}`;
  const rest = earlier.length > 0 ? `. Before a gap, it also has the moments ${showRanges(earlier)}` : "";
  return new StoreError("refused", `The log of ${store.name} ${reach}${rest}. Use an older backup`);
}
