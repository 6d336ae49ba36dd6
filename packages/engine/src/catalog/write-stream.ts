import { TYPE } from "../codec/format.js";
import { writeListpack } from "../codec/listpack.js";
import type { Output } from "../codec/output.js";
import type { Group } from "../types/stream/group.js";
import { msOf, type StreamId, sequenceOf } from "../types/stream/id.js";
import type { StreamNode } from "../types/stream/node.js";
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

function writeNode(output: Output, node: StreamNode): void {
  const { baseId, fields, entries } = node;
  output.length(16);
  writeRawId(output, baseId);
  const deletedCount = 0;
  const head = [entries.length, deletedCount, fields.length, ...fields, 0];
  writeListpack(output, [head, ...entries.map((entry) => node.pack(entry))]);
}

function writeGroup(output: Output, { name, position, pending, consumers }: Group, type: number): void {
  output.string(name);
  writeId(output, position.lastDeliveredId);
  output.length(position.entriesRead);
  output.length(pending.size);
  for (const { id, deliveredAtMs, deliveryCount } of pending.ascending()) {
    writeRawId(output, id);
    output.signed(deliveredAtMs, 8);
    output.length(deliveryCount);
  }
  output.length(consumers.size);
  for (const consumer of consumers.ascending()) {
    output.string(consumer.name);
    output.signed(consumer.seenAtMs, 8);
    if (type === TYPE.stream3) output.signed(consumer.activeAtMs, 8);
    output.length(consumer.pending.size);
    for (const { id } of consumer.pending.ascending()) writeRawId(output, id);
  }
}

export function writeStream(output: Output, stream: Stream, type: number): void {
  const { nodes, history, groups } = stream;
  output.length(nodes.size);
  for (const node of nodes.ascending()) writeNode(output, node);
  output.length(stream.size);
  writeId(output, history.lastId);
  writeId(output, firstIdOf(stream));
  writeId(output, history.maxDeletedId);
  output.length(history.entriesAdded);
  output.length(groups.size);
  for (const group of groups.ascending()) writeGroup(output, group, type);
}
