import { clip, err, SYNTAX } from "../../base/protocol/errors.js";
import type { Reply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { INT64_MAX, type Int64 } from "../../base/text/integers.js";
import type { ReadonlyConsumer } from "../../data/types/stream/group.js";
import { formatId, ID_MIN, parseId, type StreamId } from "../../data/types/stream/id.js";
import type { Entry } from "../../data/types/stream/node.js";
import { hasIdled } from "../../data/types/stream/pending.js";
import type { Client } from "../../lane/dispatch/client.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { int64Arg, integerArg, Options, rangedArg } from "../arguments.js";
import { defineCommands } from "../define.js";
import { idArg, startArg } from "./arguments.js";
import { Delivery, type DeliveryTerms } from "./delivery.js";
import { entryReply, reserveEntries } from "./replies.js";

const AUTOCLAIM_COUNT = 100;
const AUTOCLAIM_COUNT_MAX = INT64_MAX / 16n;
/** XAUTOCLAIM looks at this many pending entries for each that it may claim. */
const AUTOCLAIM_LOOKS = 10;

const minIdleArg = (text: string, command: string) =>
  integerArg(text, err(`Invalid min-idle-time argument for ${command}`));
const invalidOption = (name: string) => err(`Invalid ${name} option argument for XCLAIM`);

function parseClaimOptions({ lane, role }: Client, options: Options) {
  const claim = { isForced: false, wantsIdsOnly: false, atMs: lane.nowMs, lastId: ID_MIN };
  let retryCount: Int64 = -1;
  while (options.remaining > 0) {
    const text = options.next();
    const option = keyword(text);
    const hasValue = options.remaining > 0;
    if (option === "force") claim.isForced = true;
    else if (option === "justid") claim.wantsIdsOnly = true;
    else if (option === "idle" && hasValue) claim.atMs = lane.nowMs - integerArg(options.next(), invalidOption("IDLE"));
    else if (option === "time" && hasValue) claim.atMs = integerArg(options.next(), invalidOption("TIME"));
    else if (option === "retrycount" && hasValue) retryCount = int64Arg(options.next(), invalidOption("RETRYCOUNT"));
    else if (option === "lastid" && hasValue) claim.lastId = idArg(options.next());
    else throw err(`Unrecognized XCLAIM option '${clip(text)}'`);
  }
  // A time in the future becomes now. A replayed one is kept, since it may come from a clock that is ahead of ours.
  if (claim.atMs < 0 || claim.atMs > (role === "replay" ? Number.MAX_SAFE_INTEGER : lane.nowMs))
    claim.atMs = lane.nowMs;
  return { ...claim, count: retryCount < 0 ? usualCount(claim.wantsIdsOnly) : retryCount };
}

const usualCount = (wantsIdsOnly: boolean): DeliveryTerms["count"] => (wantsIdsOnly ? "keep" : "raise");

function hand(
  delivery: Delivery,
  consumer: ReadonlyConsumer,
  entries: Entry[],
  terms: DeliveryTerms & { wantsIdsOnly: boolean },
): Reply[] {
  const ids = entries.map(({ id }) => id);
  delivery.assign(consumer, ids, terms);
  if (ids.length > 0) delivery.markActive(consumer);
  return terms.wantsIdsOnly ? ids.map(formatId) : entries.map(entryReply);
}

function xclaim(client: Client, args: string[]): Reply {
  client.db.countRead(args[0]);
  const delivery = new Delivery(client, args[0], args[1]);
  const { stream, group } = delivery;
  const minIdleMs = minIdleArg(args[3], "XCLAIM");
  const ids: StreamId[] = [];
  for (let id = parseId(args[4]); id !== undefined; id = parseId(args[4 + ids.length] ?? "")) ids.push(id);
  const claim = parseClaimOptions(client, new Options(args, 4 + ids.length));

  if (claim.lastId > group.position.lastDeliveredId)
    delivery.moveTo({ ...group.position, lastDeliveredId: claim.lastId });
  const consumer = delivery.greet(args[2]);
  // The IDs are claimed one at a time, since an ID may be given twice.
  return ids.flatMap((id) => {
    const entry = stream.get(id);
    const pending = group.pending.get(id);
    if (entry === undefined) delivery.release([id]);
    const isDue = pending === undefined ? claim.isForced : hasIdled(pending, client.lane.nowMs, minIdleMs);
    return entry !== undefined && isDue ? hand(delivery, consumer, [entry], claim) : [];
  });
}

function xautoclaim(client: Client, args: string[]): Reply {
  const { nowMs } = client.lane;
  const minIdleMs = minIdleArg(args[3], "XAUTOCLAIM");
  const start = startArg(args[4]);
  const options = new Options(args, 5);
  let count = AUTOCLAIM_COUNT;
  let wantsIdsOnly = false;
  while (options.remaining > 0) {
    if (options.accept("count")) count = rangedArg(options.next(), 1, AUTOCLAIM_COUNT_MAX, err("COUNT must be > 0"));
    else if (options.accept("justid")) wantsIdsOnly = true;
    else throw SYNTAX;
  }
  client.db.countRead(args[0]);
  const delivery = new Delivery(client, args[0], args[1]);
  reserveEntries(client.lane, Math.min(count, delivery.group.pending.size));
  const consumer = delivery.greet(args[2]);

  const due: Entry[] = [];
  const gone: StreamId[] = [];
  let looksLeft = count * AUTOCLAIM_LOOKS;
  let cursor = ID_MIN;
  for (const pending of delivery.group.pending.ascending(start)) {
    const { id } = pending;
    if (looksLeft-- === 0 || due.length + gone.length === count) {
      cursor = id;
      break;
    }
    const entry = delivery.stream.get(id);
    if (entry === undefined) gone.push(id);
    else if (hasIdled(pending, nowMs, minIdleMs)) due.push(entry);
  }
  delivery.release(gone);
  const claimed = hand(delivery, consumer, due, { atMs: nowMs, count: usualCount(wantsIdsOnly), wantsIdsOnly });
  return [formatId(cursor), claimed, gone.map(formatId)];
}

export const streamClaimCommands = defineCommands("stream", [
  {
    name: "xclaim",
    summary: "Hands pending entries that have waited long enough to another consumer.",
    syntax:
      "key group consumer min-idle-time id... [IDLE milliseconds] [TIME unix-time-milliseconds] [RETRYCOUNT count] " +
      "[FORCE] [JUSTID] [LASTID id]",
    arity: -6,
    flags: ["write", "fast"],
    keys: oneKey("RW update"),
    run: xclaim,
  },
  {
    name: "xautoclaim",
    summary: "Scans a group's pending entries, and hands those that have waited long enough to a consumer.",
    syntax: "key group consumer min-idle-time start [COUNT count] [JUSTID]",
    arity: -6,
    flags: ["write", "fast"],
    keys: oneKey("RW delete"),
    run: xautoclaim,
  },
]);
