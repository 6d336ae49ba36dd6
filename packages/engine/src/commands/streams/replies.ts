import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import { formatId } from "../../data/types/stream/id.js";
import type { Entry } from "../../data/types/stream/node.js";
import type { Lane } from "../../lane/dispatch/lane.js";

const REPLIED_ENTRY_BYTES = 200;
const NAME_LENGTH_MAX = 64 * 1024;

/** Names are cut short, since an error that quoted two huge ones might not fit in one string. */
const shown = (name: string) => name.slice(0, NAME_LENGTH_MAX);

export const entryReply = ({ id, pairs }: Entry): Reply => [formatId(id), pairs];

export const noSuchGroup = (key: string, group: string) =>
  new ReplyError(`NOGROUP No such consumer group '${shown(group)}' for key name '${shown(key)}'`);

export const noSuchKeyOrGroup = (key: string, group: string, suffix = "") =>
  new ReplyError(`NOGROUP No such key '${shown(key)}' or consumer group '${shown(group)}'${suffix}`);

/** Throws OOM unless there is room to reply with this many entries. */
export const reserveEntries = ({ memory }: Lane, count: number) => memory.reserveScratch(count * REPLIED_ENTRY_BYTES);

export function entriesReply(lane: Lane, entries: readonly Entry[]): Reply[] {
  reserveEntries(lane, entries.length);
  return entries.map(entryReply);
}

/** The first `count` items that pass the test. */
export function take<T>(items: Iterable<T>, count: number, test: (item: T) => boolean | "stop" = () => true): T[] {
  const taken: T[] = [];
  for (const item of items) {
    const verdict = taken.length < count ? test(item) : "stop";
    if (verdict === "stop") break;
    if (verdict) taken.push(item);
  }
  return taken;
}
