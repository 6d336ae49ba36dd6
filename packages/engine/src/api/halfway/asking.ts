// Asks a server, through a client library, what has failed halfway.

import { toByteString } from "../../base/text/bytes.js";
import { type FailEntry, type Findings, isHalfway } from "../../border/testing/halfway.js";

type Send = (words: string[]) => Promise<unknown>;

const NUMBER_FIELDS = ["writes", "line", "in-transaction", "command-count", "call-count"];

export function senderOf(client: { call?: unknown; sendCommand?: unknown }): Send | undefined {
  const { call, sendCommand } = client;
  if (typeof sendCommand !== "function") return undefined;
  // ioredis has both methods, but only node-redis's `sendCommand` takes plain words.
  if (typeof call === "function") return (words) => call.apply(client, words);
  // Before the words, its cluster client takes a key and "is read-only", and its Sentinel client takes only the latter.
  const before = "masters" in client ? [undefined, false] : "getMasterNode" in client ? [false] : [];
  return (words) => sendCommand.call(client, ...before, words);
}

/** Turns text back into the byte strings that an entry holds. A client may be set to give Buffers. */
function asStored(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asStored);
  return value === null || typeof value === "number" ? value : toByteString(String(value));
}

/** A map arrives as a flat list, a `Map` or an object, depending on the library and the protocol. */
function toEntry(reply: object): FailEntry {
  const items = Array.isArray(reply) ? reply : (reply instanceof Map ? [...reply] : Object.entries(reply)).flat();
  const fields: Record<string, unknown> = {};
  for (let at = 0; at < items.length; at += 2) fields[String(items[at])] = asStored(items[at + 1]);
  // A client may also be set to give integers as strings.
  for (const name of NUMBER_FIELDS) if (typeof fields[name] === "string") fields[name] = Number(fields[name]);
  for (const listed of (fields.calls ?? fields.commands) as unknown[][]) listed[0] = Number(listed[0]);
  return fields as FailEntry;
}

/** The log may have lost entries and the counters may have been reset, so either one is enough to fail. */
export async function askServer(send: Send): Promise<Findings> {
  const info = String(await send(["INFO", "transactions"]));
  const counts = Array.from(info.matchAll(/^(?:transactions|scripts)_partly_kept:(\d+)/gm), ([, count]) => +count);
  if (counts.length === 0) throw new Error("The server does not count what fails halfway. Is it a recent Onelane?");
  const counted = counts.reduce((sum, count) => sum + count);
  const entries = ((await send(["FAILLOG", "GET", "-1"])) as object[]).map(toEntry).filter(isHalfway).reverse();
  return { entries, count: Math.max(counted, entries.length), mayBeMore: false };
}
