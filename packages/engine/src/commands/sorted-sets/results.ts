import type { Database } from "../../keyspace/database.js";
import { Double, pairsReply, type Reply } from "../../protocol/reply.js";
import { type ScoredMember, SortedSet } from "../../types/sorted-set.js";
import { storeResult } from "../storing.js";

export const scoreReply = (score: number | undefined) => (score === undefined ? null : new Double(score));

export function entriesReply(entries: readonly ScoredMember[], withScores: boolean): Reply {
  if (!withScores) return entries.map(({ member }) => member);
  const items: Reply[] = [];
  for (const { member, score } of entries) items.push(member, new Double(score));
  return pairsReply(items);
}

/** Replaces a key with these distinct members, or removes it if there are none. Returns their number. */
export function storeEntries(db: Database, key: string, entries: readonly ScoredMember[], event: string): number {
  const set = new SortedSet();
  for (const { member, score } of entries) set.add(member, score);
  storeResult(db, key, set, event);
  return set.size;
}
