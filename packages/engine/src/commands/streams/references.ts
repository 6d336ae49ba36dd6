import type { StreamEditor } from "../../data/types/stream/editor.js";
import type { StreamId } from "../../data/types/stream/id.js";
import type { ReferencePolicy } from "../../data/types/stream/references.js";
import type { Client } from "../../lane/dispatch/client.js";
import type { Options } from "../arguments.js";
import { journalIds } from "./journalling.js";

export const POLICY_SYNTAX = "[KEEPREF | DELREF | ACKED]";

/** Takes the next option if it names a policy. */
export function acceptPolicy(options: Options): ReferencePolicy | undefined {
  if (options.accept("keepref")) return "keepref";
  if (options.accept("delref")) return "delref";
  return options.accept("acked") ? "acked" : undefined;
}

/** Takes entries off the pending list of every group, and journals that. */
export function dropReferences(client: Client, key: string, stream: StreamEditor, ids: readonly StreamId[]): void {
  for (const group of stream.current?.groups.ascending() ?? []) {
    const acknowledged = ids.filter((id) => stream.acknowledge(group, id));
    journalIds(client, "XACK", [key, group.name], acknowledged);
  }
}
