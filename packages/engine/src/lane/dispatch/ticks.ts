// The work that a lane does between requests, because its time has come and not because a client has asked for it.
import { expireSubkeys } from "../../data/catalog/all.js";
import type { Lane } from "./lane.js";

/** Bounds the time that one tick spends on expiry to about a millisecond a database. */
const EXPIRIES_PER_TICK = 1000;
/** The time that one tick spends on giving a new follower the keys that exist. */
const FEED_SLICE_MS = 1;

export const nextTickMs = (lane: Lane): number => (lane.shared.hasKeysToFeed ? 0 : nextDueMs(lane));

/** The next time at which a tick does something that a client could notice. Feeding a follower is no such thing. */
export function nextDueMs(lane: Lane): number {
  const wakingMs = Math.min(lane.blocking.nextDeadlineMs, lane.pauses.nextChangeMs);
  const expiryMs = lane.expiresActively ? lane.keyspace.nextExpiryMs : Infinity;
  const deletingMs = lane.memory.isEvicting ? 0 : expiryMs;
  return deletingMs < wakingMs && lane.expiryMode === "delete" ? deletingMs : wakingMs;
}

export function tickOnce(lane: Lane): void {
  const { shared, keyspace, memory, blocking } = lane;
  lane.readClock();
  for (const { client, name, args } of lane.pauses.takeReleased(lane.nowMs)) {
    client.isWaiting = false;
    if (!client.isClosing) lane.execute(client, name, args);
    if (!client.isWaiting) client.connection.resume();
  }
  shared.expiryMode = lane.expiryMode;
  if (lane.expiresActively) keyspace.expireDue(EXPIRIES_PER_TICK, expireSubkeys);
  if (memory.isEvicting && lane.expiryMode === "delete") memory.evict();
  memory.packing.tick();
  blocking.serveReadyKeys();
  blocking.timeOut(lane.nowMs);
  if (!shared.hasKeysToFeed) return;
  keyspace.deliverMarked();
  const untilMs = lane.lap() + FEED_SLICE_MS;
  shared.hasKeysToFeed = !keyspace.databases.every(({ feeds }) => feeds.readRows(() => lane.lap() < untilMs));
  blocking.serveFeedWaiters();
}
