// Reads a store's history and log a stretch at a time. The store is opened anew for each, since a slow consumer, such as a
// pager, must not keep its owner from freeing space.
import { setTimeout as sleep } from "node:timers/promises";
import { warningOf } from "../aof/store.js";
import { checkWhole, isStoreError, StoreError } from "../errors.js";
import { endsBatch, RECORD_BYTES_MAX } from "../format/records.js";
import type { Generation } from "../history/generation.js";
import { UnreadableHistory } from "../history/reader.js";
import { readLogPages } from "../recovery/read.js";
import type { Store } from "../store.js";
import { type StoreSpec, withStore } from "../stores/open.js";
import { readPast, viewOf } from "./past.js";

const STRETCH_BYTES = 32 * 2 ** 20;
const FOLLOW_MS = 500;

export interface LogWindow {
  /** The times of the first and the last commands that are wanted. */
  readonly sinceMs?: number;
  readonly untilMs?: number;
  /** Whether to wait for further commands at the end of the log. */
  readonly follow?: boolean;
  /** Ends that wait, with an `AbortError`. */
  readonly signal?: AbortSignal;
}

/** A record of the log, or the part of one that had not been read. */
interface Piece {
  readonly position: number;
  readonly timeMs: number;
  readonly data: Buffer;
  readonly isLastOfBatch: boolean;
}

interface Stretch {
  readonly pieces: readonly Piece[];
  readonly followsGap: boolean;
  /** Where to go on, and where the whole log ended at that time. */
  readonly next: number;
  readonly logEnd: number;
  readonly warning: string | undefined;
}

export async function* readStretches(spec: StoreSpec, window: LogWindow): AsyncGenerator<Stretch> {
  const { sinceMs = 0, untilMs = Infinity, follow, signal } = window;
  const pause = () => sleep(FOLLOW_MS, undefined, { signal });
  const visit = async (from: number | undefined, end: number) => ({
    // A write may still be on its way to the store for a moment after its time.
    isLate: Date.now() > untilMs + FOLLOW_MS,
    ...(await withStore(spec, { readOnly: true }, (store) => readStretch(store, from, end, sinceMs))),
  });
  let stretch = await visit(undefined, Infinity);
  const end = follow ? Infinity : stretch.logEnd;
  yield stretch;
  while (stretch.next < end) {
    if (stretch.next >= stretch.logEnd) {
      if (stretch.isLate) break;
      await pause();
    }
    try {
      stretch = await visit(stretch.next, end);
      yield stretch;
    } catch (error) {
      // A follower outlasts an owner that is too busy to let it in, and a database that is down for a while.
      if (!(follow && isStoreError(error) && error.code === "unavailable")) throw error;
      await pause();
    }
  }
  checkWhole(stretch.warning, stretch.logEnd);
}

/** Reads on from `from`, or at first from the oldest generation that reaches `sinceMs`. A follower's `end` is infinite. */
async function readStretch(store: Store, from: number | undefined, end: number, sinceMs: number): Promise<Stretch> {
  const past = await readPast(store);
  const own = past[past.length - 1];
  const isWanted = (generation: Generation) => generation.end > (from ?? 0) && generation.endMs >= sinceMs;
  const generation = past.find(isWanted) ?? own;
  const start = Math.max(from ?? 0, generation.snapshot.position);
  const isOvertaken = from !== undefined && from < past[0].snapshot.position;
  if (start > own.end) throw new StoreError("refused", `${store.name} was replaced while its log was being read`);
  if (isOvertaken && end < Infinity) {
    const wayOut = "Read a later part with --since, or a backup";
    throw new StoreError("refused", `The log of ${store.name} was compacted while being read. ${wayOut}`);
  }

  const breaksOff = (earlier: Generation) => !earlier.isContinued && earlier.end >= (from ?? Infinity);
  const followsGap = isOvertaken || past.slice(0, past.indexOf(generation)).some(breaksOff);
  const state = { logEnd: own.end, warning: warningOf(store) };
  try {
    const pieces = await readPieces(viewOf(store, [generation], generation.end), start, Math.min(end, generation.end));
    const next = pieces.reduce((position, { data }) => position + data.length, start);
    return { ...state, pieces, followsGap, next };
  } catch (error) {
    if (!(error instanceof UnreadableHistory)) throw error;
    return { ...state, pieces: [], followsGap: true, next: generation.end };
  }
}

async function readPieces(store: Store, from: number, end: number): Promise<Piece[]> {
  if (from >= end) return [];
  const { snapshot } = await store.describe();
  // What was read from the AOF may since have gone into the store, where batches share records.
  const earlier = await store.readLog(Math.max(snapshot.position, from - RECORD_BYTES_MAX), from + 1);
  const pieces: Piece[] = [];
  for await (const page of readLogPages(store, earlier.at(-1)?.position ?? from, Math.min(end, from + STRETCH_BYTES))) {
    for (const record of page) {
      const position = Math.max(record.position, from);
      const { buffer, byteOffset, length } = record.data.subarray(position - record.position, end - record.position);
      const data = Buffer.from(buffer, byteOffset, length);
      pieces.push({ position, timeMs: record.timeMs, data, isLastOfBatch: endsBatch(record) });
    }
  }
  return pieces;
}
