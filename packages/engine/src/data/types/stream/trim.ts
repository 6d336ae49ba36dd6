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

/** Neighbours in one node. */
export interface Run {
  readonly node: StreamNode;
  readonly at: number;
  count: number;
}

/** Every entry after this one is referenced. */
function lastDeliveredToAll(stream: Stream): StreamId {
  let least = ID_MAX;
  for (const { position } of stream.groups.ascending()) {
    if (position.lastDeliveredId < least) least = position.lastDeliveredId;
  }
  return least;
}

/** What a trim with DELREF or ACKED removes, in order. Under those Redis takes part of a node even with `~`. */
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
    // Redis stops at the first node that it need not empty, even if ACKED has spared too many entries there.
    if (!isWhole) break;
  }
  return runs;
}
