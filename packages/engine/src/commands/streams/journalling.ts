import type { GroupPosition } from "../../data/types/stream/group.js";
import { formatId, type StreamId } from "../../data/types/stream/id.js";
import type { Client } from "../../lane/dispatch/client.js";

const IDS_PER_COMMAND = 1000;

/** Whether the command comes from stored data, and so neither from a user nor from a primary. */
export const isFromStore = ({ role, link }: Client) => role === "replay" && link !== "master";

/** A group's position as XGROUP takes it. */
export const positionWords = ({ lastDeliveredId, entriesRead }: GroupPosition) => [
  formatId(lastDeliveredId),
  "ENTRIESREAD",
  String(entriesRead),
];

/** Journals a command for each batch of the IDs, which stand between `before` and `after`. No IDs make no command. */
export function journalIds(
  client: Client,
  name: string,
  before: string[],
  ids: readonly StreamId[],
  after: string[] = [],
): void {
  for (let at = 0; at < ids.length; at += IDS_PER_COMMAND) {
    client.journalAs(name, before.concat(ids.slice(at, at + IDS_PER_COMMAND).map(formatId), after));
  }
}
