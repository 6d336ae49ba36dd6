// What history keeps, and for how long.
import type { SnapshotInfo } from "../store.js";
import { type Index, nameBefore } from "./file.js";
import type { HistoryFolder } from "./folder.js";
import { runsOf, sinceLastSnapshot } from "./generation.js";

/** The folder is listed every second, so the number of its files is bounded too. */
const GENERATIONS_MAX = 10_000;
/** A snapshot that takes no more than this share of the limit is always worth keeping. */
const SMALL_SNAPSHOT_SHARE = 1 / 256;
const SPARE_DISK_BYTES = 128 * 2 ** 20;

/** If either is 0, there is no history. */
export interface HistoryLimits {
  readonly seconds: number;
  readonly bytes: number;
}

export const isOff = ({ seconds, bytes }: HistoryLimits) => seconds === 0 || bytes === 0;

/** How much of the disk history leaves free: some to spare, and the room for an RDB file of the data. */
export const freeBytesWanted = (snapshot: SnapshotInfo) => SPARE_DISK_BYTES + snapshot.unpackedBytes;

const oldestWantedMs = ({ seconds }: HistoryLimits) => Date.now() - 1000 * seconds;

/** The generations whose log leads to this snapshot without a gap, and that can be restored. */
export function runLeadingTo(folder: HistoryFolder, snapshot: SnapshotInfo): Index[] {
  const generations = folder.generationsBefore(snapshot);
  const run = runsOf(generations).at(-1);
  const last = generations.at(-1);
  return run !== undefined && last?.isContinued && run.at(-1) === last ? run : [];
}

/**
 * Whether to keep a snapshot that `run` could rebuild anyway. Each takes room from the log, but history can be shortened
 * only up to a snapshot. So one is kept once the log since the last is as large as it is, or is too old.
 */
export function isSnapshotWorthKeeping(snapshot: SnapshotInfo, run: readonly Index[], limits: HistoryLimits): boolean {
  const replayed = sinceLastSnapshot(run);
  const logBytes = replayed.flatMap(({ logBlocks }) => logBlocks).reduce((sum, [, , , bytes]) => sum + bytes, 0);
  const isLong = replayed[0].next.timeMs < oldestWantedMs(limits) || replayed.length >= GENERATIONS_MAX / 2;
  return isLong || snapshot.bytes <= Math.max(logBytes, limits.bytes * SMALL_SNAPSHOT_SHARE);
}

/** Removes what is beyond the limits, and what cannot be restored without that. `snapshot` is the store's present one. */
export function prune(folder: HistoryFolder, snapshot: SnapshotInfo, limits: HistoryLimits): void {
  folder.shrinkTo(isOff(limits) ? -1 : limits.bytes);

  const oldestMs = oldestWantedMs(limits);
  const generations = folder.generationsBefore(snapshot);
  const usable = runsOf(generations.slice(-GENERATIONS_MAX)).flat();
  const firstWanted = usable.findIndex(({ next }) => next.timeMs >= oldestMs);
  const base = usable.findLast(({ hasSnapshot }, at) => hasSnapshot && at <= firstWanted);
  const namesOf = (some: readonly Index[]) => new Set(some.map(({ next }) => nameBefore(next)));
  const own = namesOf(generations);
  const kept = namesOf(base === undefined ? [] : generations.slice(generations.indexOf(base)));
  // The files of another store stay until they are old, since that store may only have been moved aside for a while.
  for (const { name, timeMs } of folder.files)
    if (own.has(name) ? !kept.has(name) : timeMs < oldestMs) folder.remove(name);
}
