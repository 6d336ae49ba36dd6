// A generation is a snapshot and the log that followed it, up to the compaction that replaced both. A store's history is
// a list of its earlier generations.
import type { SnapshotInfo } from "../store.js";

export interface Generation {
  readonly snapshot: SnapshotInfo;
  /** If its snapshot was not kept, it can be restored only by replaying the generations before it. */
  readonly hasSnapshot: boolean;
  /** Where its log ends. */
  readonly end: number;
  /** The first and the last time that it can be restored to. */
  readonly startMs: number;
  readonly endMs: number;
  /** Whether its log leads to the next snapshot. It does not if the data was replaced, as by a full sync. */
  readonly isContinued: boolean;
}

/**
 * Groups consecutive generations into runs, oldest first. A run starts with a snapshot and has no gap, so every moment
 * in it can be restored. Generations that belong to no run are of no use, and are left out.
 */
export function runsOf<G extends Generation>(generations: readonly G[]): G[][] {
  const runs: G[][] = [];
  let open: G[] | undefined;
  for (const generation of generations) {
    if (open === undefined && generation.hasSnapshot) {
      open = [];
      runs.push(open);
    }
    open?.push(generation);
    if (!generation.isContinued) open = undefined;
  }
  return runs;
}

/** The fewest generations that must be replayed to restore the last of these. */
export function sinceLastSnapshot<G extends Generation>(generations: readonly G[]): G[] {
  return generations.slice(generations.findLastIndex(({ hasSnapshot }) => hasSnapshot));
}
