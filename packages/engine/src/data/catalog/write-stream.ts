import { TYPE } from "../codec/format.js";
import { writeListpack } from "../codec/listpack.js";
import { counted, type Output, type Writing } from "../codec/output.js";
import type { Group } from "../types/stream/group.js";
import { msOf, type StreamId, sequenceOf } from "../types/stream/id.js";
import type { Entry, StreamNode } from "../types/stream/node.js";
import { isNacked } from "../types/stream/pending.js";
import { DEFAULT_RETENTION, Producers } from "../types/stream/producers.js";
import { firstIdOf } from "../types/stream/progress.js";
import type { Stream } from "../types/stream/stream.js";

function writeId(output: Output, id: StreamId): void {
  output.length(msOf(id));
  output.length(sequenceOf(id));
}

function writeRawId(output: Output, id: StreamId): void {
  output.bigEndian64(msOf(id));
  output.bigEndian64(sequenceOf(id));
}

function writeNode(output: Output, node: StreamNode, entries: readonly Entry[]): void {
  const { baseId, fields } = node;
  output.length(16);
  writeRawId(output, baseId);
  const deletedCount = 0;
  const head = [entries.length, deletedCount, fields.length, ...fields, 0];
  writeListpack(output, [head, ...entries.map((entry) => node.pack(entry))]);
}

const freezeGroup = ({ name, position, pending, consumers }: Group) => ({
  name,
  position,
  pending: pending.toArray(),
  consumers: consumers.toArray().map((consumer) => ({ ...consumer, pending: consumer.pending.toArray() })),
});

function* writeGroup(output: Output, group: ReturnType<typeof freezeGroup>, type: number): Writing {
  const { name, position, pending, consumers } = group;
  output.string(name);
  writeId(output, position.lastDeliveredId);
  output.length(position.entriesRead);
  yield* counted(output, pending.length, (at) => {
    writeRawId(output, pending[at].id);
    output.signed(pending[at].deliveredAtMs, 8);
    output.length(pending[at].deliveryCount);
  });
  output.length(consumers.length);
  for (const consumer of consumers) {
    output.string(consumer.name);
    output.signed(consumer.seenAtMs, 8);
    if (type >= TYPE.stream3) output.signed(consumer.activeAtMs, 8);
    yield* counted(output, consumer.pending.length, (at) => writeRawId(output, consumer.pending[at].id));
    yield;
  }
  if (type < TYPE.stream5) return;
  const nacked = pending.filter(isNacked).sort((a, b) => a.turn - b.turn);
  yield* counted(output, nacked.length, (at) => writeRawId(output, nacked[at].id));
}

const freezeProducers = (producers = new Producers(DEFAULT_RETENTION)) => ({
  retention: producers.retention,
  counts: producers.counts,
  receiptLists: producers.toArrays(),
});

function* writeProducers(output: Output, producers: ReturnType<typeof freezeProducers>): Writing {
  const { retention, counts, receiptLists } = producers;
  output.length(retention.durationSeconds);
  output.length(retention.sizeMax);
  output.length(receiptLists.length);
  for (const receipts of receiptLists) {
    output.string(receipts[0].producerId);
    yield* counted(output, receipts.length, (at) => {
      output.string(receipts[at].idempotentId);
      writeId(output, receipts[at].id);
    });
  }
  output.length(counts.added);
  output.length(counts.duplicates);
}

/**
 * A stream needs no `Freeze`, because its entries, pending entries and receipts never change. So this call only copies
 * pointers: one for each node, pending entry and receipt. Keeping originals would add a field to every consumer's tree.
 */
export function writeStream(output: Output, stream: Stream, type: number): Writing {
  const { size, history } = stream;
  const firstId = firstIdOf(stream);
  const nodes = stream.nodes.toArray();
  const entries = nodes.map((node) => node.entries);
  const lengths = entries.map(({ length }) => length);
  const groups = stream.groups.toArray().map(freezeGroup);
  const producers = type >= TYPE.stream4 ? freezeProducers(stream.producers) : undefined;

  function* write(): Writing {
    yield* counted(output, nodes.length, (at) => writeNode(output, nodes[at], entries[at].slice(0, lengths[at])));
    output.length(size);
    writeId(output, history.lastId);
    writeId(output, firstId);
    writeId(output, history.maxDeletedId);
    output.length(history.entriesAdded);
    output.length(groups.length);
    for (const group of groups) yield* writeGroup(output, group, type);
    if (producers !== undefined) yield* writeProducers(output, producers);
  }
  return write();
}
