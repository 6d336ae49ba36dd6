import { Double, pairsReply, type Reply } from "../../base/protocol/reply.js";
import { formatDouble } from "../../base/text/doubles.js";
import type { Database } from "../../data/keyspace/database.js";
import { type ScoredMember, SortedSet } from "../../data/types/sorted-set.js";
import type { Client } from "../../lane/dispatch/client.js";
import { journalInBatches, storeResult } from "../storing.js";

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

/** Journals what `storeEntries` has done, in place of the command that computed the entries. */
export function journalEntries(client: Client, key: string, entries: readonly ScoredMember[]): void {
  const { hasChanged, journal } = client.db.shared;
  if (!hasChanged || !journal.isRecording) return;
  client.journalAs("DEL", [key]);
  const words = entries.flatMap(({ member, score }) => [formatDouble(score), member]);
  journalInBatches(client, "ZADD", key, words);
}
