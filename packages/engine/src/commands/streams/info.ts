import { NO_SUCH_KEY, SUBCOMMAND_MISUSED } from "../../base/protocol/errors.js";
import { type Reply, recordReply } from "../../base/protocol/reply.js";
import type { Database } from "../../data/keyspace/database.js";
import { type ReadonlyConsumer, type ReadonlyGroup, UNKNOWN } from "../../data/types/stream/group.js";
import { formatId, ID_MAX, ID_MIN } from "../../data/types/stream/id.js";
import { firstIdOf, lagOf } from "../../data/types/stream/progress.js";
import { type ReadonlyStream, readStream } from "../../data/types/stream/stream.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import { keyAt } from "../../lane/table/key-specs.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { retentionOf } from "./idempotence.js";
import { entriesReply, entryReply, noSuchGroup, reserveEntries, take } from "./replies.js";

const FULL_COUNT = 10;

function existingStream(db: Database, key: string): ReadonlyStream {
  const stream = readStream(db, key);
  if (stream === undefined) throw NO_SUCH_KEY;
  return stream;
}

function producerFields(lane: Lane, stream: ReadonlyStream) {
  const { durationSeconds, sizeMax } = retentionOf(lane, stream);
  const live = stream.producers?.countLive(lane.nowMs);
  return {
    "idmp-duration": durationSeconds,
    "idmp-maxsize": sizeMax,
    "pids-tracked": live?.producers ?? 0,
    "iids-tracked": live?.receipts ?? 0,
    "iids-added": stream.producers?.counts.added ?? 0,
    "iids-duplicates": stream.producers?.counts.duplicates ?? 0,
  };
}

const streamFields = (lane: Lane, stream: ReadonlyStream) => ({
  length: stream.size,
  // There is no radix tree here. These count the stream's nodes, without and with a root above them.
  "radix-tree-keys": stream.nodeCount,
  "radix-tree-nodes": stream.nodeCount + 1,
  "last-generated-id": formatId(stream.history.lastId),
  "max-deleted-entry-id": formatId(stream.history.maxDeletedId),
  "entries-added": stream.history.entriesAdded,
  "recorded-first-entry-id": formatId(firstIdOf(stream)),
  ...producerFields(lane, stream),
});

const progressFields = (stream: ReadonlyStream, { position }: ReadonlyGroup) => ({
  "last-delivered-id": formatId(position.lastDeliveredId),
  "entries-read": position.entriesRead === UNKNOWN ? null : position.entriesRead,
  lag: lagOf(stream, position),
});

function briefStream(lane: Lane, stream: ReadonlyStream): Reply {
  const { firstEntry, lastEntry } = stream;
  return recordReply({
    ...streamFields(lane, stream),
    groups: stream.groups.size,
    "first-entry": firstEntry === undefined ? null : entryReply(firstEntry),
    "last-entry": lastEntry === undefined ? null : entryReply(lastEntry),
  });
}

const fullConsumer = ({ name, seenAtMs, activeAtMs, pending }: ReadonlyConsumer, count: number) =>
  recordReply({
    name,
    "seen-time": seenAtMs,
    "active-time": activeAtMs,
    "pel-count": pending.size,
    pending: take(pending.ascending(), count).map((one) => [formatId(one.id), one.deliveredAtMs, one.deliveryCount]),
  });

const fullGroup = (stream: ReadonlyStream, group: ReadonlyGroup, count: number) =>
  recordReply({
    name: group.name,
    ...progressFields(stream, group),
    "pel-count": group.pending.size,
    "nacked-count": group.nackedCount,
    pending: take(group.pending.ascending(), count).map((one) => [
      formatId(one.id),
      one.consumerName ?? "",
      one.deliveredAtMs,
      one.deliveryCount,
    ]),
    consumers: Array.from(group.consumers.ascending(), (consumer) => fullConsumer(consumer, count)),
  });

function fullStream(lane: Lane, stream: ReadonlyStream, count: number): Reply {
  let listed = 0;
  for (const { pending, consumers } of stream.groups.ascending()) {
    listed += consumers.size + 2 * Math.min(pending.size, count * Math.max(consumers.size, 1));
  }
  reserveEntries(lane, listed);
  return recordReply({
    ...streamFields(lane, stream),
    entries: entriesReply(lane, stream.range(ID_MIN, ID_MAX, count)),
    groups: Array.from(stream.groups.ascending(), (group) => fullGroup(stream, group, count)),
  });
}

export const streamInfoCommands = defineCommands("stream", [
  {
    name: "xinfo|stream",
    summary: "Describes a stream. FULL adds its entries, groups and consumers.",
    syntax: "key [FULL [COUNT count]]",
    arity: -3,
    flags: ["readonly"],
    keys: [keyAt(2, "RO access")],
    run({ db, lane }, args) {
      const stream = existingStream(db, args[0]);
      if (args.length === 1) return briefStream(lane, stream);
      const options = new Options(args, 1);
      const isFull = options.accept("full");
      if (isFull && options.remaining === 0) return fullStream(lane, stream, FULL_COUNT);
      if (!isFull || options.remaining !== 2 || !options.accept("count")) throw SUBCOMMAND_MISUSED;
      const count = integerArg(options.next());
      return fullStream(lane, stream, count < 0 ? FULL_COUNT : count || Infinity);
    },
  },
  {
    name: "xinfo|groups",
    summary: "Describes a stream's consumer groups.",
    syntax: "key",
    arity: 3,
    flags: ["readonly"],
    keys: [keyAt(2, "RO access")],
    run({ db }, [key]) {
      const stream = existingStream(db, key);
      return Array.from(stream.groups.ascending(), (group) =>
        recordReply({
          name: group.name,
          consumers: group.consumers.size,
          pending: group.pending.size,
          ...progressFields(stream, group),
        }),
      );
    },
  },
  {
    name: "xinfo|consumers",
    summary: "Describes a group's consumers.",
    syntax: "key group",
    arity: 4,
    flags: ["readonly"],
    keys: [keyAt(2, "RO access")],
    run({ db, lane }, [key, groupName]) {
      const group = existingStream(db, key).groups.get(groupName);
      if (group === undefined) throw noSuchGroup(key, groupName);
      return Array.from(group.consumers.ascending(), ({ name, pending, seenAtMs, activeAtMs }) =>
        recordReply({
          name,
          pending: pending.size,
          idle: Math.max(lane.nowMs - seenAtMs, 0),
          inactive: activeAtMs === UNKNOWN ? UNKNOWN : lane.nowMs - activeAtMs,
        }),
      );
    },
  },
]);
