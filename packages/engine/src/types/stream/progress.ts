import type { Int64 } from "../../text/integers.js";
import { type GroupPosition, UNKNOWN } from "./group.js";
import { ID_MIN, type StreamId } from "./id.js";
import { addToCounter, type ReadonlyStream } from "./stream.js";

// A group's `entries-read` and `lag`. Both are counts, so an entry deleted from the middle can make them unknown.

export const firstIdOf = (stream: ReadonlyStream) => stream.firstEntry?.id ?? ID_MIN;

function hasGapFrom(stream: ReadonlyStream, id: StreamId): boolean {
  const { maxDeletedId } = stream.history;
  return maxDeletedId >= id && stream.size > 0 && maxDeletedId >= firstIdOf(stream);
}

/** How many entries were ever added up to `id`. That can be told at the ends of the stream only. */
export function countUpTo(stream: ReadonlyStream, id: StreamId): Int64 {
  const { lastId, entriesAdded } = stream.history;
  if (entriesAdded === 0 || id === lastId || (stream.size === 0 && id < lastId)) return entriesAdded;
  const firstId = firstIdOf(stream);
  if (id > lastId || id > firstId || hasGapFrom(stream, ID_MIN)) return UNKNOWN;
  return addToCounter(entriesAdded, (id === firstId ? 1 : 0) - stream.size);
}

/** A group's position once the next entry, `id`, has been delivered. */
export function advance(stream: ReadonlyStream, { entriesRead }: GroupPosition, id: StreamId): GroupPosition {
  const canCount = entriesRead !== UNKNOWN && !hasGapFrom(stream, id);
  return { lastDeliveredId: id, entriesRead: canCount ? addToCounter(entriesRead, 1) : countUpTo(stream, id) };
}

/** How many entries a group has yet to be given, or null if that is unknown. */
export function lagOf(stream: ReadonlyStream, { lastDeliveredId, entriesRead }: GroupPosition): Int64 | null {
  const { entriesAdded } = stream.history;
  const canCount = entriesAdded !== 0 && entriesRead !== UNKNOWN && !hasGapFrom(stream, lastDeliveredId);
  const read = canCount ? entriesRead : countUpTo(stream, lastDeliveredId);
  return read === UNKNOWN ? null : addToCounter(entriesAdded, -read);
}
