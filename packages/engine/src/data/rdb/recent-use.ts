import type { AccessClock } from "../keyspace/access-clock.js";

/** About three years, which is well within what a stamp can hold. */
const IDLE_SECONDS_MAX = 100_000_000;

/** What an RDB record or RESTORE says of how a key has been used. */
export interface RecentUse {
  idleSeconds?: number;
  frequency?: number;
}

/** Makes an access stamp from the frequency or from the idle time, whichever the eviction policy uses. */
export function stampFor(access: AccessClock, { idleSeconds, frequency }: RecentUse): number {
  if (access.countsFrequency) return frequency === undefined ? access.fresh() : access.withFrequency(frequency);
  return access.withIdleMs(1000 * Math.min(idleSeconds ?? 0, IDLE_SECONDS_MAX));
}
