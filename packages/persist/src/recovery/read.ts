import { warningOf } from "../aof/store.js";
import { damaged, isStoreError, messageOf, type StoreError } from "../errors.js";
import { decodeLineage, type Lineage } from "../format/lineage.js";
import { endOf, isSound, RECORD_BYTES_MAX, type Series } from "../format/records.js";
import { ChunkUnpacker, UNFINISHED_COPY } from "../format/snapshot.js";
import type { SnapshotInfo, Store, StoreContents, StoredRecord } from "../store.js";

const PAGE_BYTES = 1024 * 1024;

/** The records of a series that start before `to`, a page at a time, verified to be sound and to leave no gap. */
async function* readPages(store: Store, series: Series, from: number, to: number): AsyncGenerator<StoredRecord[]> {
  const isLog = series === "log";
  let position = from;
  const fault = (problem: string): StoreError =>
    isLog
      ? damaged(store.name, `at log position ${position}, ${problem}`, position)
      : damaged(store.name, `at byte ${position} of the snapshot, ${problem}`);

  const readPage = async (bytes: number): Promise<StoredRecord[]> => {
    const end = Math.min(to, position + bytes);
    try {
      return await (isLog ? store.readLog(position, end) : store.readSnapshot(position, end));
    } catch (error) {
      if (isStoreError(error) && error.code !== "damaged") throw error;
      // Narrowing down finds the very record, so that all before it can be saved.
      if (bytes > 1) return readPage(bytes >> 1);
      throw fault(`reading fails (${messageOf(error)})`);
    }
  };

  while (position < to) {
    const page = await readPage(PAGE_BYTES);
    if (page.length === 0) throw fault("a record is missing");
    for (const record of page) {
      if (record.position !== position) throw fault("a record is missing");
      if (!isSound(series, record)) throw fault("a record fails its checksum");
      position = endOf(record);
    }
    yield page;
  }
}

export function readLogPages(store: Store, from: number, to: number): AsyncGenerator<StoredRecord[]> {
  return readPages(store, "log", from, to);
}

export function readSnapshotPages(store: Store, snapshot: SnapshotInfo): AsyncGenerator<StoredRecord[]> {
  if (snapshot.bytes === UNFINISHED_COPY.bytes && snapshot.unpackedBytes === UNFINISHED_COPY.unpackedBytes) {
    throw damaged(store.name, "it is a copy that was never finished, of another store or of a server's memory");
  }
  return readPages(store, `snapshot ${snapshot.position}`, 0, snapshot.bytes);
}

export interface StoreFacts extends StoreContents {
  readonly name: string;
  /** Undefined while nothing has ever been written to it. */
  readonly lineage: Lineage | undefined;
  /** When its snapshot or else its log begins, and when it last changed. Both are 0 if it never has. */
  readonly startMs: number;
  readonly timeMs: number;
  readonly warning: string | undefined;
}

export async function readFacts(store: Store): Promise<StoreFacts> {
  const contents = await store.describe();
  const { snapshot, end } = contents;
  const lineage = await readLineage(store, contents);
  try {
    const tail = await store.readLog(Math.max(snapshot.position, end - RECORD_BYTES_MAX), end);
    return {
      name: store.name,
      snapshot,
      end,
      lineage,
      startMs: await readStartMs(store, contents),
      timeMs: Math.max(snapshot.timeMs, tail.at(-1)?.timeMs ?? 0),
      warning: warningOf(store),
    };
  } catch (error) {
    for await (const _ of readLogPages(store, snapshot.position, end)); // This names the place.
    throw error;
  }
}

/** A store without a snapshot begins with its first write, and says nothing of any time before. It is 0 if there is none. */
export async function readStartMs(store: Store, { snapshot, end }: StoreContents): Promise<number> {
  if (snapshot.timeMs > 0) return snapshot.timeMs;
  for await (const [first] of readLogPages(store, snapshot.position, Math.min(end, snapshot.position + 1)))
    return first.timeMs;
  return 0;
}

/** Until a snapshot records an ID, a store is known by the time of the oldest thing that it holds. */
export async function readLineage(store: Store, { snapshot, end }: StoreContents): Promise<Lineage | undefined> {
  if (snapshot.timeMs === 0) {
    if (end === snapshot.position) return undefined;
    return { id: String(await readStartMs(store, { snapshot, end })), epoch: 0, supersedes: [] };
  }
  const unrecorded = { id: `${snapshot.timeMs}-${snapshot.bytes}`, epoch: 0, supersedes: undefined };
  for await (const [first] of readSnapshotPages(store, { ...snapshot, bytes: Math.min(snapshot.bytes, 1) })) {
    const chunk = new ChunkUnpacker().add(first);
    return (chunk && decodeLineage(chunk)) ?? unrecorded;
  }
  return unrecorded;
}

/** A chunk of the snapshot or a stretch of the log, and how far reading has come, in stored bytes. */
export interface StorePiece {
  readonly kind: "snapshot" | "log";
  readonly data: Uint8Array;
  /** Where it starts in the log, or among the snapshot's unpacked bytes. */
  readonly position: number;
  readonly loadedBytes: number;
  readonly totalBytes: number;
}

/** All that a store holds, verified and unpacked, in the order in which it is applied. */
export async function* readStore(store: Store): AsyncGenerator<StorePiece> {
  const { snapshot, end } = await store.describe();
  const totalBytes = snapshot.bytes + end - snapshot.position;

  const unpacker = new ChunkUnpacker();
  let unpackedBytes = 0;
  for await (const page of readSnapshotPages(store, snapshot)) {
    for (const record of page) {
      const data = unpacker.add(record);
      if (!data) continue;
      const position = unpackedBytes;
      unpackedBytes += data.length; // Now, as the consumer may hand the memory to another thread.
      if (position === 0 && decodeLineage(data) !== undefined) continue;
      yield { kind: "snapshot", data, position, loadedBytes: endOf(record), totalBytes };
    }
  }
  if (unpackedBytes !== snapshot.unpackedBytes) throw damaged(store.name, "its snapshot is not of the recorded size");

  let position = snapshot.position;
  for await (const page of readLogPages(store, position, end)) {
    const pageEnd = endOf(page[page.length - 1]);
    const data = Buffer.concat(page.map((record) => record.data));
    yield { kind: "log", data, position, loadedBytes: totalBytes - end + pageEnd, totalBytes };
    position = pageEnd;
  }
  if (position !== end) throw damaged(store.name, `its log ends at position ${position} instead of ${end}`, position);
}
