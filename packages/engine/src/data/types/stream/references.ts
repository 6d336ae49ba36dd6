import type { StreamId } from "./id.js";
import type { ReadonlyStream } from "./stream.js";

/**
 * What a deletion does about the groups that still refer to an entry: it leaves their pending lists alone, takes the
 * entry off them, or spares the entry.
 */
export type ReferencePolicy = "keepref" | "delref" | "acked";

/** Whether some group has yet to be given the entry, or to acknowledge it. */
export function isReferenced(stream: ReadonlyStream, id: StreamId): boolean {
  for (const { position, pending } of stream.groups.ascending()) {
    if (position.lastDeliveredId < id || pending.get(id) !== undefined) return true;
  }
  return false;
}
