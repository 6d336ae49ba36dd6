import type { Int64 } from "../../../base/text/integers.js";
import { type GroupPosition, UNKNOWN } from "./group.js";
import { ID_MIN, type StreamId } from "./id.js";
import { addToCounter, type ReadonlyStream } from "./stream.js";

// A group's `entries-read` and `lag`. Both are counts, so an entry deleted from the middle can make them unknown.

export const firstIdOf = (stream: ReadonlyStream) => stream.firstEntry?.id ?? ID_MIN;

/** Whether XDEL has removed an entry at `id` or after it. */
function hasGapFrom({ history, size }: ReadonlyStream, id: StreamId): boolean {
  return size > 0 && history.maxDeletedId !== ID_MIN && history.maxDeletedId >= id;
}

/** How many entries were ever added up to `id`. Returns UNKNOWN unless `id` is at one end of the stream. */
export function countUpTo(stream: ReadonlyStream, id: StreamId): Int64 {
  const { lastId, maxDeletedId, entriesAdded } = stream.history;
  if (entriesAdded === 0 || (stream.size === 0 && id <= lastId)) return entriesAdded;
  if (id !== ID_MIN && id < maxDeletedId) return UNKNOWN;
  if (id === lastId) return entriesAdded;
  const firstId = firstIdOf(stream);
  if (id > lastId || id > firstId || hasGapFrom(stream, firstId)) return UNKNOWN;
  return addToCounter(entriesAdded, (id === firstId ? 1 : 0) - stream.size);
}

/** A group's position once the next entry, `id`, has been delivered. */
export function advance(stream: ReadonlyStream, position: GroupPosition, id: StreamId): GroupPosition {
  const { lastDeliveredId, entriesRead } = position;
  const canCount =
    entriesRead !== UNKNOWN && lastDeliveredId >= firstIdOf(stream) && !hasGapFrom(stream, lastDeliveredId);
  return { lastDeliveredId: id, entriesRead: canCount ? addToCounter(entriesRead, 1) : countUpTo(stream, id) };
}

/** How many entries a group has yet to be given, or null if that is unknown. */
export function lagOf(stream: ReadonlyStream, { lastDeliveredId, entriesRead }: GroupPosition): Int64 | null {
  const { entriesAdded } = stream.history;
  if (entriesAdded === 0 || stream.size === 0) return 0;
  const firstId = firstIdOf(stream);
  if (lastDeliveredId < firstId && !hasGapFrom(stream, firstId)) return stream.size;
  const canCount = entriesRead !== UNKNOWN && !hasGapFrom(stream, lastDeliveredId);
  const read = canCount ? entriesRead : countUpTo(stream, lastDeliveredId);
  return read === UNKNOWN ? null : addToCounter(entriesAdded, -read);
}
