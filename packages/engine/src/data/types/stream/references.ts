import type { StreamId } from "./id.js";
import type { ReadonlyStream } from "./stream.js";

/**
 * What a deletion does if a consumer group still refers to the entry. KEEPREF leaves the pending lists alone, DELREF
 * takes the entry off them, and ACKED does not delete the entry.
 */
export type ReferencePolicy = "keepref" | "delref" | "acked";

/** Whether some group has yet to be given the entry, or to acknowledge it. */
export function isReferenced(stream: ReadonlyStream, id: StreamId): boolean {
  for (const { position, pending } of stream.groups.ascending()) {
    if (position.lastDeliveredId < id || pending.get(id) !== undefined) return true;
  }
  return false;
}
