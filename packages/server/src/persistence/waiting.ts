import { type Client, err, OK, type Reply, toByteString, Wait } from "@onelane/engine/internal";
import { messageOf } from "@onelane/persist/internal";
import type { ServiceContext } from "../engine/service.js";

/** Whether the client is in this very wait. It may have left it, or, in a transaction, never have entered it. */
export const isIn = (client: Client, wait: Wait) => client.lane.blocking.of(client)?.wait === wait.options;

/** Keeps one client waiting for OK, or for why the work failed, while the others are served. */
export function replyWhenDone(context: ServiceContext, client: Client, work: Promise<void>, failed: string): Wait {
  const wait = new Wait({
    deadlineMs: Infinity,
    onTimeout: () => err("Unblocked before the outcome was known"),
    immediate: OK,
  });
  const reply = (outcome: Reply) => {
    if (isIn(client, wait)) context.lane.blocking.resolve(client, outcome);
    context.wake();
  };
  work.then(
    () => reply(OK),
    (error) => reply(err(failed + toByteString(messageOf(error)).replace(/[\r\n]+/g, " "))),
  );
  return wait;
}
