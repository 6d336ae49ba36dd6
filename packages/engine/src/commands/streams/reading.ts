import { err, SYNTAX } from "../../base/protocol/errors.js";
import { mapReply, NULL_ARRAY, type Reply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import type { ReadonlyConsumer } from "../../data/types/stream/group.js";
import { formatId, ID_MAX, ID_MIN, type StreamId } from "../../data/types/stream/id.js";
import type { Entry } from "../../data/types/stream/node.js";
import { advance } from "../../data/types/stream/progress.js";
import { readStream } from "../../data/types/stream/stream.js";
import type { Client } from "../../lane/dispatch/client.js";
import { type FoundKey, foundKeys } from "../../lane/table/key-specs.js";
import { Wait, type WaitOptions } from "../../lane/table/wait.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { deadlineArg } from "../timeouts.js";
import { idArg } from "./arguments.js";
import { Delivery } from "./delivery.js";
import { entriesReply, entryReply, reserveEntries, take } from "./replies.js";

/** The options that may come before STREAMS, and the number of arguments that each takes. */
const OPTION_ARITY = new Map(Object.entries({ block: 1, claim: 1, count: 1, group: 2, noack: 0 }));

/** This stands for XREADGROUP's `>`. Redis treats the greatest possible ID as `>` too. */
const UNDELIVERED = ID_MAX;

interface ReadRequest {
  count: number;
  deadlineMs?: number;
  member?: { readonly group: string; readonly consumer: string };
  needsAck: boolean;
  /** With CLAIM, how long an entry must have been pending. */
  minIdleMs?: number;
  keys: string[];
  ids: string[];
}

function parseRequest(client: Client, args: string[], command: "xread" | "xreadgroup"): ReadRequest {
  const request: ReadRequest = { count: Infinity, needsAck: true, keys: [], ids: [] };
  const options = new Options(args);
  for (let option = options.keyword(); option !== "streams"; option = options.keyword()) {
    if (options.remaining < (OPTION_ARITY.get(option) ?? Infinity)) throw SYNTAX;
    if (option === "count") {
      request.count = Math.max(integerArg(options.next()), 0) || Infinity;
    } else if (option === "block") {
      request.deadlineMs = deadlineArg(client, options.next(), "milliseconds");
    } else if (command === "xread") {
      throw err(`The ${option.toUpperCase()} option is only supported by XREADGROUP. You called XREAD instead.`);
    } else if (option === "claim") {
      request.minIdleMs = integerArg(options.next(), err("min-idle-time is not an integer or out of range"));
      if (request.minIdleMs < 0) throw err("min-idle-time must be a positive integer");
    } else if (option === "group") {
      request.member = { group: options.next(), consumer: options.next() };
    } else {
      request.needsAck = false;
    }
  }
  if (options.remaining === 0) throw SYNTAX;
  if (options.remaining % 2 !== 0) {
    const choices = command === "xread" ? "an ID, '+', or '$'" : "an ID or '>'";
    throw err(`Unbalanced '${command}' list of streams: for each stream key ${choices} must be specified.`);
  }
  request.keys = options.rest();
  request.ids = request.keys.splice(request.keys.length / 2);
  return request;
}

/** Where an option stands, or else STREAMS, or else the end. A group or a consumer may be named like an option. */
function findOption(args: readonly string[], name: string): number {
  let at = 0;
  while (at < args.length && ![name, "streams"].includes(keyword(args[at])))
    at += 1 + (OPTION_ARITY.get(keyword(args[at])) ?? Infinity);
  return at;
}

const hasBlockOption = (args: readonly string[]) => keyword(args[findOption(args, "block")] ?? "") === "block";

function findKeys(args: readonly string[]): FoundKey[] {
  const at = findOption(args, "streams");
  const count = (args.length - at - 1) / 2;
  if (!Number.isInteger(count) || count < 0) return [];
  return Array.from({ length: count }, (_, nth) => ({ position: at + 2 + nth, use: "RO access" }));
}

/** Pairs each key with the entries found there. Returns undefined if nothing was found in any stream. */
function streamsReply({ protocol }: Client, keys: string[], found: (Reply[] | undefined)[]): Reply | undefined {
  const pairs = found.flatMap((entries, at): Reply[][] => (entries === undefined ? [] : [[keys[at], entries]]));
  if (pairs.length === 0) return undefined;
  return protocol === 3 ? mapReply(pairs.flat()) : pairs;
}

function waitFor(
  { keys, deadlineMs, member }: ReadRequest,
  retry: Pick<WaitOptions, "retryArgs" | "retryAtMs">,
): Reply | Wait {
  if (deadlineMs === undefined) return NULL_ARRAY;
  const wakesOnLoss = member !== undefined;
  return new Wait({ keys, type: "stream", deadlineMs, wakesOnLoss, ...retry, onTimeout: () => NULL_ARRAY });
}

function xread(client: Client, args: string[]): Reply | Wait {
  const request = parseRequest(client, args, "xread");
  const { keys, ids, count } = request;
  const sources = keys.map((key, at) => {
    const stream = readStream(client.db, key);
    if (ids[at] === ">") {
      throw err("The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.");
    }
    if (ids[at] === "+") return { stream, after: (stream?.lastEntry?.id ?? ID_MIN) - 1n };
    return { stream, after: ids[at] === "$" ? (stream?.history.lastId ?? ID_MIN) : idArg(ids[at]) };
  });
  const found = sources.map(({ stream, after }) => {
    const entries = stream?.range(after + 1n, ID_MAX, count) ?? [];
    return entries.length === 0 ? undefined : entriesReply(client.lane, entries);
  });
  const resolvedArgs = () =>
    args.slice(0, -keys.length).concat(ids.map((id, at) => (id === "$" ? formatId(sources[at].after) : id)));
  return streamsReply(client, keys, found) ?? waitFor(request, { retryArgs: resolvedArgs() });
}

/** The most entries that one stream will give. */
function countDue(delivery: Delivery, consumerName: string, after: StreamId, request: ReadRequest, nowMs: number) {
  const { stream, group } = delivery;
  const { count, minIdleMs } = request;
  if (after !== UNDELIVERED) return Math.min(group.consumers.get(consumerName)?.pending.size ?? 0, count);
  const claimed = minIdleMs === undefined ? 0 : delivery.claimable(nowMs - minIdleMs, count).length;
  return claimed + stream.range(group.position.lastDeliveredId + 1n, ID_MAX, count - claimed).length;
}

function deliverNew(delivery: Delivery, consumer: ReadonlyConsumer, count: number, needsAck: boolean, nowMs: number) {
  const { stream, group } = delivery;
  const entries = stream.range(group.position.lastDeliveredId + 1n, ID_MAX, count);
  if (entries.length === 0) return entries;
  const ids = entries.map(({ id }) => id);
  if (needsAck) {
    delivery.assign(consumer, ids, { atMs: nowMs, count: 1 });
    delivery.markActive(consumer);
  }
  delivery.moveTo(ids.reduce((position, id) => advance(stream, position, id), group.position));
  return entries;
}

/** With CLAIM, idle pending entries come first, and every entry also has its idle time and count of deliveries. */
function readUndelivered(delivery: Delivery, consumer: ReadonlyConsumer, request: ReadRequest, nowMs: number): Reply[] {
  const { count, needsAck, minIdleMs } = request;
  if (minIdleMs === undefined) return deliverNew(delivery, consumer, count, needsAck, nowMs).map(entryReply);
  const claimed = delivery.claimable(nowMs - minIdleMs, count);
  const ids = claimed.map(({ id }) => id);
  delivery.assign(consumer, ids, { atMs: nowMs, count: "raise" });
  if (ids.length > 0) delivery.markActive(consumer);
  const replies = claimed.map(({ id, deliveredAtMs, deliveryCount }): Reply => {
    const { pairs } = delivery.stream.get(id) as Entry;
    return [formatId(id), pairs, nowMs - deliveredAtMs, deliveryCount];
  });
  const fresh = deliverNew(delivery, consumer, count - ids.length, needsAck, nowMs);
  return replies.concat(fresh.map(({ id, pairs }) => [formatId(id), pairs, 0, 0]));
}

/** When the next pending entry will have waited long enough. */
function nextClaimMs(deliveries: Delivery[], minIdleMs: number): number {
  return deliveries.reduce((earliestMs, delivery) => {
    const [next] = delivery.claimable(Infinity, 1);
    return Math.min(earliestMs, (next?.deliveredAtMs ?? Infinity) + minIdleMs);
  }, Infinity);
}

function readPending(delivery: Delivery, consumer: ReadonlyConsumer, after: StreamId, count: number, nowMs: number) {
  const redelivered: StreamId[] = [];
  const replies = take(consumer.pending.ascending(after + 1n), count).map(({ id }): Reply => {
    const entry = delivery.stream.get(id);
    if (entry === undefined) return [formatId(id), NULL_ARRAY];
    redelivered.push(id);
    return entryReply(entry);
  });
  delivery.assign(consumer, redelivered, { atMs: nowMs, count: "raise" });
  return replies;
}

function xreadgroup(client: Client, args: string[]): Reply | Wait {
  const request = parseRequest(client, args, "xreadgroup");
  const { keys, ids, member, count, minIdleMs } = request;
  const { nowMs, shared } = client.lane;
  if (member === undefined) throw err("Missing GROUP option for XREADGROUP");
  const sources = keys.map((key, at) => {
    const delivery = new Delivery(client, key, member.group, " in XREADGROUP with GROUP option");
    if (ids[at] === "$" || ids[at] === "+") {
      throw err(
        `The ${ids[at]} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer ` +
          "by specifying a proper ID, or use the > ID to get new messages. " +
          `The ${ids[at]} ID would just return an empty result set.`,
      );
    }
    return { delivery, after: ids[at] === ">" ? UNDELIVERED : idArg(ids[at]) };
  });
  // Memory is reserved before any entry is delivered, so that an OOM error leaves the groups unchanged.
  const dueCount = sources.reduce(
    (sum, { delivery, after }) => sum + countDue(delivery, member.consumer, after, request, nowMs),
    0,
  );
  reserveEntries(client.lane, dueCount);
  const found = sources.map(({ delivery, after }) => {
    const consumer = delivery.greet(member.consumer);
    // For save points, Redis counts one change per stream that delivers new entries, and none for pending ones.
    const { changeCount } = shared;
    if (after !== UNDELIVERED) {
      const replies = readPending(delivery, consumer, after, count, nowMs);
      shared.changeCount = changeCount;
      return replies;
    }
    const replies = readUndelivered(delivery, consumer, request, nowMs);
    shared.countAsOneChange(changeCount);
    return replies.length === 0 ? undefined : replies;
  });
  const reply = streamsReply(client, keys, found);
  if (reply !== undefined) return reply;
  if (minIdleMs === undefined || request.deadlineMs === undefined) return waitFor(request, {});
  const deliveries = sources.map(({ delivery }) => delivery);
  const retryAtMs = nextClaimMs(deliveries, minIdleMs);
  client.lane.blocking.setRetryTime(client, retryAtMs);
  return waitFor(request, { retryAtMs });
}

export const streamReadCommands = defineCommands("stream", [
  {
    name: "xread",
    summary: "Reads the entries after given IDs from streams, and can wait for some.",
    syntax: "[COUNT count] [BLOCK milliseconds] STREAMS key... id...",
    arity: -4,
    flags: ["readonly", "blocking"],
    blocksWith: hasBlockOption,
    keys: [foundKeys("RO access", findKeys)],
    run: xread,
  },
  {
    name: "xreadgroup",
    summary: "Gives a group's consumer new entries, with CLAIM also those left pending, or again its own pending ones.",
    syntax:
      "GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] STREAMS key... id...",
    arity: -7,
    flags: ["write", "blocking"],
    blocksWith: hasBlockOption,
    keys: [foundKeys("RO access", findKeys)],
    run: xreadgroup,
  },
]);
