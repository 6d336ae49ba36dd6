// What the search commands share: finding an index, and waiting until it has all its keys.
import type { Reply, ReplyError } from "../../../base/protocol/reply.js";
import type { Client } from "../../../lane/dispatch/client.js";
import { Wait } from "../../../lane/table/wait.js";
import { Catalog } from "../catalog/catalog.js";
import { failure } from "../errors.js";
import type { SearchIndex } from "../index/search-index.js";

/** Indexing this many keys at once keeps other clients waiting for some milliseconds. */
const UNREAD_KEYS_MAX = 256;

/** Redis spells this in two ways, and libraries match each exactly. */
export const UNKNOWN_INDEX = failure("Unknown index name");
export const UNKNOWN_INDEX_CAPITALISED = failure("Unknown Index name");

const WAIT_FOR_KEYS = new Wait({
  deadlineMs: Infinity,
  awaitsFeeds: true,
  onTimeout: () => failure("The index is still being built"),
});

export const catalogOf = ({ lane }: Client) => lane.modules.stateOf(Catalog);

export function requireIndex(client: Client, name: string, error: ReplyError): SearchIndex {
  const index = catalogOf(client).find(name);
  if (index === undefined) throw error;
  return index;
}

/**
 * Runs `answer` on an index that is up to date. While many keys are unread or have just expired, a server's client
 * waits as it would in BLPOP, so that others are served meanwhile. A transaction, a script and an in-process call cannot
 * wait.
 */
export function whenBuilt(client: Client, index: SearchIndex, answer: () => Reply): Reply | Wait {
  index.retryIfDue();
  const mayWait = client.lane.host.isServer && client.role === "normal" && !client.isInExec;
  if (index.refresh(mayWait ? UNREAD_KEYS_MAX : Infinity)) return answer();
  // This asks for a tick, which runs the command again.
  client.lane.shared.hasKeysToFeed = true;
  return WAIT_FOR_KEYS;
}
