import type { SnapshotInfo } from "../store.js";

/** Redis's `auto-aof-rewrite-min-size` and `auto-aof-rewrite-percentage`. A percentage of 0 means never. */
export interface CompactionRule {
  readonly minBytes: number;
  readonly percentage: number;
}

/** The log is weighed against the snapshot before packing, since that is what a compaction costs. */
export function isCompactionDue(rule: CompactionRule, snapshot: SnapshotInfo, end: number): boolean {
  const logBytes = end - snapshot.position;
  if (rule.percentage === 0 || logBytes === 0 || snapshot.unpackedBytes + logBytes < rule.minBytes) return false;
  return logBytes * 100 >= snapshot.unpackedBytes * rule.percentage;
}
