import { NO_CONNECTION } from "../../base/protocol/connection.js";
import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import { fromByteString } from "../../base/text/bytes.js";
import { Client } from "../../lane/dispatch/client.js";
import type { Lane } from "../../lane/dispatch/lane.js";

/** Runs commands regardless of any password, pause, fault or memory limit. Throws the first error. */
export function runUnrefused(lane: Lane, commands: readonly (readonly string[])[]): void {
  const replies: Reply[] = [];
  const client = new Client(lane, 0, { ...NO_CONNECTION, send: (reply) => replies.push(reply) }, "replay");
  for (const [name, ...args] of commands) lane.execute(client, name, args);
  const error = replies.flat().find((reply) => reply instanceof ReplyError);
  if (error !== undefined) throw new Error(fromByteString(error.message));
}
