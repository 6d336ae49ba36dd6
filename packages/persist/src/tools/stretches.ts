// Reads a store's history and log a stretch at a time. The store is opened anew for each, since a slow consumer, such as a
// pager, must not keep its owner from freeing space.
import { setTimeout as sleep } from "node:timers/promises";
import { warningOf } from "../aof/store.js";
import { checkWhole, isStoreError, StoreError } from "../errors.js";
import { endsBatch, RECORD_BYTES_MAX } from "../format/records.js";
import { type ReadableGeneration, UnreadableHistory } from "../history/reader.js";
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

/** The log lacks changes before this position. */
interface Gap {
  readonly position: number;
  readonly timeMs: number;
  readonly data?: undefined;
}

interface Stretch {
  readonly parts: (Piece | Gap)[];
  /** Where to go on, and where the whole log ended at that time. */
  next: number;
  readonly logEnd: number;
  readonly warning: string | undefined;
}

export async function* readStretches(spec: StoreSpec, window: LogWindow): AsyncGenerator<(Piece | Gap)[]> {
  const { sinceMs = 0, untilMs = Infinity, follow, signal } = window;
  const pause = () => sleep(FOLLOW_MS, undefined, { signal });
  const visit = async (from: number | undefined, end: number) => ({
    // A write may still be on its way to the store for a moment after its time.
    isLate: Date.now() > untilMs + FOLLOW_MS,
    ...(await withStore(spec, { readOnly: true }, (store) => readStretch(store, from, end, sinceMs))),
  });
  let stretch = await visit(undefined, Infinity);
  const end = follow ? Infinity : stretch.logEnd;
  yield stretch.parts;
  while (stretch.next < end) {
    if (stretch.next >= stretch.logEnd) {
      if (stretch.isLate) break;
      await pause();
    }
    try {
      stretch = await visit(stretch.next, end);
      yield stretch.parts;
    } catch (error) {
      // A follower outlasts an owner that is too busy to let it in, and a database that is down for a while.
      if (!(follow && isStoreError(error) && error.code === "unavailable")) throw error;
      await pause();
    }
  }
  checkWhole(stretch.warning, stretch.logEnd);
}

/**
 * Reads on from `from`, or at first from the oldest generation that reaches `sinceMs`. A follower's `end` is infinite.
 * A gap at `from` may be given again.
 */
async function readStretch(store: Store, from: number | undefined, end: number, sinceMs: number): Promise<Stretch> {
  const past = await readPast(store, from);
  const own = past[past.length - 1];
  const firstAt = past.findIndex((generation) => generation.endMs >= sinceMs);
  const start = from ?? past[firstAt].snapshot.position;
  if (start > own.end) throw new StoreError("refused", `${store.name} was replaced while its log was being read`);
  if (start < past[0].snapshot.position && end < Infinity) {
    const wayOut = "Read a later part with --since, or a backup";
    throw new StoreError("refused", `The log of ${store.name} was compacted while being read. ${wayOut}`);
  }

  const stretch: Stretch = { parts: [], next: start, logEnd: own.end, warning: warningOf(store) };
  for (let at = firstAt; at < past.length; at++) {
    const generation = past[at];
    const { position } = generation.snapshot;
    const followsBreak = at > firstAt && !past[at - 1].isContinued;
    if (position > stretch.next || (position === stretch.next && followsBreak)) {
      stretch.parts.push({ position, timeMs: generation.startMs });
      stretch.next = position;
    }
    await readGeneration(store, generation, stretch, end, start + STRETCH_BYTES);
    if (stretch.next < generation.end) break;
  }
  return stretch;
}

/** Adds the generation's records that start before `to`. Damaged history becomes a gap. */
async function readGeneration(store: Store, generation: ReadableGeneration, stretch: Stretch, end: number, to: number) {
  try {
    const view = viewOf(store, [generation], generation.end);
    for (const piece of await readPieces(view, stretch.next, Math.min(end, generation.end), to)) {
      stretch.parts.push(piece);
      stretch.next += piece.data.length;
    }
  } catch (error) {
    if (!(error instanceof UnreadableHistory)) throw error;
    stretch.parts.push({ position: generation.end, timeMs: generation.endMs });
    stretch.next = generation.end;
  }
}

async function readPieces(store: Store, from: number, end: number, to: number): Promise<Piece[]> {
  if (from >= Math.min(end, to)) return [];
  const { snapshot } = await store.describe();
  // What was read from the AOF may since have gone into the store, where batches share records.
  const earlier = await store.readLog(Math.max(snapshot.position, from - RECORD_BYTES_MAX), from + 1);
  const pieces: Piece[] = [];
  for await (const page of readLogPages(store, earlier.at(-1)?.position ?? from, Math.min(end, to))) {
    for (const record of page) {
      const position = Math.max(record.position, from);
      const { buffer, byteOffset, length } = record.data.subarray(position - record.position, end - record.position);
      const data = Buffer.from(buffer, byteOffset, length);
      pieces.push({ position, timeMs: record.timeMs, data, isLastOfBatch: endsBatch(record) });
    }
  }
  return pieces;
}
