import { clip, err, SYNTAX } from "../../base/protocol/errors.js";
import { NULL_ARRAY, type Reply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { INT64_MAX, type Int64 } from "../../base/text/integers.js";
import { StreamEditor } from "../../data/types/stream/editor.js";
import type { ReadonlyGroup } from "../../data/types/stream/group.js";
import { formatId } from "../../data/types/stream/id.js";
import { hasIdled, isNacked } from "../../data/types/stream/pending.js";
import { addToCounter, readStream } from "../../data/types/stream/stream.js";
import type { Client } from "../../lane/dispatch/client.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { int64Arg, integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { countedIds, endArg, idArg, startArg } from "./arguments.js";
import { Delivery } from "./delivery.js";
import { noSuchKeyOrGroup, reserveEntries, take } from "./replies.js";

function readGroup({ db }: Client, [key, name]: string[]): ReadonlyGroup {
  const group = readStream(db, key)?.groups.get(name);
  if (group === undefined) throw noSuchKeyOrGroup(key, name);
  return group;
}

function summary({ pending, consumers }: ReadonlyGroup): Reply {
  const { first, last } = pending;
  if (first === undefined || last === undefined) return [0, null, null, NULL_ARRAY];
  const owners = take(consumers.ascending(), Infinity, (consumer) => consumer.pending.size > 0);
  const counts = owners.map((consumer) => [consumer.name, String(consumer.pending.size)]);
  return [pending.size, formatId(first.id), formatId(last.id), counts];
}

function details(client: Client, args: string[]): Reply {
  if (args.length < 5 || args.length > 8) throw SYNTAX;
  const options = new Options(args, 2);
  const minIdleMs = options.accept("idle") ? integerArg(options.next()) : 0;
  if (options.remaining < 3) throw SYNTAX;
  const [startText, endText, countText, owner] = options.rest();
  const count = integerArg(countText);
  const start = startArg(startText);
  const end = endArg(endText);

  const group = readGroup(client, args);
  const { nowMs } = client.lane;
  const candidates = (owner === undefined ? group : group.consumers.get(owner))?.pending.ascending(start) ?? [];
  const found = take(candidates, count, (pending) => (pending.id > end ? "stop" : hasIdled(pending, nowMs, minIdleMs)));
  reserveEntries(client.lane, found.length);
  return found.map((pending) => [
    formatId(pending.id),
    pending.consumerName ?? "",
    isNacked(pending) ? -1 : Math.max(nowMs - pending.deliveredAtMs, 0),
    pending.deliveryCount,
  ]);
}

/** By mode, what becomes of an entry's count of deliveries. */
const RECOUNTS = new Map<string, (count: Int64) => Int64>([
  ["silent", (count) => (count > 0 ? addToCounter(count, -1) : 0)],
  ["fail", (count) => count],
  ["fatal", () => INT64_MAX],
]);

function parseNackOptions(options: Options) {
  let idTexts: string[] | undefined;
  let retryCount: Int64 | undefined;
  let isForced = false;
  while (options.remaining > 0) {
    if (options.accept("force")) {
      isForced = true;
    } else if (options.remaining > 1 && options.accept("ids")) {
      idTexts = countedIds(options, "numids must be a positive integer", "number of IDs doesn't match numids");
    } else if (options.remaining > 1 && options.accept("retrycount")) {
      retryCount = int64Arg(options.next());
      if (retryCount < 0) throw err("Invalid RETRYCOUNT value, must be >= 0");
    } else {
      throw err(`Unrecognized XNACK option '${clip(options.next())}'`);
    }
  }
  if (idTexts === undefined) throw err("syntax error, expected IDS keyword");
  return { ids: idTexts.map((text) => idArg(text)), retryCount, isForced };
}

function xnack(client: Client, args: string[]): number {
  const delivery = new Delivery(client, args[0], args[1]);
  const { stream, group } = delivery;
  const recount = RECOUNTS.get(keyword(args[2]));
  if (recount === undefined) throw err("mode must be SILENT, FAIL, or FATAL");
  const { ids, retryCount, isForced } = parseNackOptions(new Options(args, 3));
  const found = ids.filter((id) => group.pending.get(id) !== undefined || (isForced && stream.get(id) !== undefined));
  for (const id of found) delivery.handBack(id, retryCount ?? recount(group.pending.get(id)?.deliveryCount ?? 0));
  return found.length;
}

export const streamPendingCommands = defineCommands("stream", [
  {
    name: "xpending",
    summary: "Sums up or lists the entries that a group has delivered and that are not yet acknowledged.",
    syntax: "key group [[IDLE min-idle-time] start end count [consumer]]",
    arity: -3,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: (client, args) => (args.length === 2 ? summary(readGroup(client, args)) : details(client, args)),
  },
  {
    name: "xack",
    summary: "Takes entries off a group's pending list.",
    syntax: "key group id...",
    arity: -4,
    flags: ["write", "fast"],
    keys: oneKey("RW update"),
    run({ db }, args) {
      db.countRead(args[0]);
      const stream = new StreamEditor(db, args[0]);
      const group = stream.current?.groups.get(args[1]);
      if (group === undefined) return 0;
      const ids = args.slice(2).map((text) => idArg(text));
      return ids.filter((id) => stream.acknowledge(group, id)).length;
    },
  },
  {
    name: "xnack",
    summary: "Hands pending entries back to their group, for any consumer to claim at once.",
    syntax: "key group <SILENT | FAIL | FATAL> IDS numids id... [RETRYCOUNT count] [FORCE]",
    arity: -7,
    flags: ["write", "fast"],
    keys: oneKey("RW update"),
    run: xnack,
  },
]);
