import { ID_MAX, type StreamId } from "./id.js";
import type { StreamNode } from "./node.js";
import { isReferenced, type ReferencePolicy } from "./references.js";
import type { Stream } from "./stream.js";

export interface Trim {
  /** The length to trim down to, or the least ID to keep. */
  readonly threshold: number | StreamId;
  /** Whether only whole nodes may go. */
  readonly isApproximate: boolean;
  /** The most entries that may go. */
  readonly limit: number;
  readonly policy: ReferencePolicy;
}

/** A run of adjacent entries in one node. */
export interface Run {
  readonly node: StreamNode;
  readonly at: number;
  count: number;
}

/** The last ID that all the groups have been given. ACKED cannot remove any entry after it. */
function lastDeliveredToAll(stream: Stream): StreamId {
  let least = ID_MAX;
  for (const { position } of stream.groups.ascending()) {
    if (position.lastDeliveredId < least) least = position.lastDeliveredId;
  }
  return least;
}

/** Lists what a trim with DELREF or ACKED removes. With those options Redis removes part of a node even under `~`. */
export function runsToTrim(stream: Stream, { threshold, limit, policy }: Trim): Run[] {
  const runs: Run[] = [];
  const isByLength = typeof threshold === "number";
  const lastId = policy === "acked" ? lastDeliveredToAll(stream) : ID_MAX;
  let removed = 0;
  for (const node of stream.nodes.ascending()) {
    const { entries } = node;
    if (removed + entries.length > limit || node.baseId > lastId) break;
    const isWhole = isByLength ? stream.size - removed - entries.length >= threshold : node.lastId < threshold;
    for (const [at, { id }] of entries.entries()) {
      if (isByLength ? stream.size - removed <= threshold : id >= threshold) break;
      if (policy === "acked" && isReferenced(stream, id)) continue;
      const run = runs.at(-1);
      if (run?.node === node && run.at + run.count === at) run.count++;
      else runs.push({ node, at, count: 1 });
      removed++;
    }
    // Redis stops after the first node that reaches the threshold, even if ACKED has spared entries in that node.
    if (!isWhole) break;
  }
  return runs;
}
