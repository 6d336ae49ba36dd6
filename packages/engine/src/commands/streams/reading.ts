import type { Client } from "../../lane/client.js";
import { err, SYNTAX } from "../../protocol/errors.js";
import { mapReply, NULL_ARRAY, type Reply } from "../../protocol/reply.js";
import { type FoundKey, foundKeys } from "../../table/key-specs.js";
import { Wait } from "../../table/wait.js";
import { keyword } from "../../text/bytes.js";
import type { ReadonlyConsumer } from "../../types/stream/group.js";
import { formatId, ID_MAX, ID_MIN, type StreamId } from "../../types/stream/id.js";
import { advance } from "../../types/stream/progress.js";
import { readStream } from "../../types/stream/stream.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { deadlineArg } from "../timeouts.js";
import { idArg } from "./arguments.js";
import { Delivery } from "./delivery.js";
import { entriesReply, entryReply, reserveEntries, take } from "./replies.js";

/** The options that may come before STREAMS, and the number of arguments that each takes. */
const OPTION_ARITY = new Map(Object.entries({ block: 1, count: 1, group: 2, noack: 0 }));

/** XREADGROUP's `>`. Redis takes the greatest ID, written out, to mean the same. */
const UNDELIVERED = ID_MAX;

interface ReadRequest {
  count: number;
  deadlineMs?: number;
  member?: { readonly group: string; readonly consumer: string };
  needsAck: boolean;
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
      if (client.role === "script") throw err(`${command} command is not allowed with BLOCK option from scripts`);
      request.deadlineMs = deadlineArg(client, options.next(), "milliseconds");
    } else if (command === "xread") {
      throw err(`The ${option.toUpperCase()} option is only supported by XREADGROUP. You called XREAD instead.`);
    } else if (option === "group") {
      request.member = { group: options.next(), consumer: options.next() };
    } else {
      request.needsAck = false;
    }
  }
  if (options.remaining === 0) throw SYNTAX;
  if (options.remaining % 2 !== 0) {
    const symbol = command === "xread" ? "$" : ">";
    throw err(`Unbalanced '${command}' list of streams: for each stream key an ID or '${symbol}' must be specified.`);
  }
  request.keys = options.rest();
  request.ids = request.keys.splice(request.keys.length / 2);
  return request;
}

function findKeys(args: readonly string[]): FoundKey[] {
  let at = 0;
  while (at < args.length && keyword(args[at]) !== "streams")
    at += 1 + (OPTION_ARITY.get(keyword(args[at])) ?? Infinity);
  const count = (args.length - at - 1) / 2;
  if (!Number.isInteger(count) || count < 0) return [];
  return Array.from({ length: count }, (_, nth) => ({ position: at + 2 + nth, use: "RO access" }));
}

/** Pairs each key with what was found there. Undefined if that is nothing anywhere. */
function streamsReply({ protocol }: Client, keys: string[], found: (Reply[] | undefined)[]): Reply | undefined {
  const pairs = found.flatMap((entries, at): Reply[][] => (entries === undefined ? [] : [[keys[at], entries]]));
  if (pairs.length === 0) return undefined;
  return protocol === 3 ? mapReply(pairs.flat()) : pairs;
}

function waitFor({ keys, deadlineMs, member }: ReadRequest, retryArgs?: string[]): Reply | Wait {
  if (deadlineMs === undefined) return NULL_ARRAY;
  const wakesOnLoss = member !== undefined;
  return new Wait({ keys, type: "stream", deadlineMs, wakesOnLoss, retryArgs, onTimeout: () => NULL_ARRAY });
}

function xread(client: Client, args: string[]): Reply | Wait {
  const request = parseRequest(client, args, "xread");
  const { keys, ids, count } = request;
  const sources = keys.map((key, at) => {
    const stream = readStream(client.db, key);
    if (ids[at] === ">") {
      throw err("The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.");
    }
    return { stream, after: ids[at] === "$" ? (stream?.history.lastId ?? ID_MIN) : idArg(ids[at]) };
  });
  const found = sources.map(({ stream, after }) => {
    const entries = stream?.range(after + 1n, ID_MAX, count) ?? [];
    return entries.length === 0 ? undefined : entriesReply(client.lane, entries);
  });
  const resolvedArgs = () => args.slice(0, -keys.length).concat(sources.map(({ after }) => formatId(after)));
  return streamsReply(client, keys, found) ?? waitFor(request, resolvedArgs());
}

/** The most entries that one stream will give. */
function countDue({ stream, group }: Delivery, consumerName: string, after: StreamId, count: number): number {
  if (after === UNDELIVERED) return stream.range(group.position.lastDeliveredId + 1n, ID_MAX, count).length;
  return Math.min(group.consumers.get(consumerName)?.pending.size ?? 0, count);
}

function readUndelivered(delivery: Delivery, consumer: ReadonlyConsumer, request: ReadRequest, nowMs: number) {
  const { stream, group } = delivery;
  const entries = stream.range(group.position.lastDeliveredId + 1n, ID_MAX, request.count);
  if (entries.length === 0) return undefined;
  const ids = entries.map(({ id }) => id);
  if (request.needsAck) {
    delivery.assign(consumer, ids, { atMs: nowMs, count: 1 });
    delivery.markActive(consumer);
  }
  delivery.moveTo(ids.reduce((position, id) => advance(stream, position, id), group.position));
  return entries.map(entryReply);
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
  const { keys, ids, member, count } = request;
  const { nowMs } = client.lane;
  if (member === undefined) throw err("Missing GROUP option for XREADGROUP");
  const sources = keys.map((key, at) => {
    const delivery = new Delivery(client, key, member.group, " in XREADGROUP with GROUP option");
    if (ids[at] === "$") {
      throw err(
        "The $ ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by " +
          "specifying a proper ID, or use the > ID to get new messages. The $ ID would just return an empty result set.",
      );
    }
    return { delivery, after: ids[at] === ">" ? UNDELIVERED : idArg(ids[at]) };
  });
  // Before any delivery, so that a refusal loses nothing.
  const dueCount = sources.reduce(
    (sum, { delivery, after }) => sum + countDue(delivery, member.consumer, after, count),
    0,
  );
  reserveEntries(client.lane, dueCount);
  const found = sources.map(({ delivery, after }) => {
    const consumer = delivery.greet(member.consumer);
    if (after === UNDELIVERED) return readUndelivered(delivery, consumer, request, nowMs);
    return readPending(delivery, consumer, after, count, nowMs);
  });
  return streamsReply(client, keys, found) ?? waitFor(request);
}

export const streamReadCommands = defineCommands("stream", [
  {
    name: "xread",
    summary: "Reads the entries after given IDs from streams, and can wait for some.",
    syntax: "[COUNT count] [BLOCK milliseconds] STREAMS key... id...",
    arity: -4,
    flags: ["readonly", "blocking"],
    keys: [foundKeys("RO access", findKeys)],
    run: xread,
  },
  {
    name: "xreadgroup",
    summary: "Gives a group's consumer new entries, or again those that it has not acknowledged.",
    syntax: "GROUP group consumer [COUNT count] [BLOCK milliseconds] [NOACK] STREAMS key... id...",
    arity: -7,
    flags: ["write", "blocking"],
    keys: [foundKeys("RO access", findKeys)],
    run: xreadgroup,
  },
]);
