import { showReply } from "../support/show.js";

/** By type, the request that reads all of a key. */
export const READ_WHOLE = {
  string: (key) => ["GET", key],
  list: (key) => ["LRANGE", key, "0", "-1"],
  set: (key) => ["SMEMBERS", key],
  hash: (key) => ["HGETALL", key],
  zset: (key) => ["ZRANGE", key, "0", "-1", "WITHSCORES"],
  stream: (key) => ["XINFO", "STREAM", key, "FULL", "COUNT", "0"],
  "ReJSON-RL": (key) => ["JSON.GET", key],
};

export const show = (resp) => showReply(resp)[0];

/** The RESP of each item of an aggregate reply, or undefined for any other reply. */
export function itemsOf(resp) {
  if (!/^[*~%]\d/.test(resp)) return undefined;
  const items = [];
  for (let at = resp.indexOf("\n") + 1; at < resp.length; ) {
    const [, end] = showReply(resp, at);
    items.push(resp.slice(at, end));
    at = end;
  }
  return items;
}

/** Shows a reply with its items sorted, `width` at a time. */
export function showUnordered(resp, width = 1) {
  const items = itemsOf(resp)?.map(show);
  if (items === undefined) return show(resp);
  const rows = items.flatMap((_, at) => (at % width === 0 ? [items.slice(at, at + width).join(": ")] : []));
  return `${resp[0]}[${rows.sort().join(", ")}]`;
}

/**
 * Shows what `READ_WHOLE` read, without what a copy need not share: the order of sets and hashes, and a stream's layout.
 * How many idempotent IDs a stream still remembers depends on the time at which it is asked.
 */
export function showPortable(type, resp) {
  if (type === "set" || type === "hash") return showUnordered(resp, type === "hash" ? 2 : 1);
  return type === "stream"
    ? show(resp).replace(/("(?:radix-tree-\w+|seen-time|active-time|[pi]ids-tracked)"), :-?\d+/g, "$1")
    : show(resp);
}
