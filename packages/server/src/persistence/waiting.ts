import { type EngineCore, type HostClient, toByteString } from "@onelane/engine/border";
import { err, OK, Wait } from "@onelane/engine/kit";
import { messageOf } from "@onelane/persist/internal";

/** Keeps one client waiting for OK, or for why the work failed, while the others are served. */
export function replyWhenDone(engine: EngineCore, client: HostClient, work: Promise<void>, failed: string): Wait {
  const wait = new Wait({
    deadlineMs: Infinity,
    onTimeout: () => err("Unblocked before the outcome was known"),
    immediate: OK,
  });
  work.then(
    () => engine.unblock(client, wait, OK),
    (error) => engine.unblock(client, wait, err(failed + toByteString(messageOf(error)).replace(/[\r\n]+/g, " "))),
  );
  return wait;
}
