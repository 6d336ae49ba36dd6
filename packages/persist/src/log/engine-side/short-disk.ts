// How the log shares a disk with the next snapshot. If the log takes that snapshot's room, no compaction can shorten it.

/** The disk is short once it has less to spare than twice the data and this much. */
const SHORT_ROOM_BYTES = 32 * 2 ** 20;
/** On a short disk a compaction is due once the log has this share of the room that is left, and at least this size. */
const DUE_LOG_SHARE = 1 / 4;
const DUE_LOG_BYTES_MIN = 256 * 1024;
/** The log may always take this share of the room, so that writers at an ordinary pace are never held back. */
const ALLOWED_SHARE_MIN = 1 / 16;

/** The data's size is asked for last, since that takes longest and this runs after every batch. */
export const isRunningOutOfRoom = (logBytes: number, roomBytes: number, engine: { readonly dataBytes: number }) =>
  logBytes >= Math.max(DUE_LOG_BYTES_MIN, roomBytes * DUE_LOG_SHARE) &&
  roomBytes < 2 * engine.dataBytes + SHORT_ROOM_BYTES;

/** How much the log may grow during a compaction: half of what the snapshot leaves, since the next one needs room too. */
export const logAllowance = (roomBytes: number, dataBytes: number) =>
  Math.max((roomBytes - dataBytes) / 2, roomBytes * ALLOWED_SHARE_MIN);
