import { SortedMap } from "../../base/structures/sorted-map.js";
import { type Int64, parseInt64, toInt64 } from "../../base/text/integers.js";
import { check, TYPE } from "../codec/format.js";
import type { Input, Reading } from "../codec/input.js";
import { readListpack } from "../codec/listpack.js";
import { Consumer, Group, UNKNOWN } from "../types/stream/group.js";
import { ID_MIN, makeId, msOf, type StreamId, sequenceOf } from "../types/stream/id.js";
import { ENTRY_HAS_NODE_FIELDS, ENTRY_IS_DELETED, type Entry, StreamNode } from "../types/stream/node.js";
import type { Pending } from "../types/stream/pending.js";
import { GREATEST_RETENTION, Producers } from "../types/stream/producers.js";
import { countUpTo } from "../types/stream/progress.js";
import { Stream } from "../types/stream/stream.js";

const NODE_FAULT = "a node of a stream is damaged";
const ORDER_FAULT = "a stream's IDs are out of order";
const PENDING_FAULT = "a consumer group and its consumers disagree on what is pending";
const PRODUCER_FAULT = "a stream's record of idempotent producers is damaged";

/** This limit keeps an entry's fields and values well within the longest array that V8 allows. */
const FIELDS_MAX = 2 ** 24;
/** Roughly the memory of one field with its value. It lets a huge entry be refused before it is built. */
const PAIR_BYTES = 64;

const readId = (input: Input) => makeId(input.uint64(), input.uint64());
const readCounter = (input: Input) => toInt64(BigInt.asIntN(64, input.uint64())) as Int64;

function readRawId(input: Input): StreamId {
  const bytes = input.bytes(16);
  return makeId(bytes.readBigUInt64BE(0), bytes.readBigUInt64BE(8));
}

function readTimeMs(input: Input): number {
  const timeMs = input.signed(8);
  check(typeof timeMs === "number", "a consumer group has an impossible time");
  return timeMs;
}

/** The elements of one node's listpack. */
class NodeReader {
  private readonly elements: Iterator<string, undefined>;

  constructor(private readonly input: Input) {
    this.elements = readListpack(input.blob());
  }

  get isAtEnd(): boolean {
    return this.elements.next().done === true;
  }

  text(): string {
    const { value } = this.elements.next();
    check(value !== undefined, NODE_FAULT);
    return value;
  }

  integer(): Int64 {
    const integer = parseInt64(this.text());
    check(integer !== undefined, NODE_FAULT);
    return integer;
  }

  count(): number {
    const count = this.integer();
    check(typeof count === "number" && count >= 0, NODE_FAULT);
    return count;
  }

  fieldCount(): number {
    const count = this.count();
    check(count > 0 && count <= FIELDS_MAX, NODE_FAULT);
    this.input.checkSize({ bytes: count * PAIR_BYTES });
    return count;
  }

  /** Reads the part of an entry that follows its flags. */
  entry({ baseId, fields }: StreamNode, isShort: boolean): Entry {
    const offset = (base: bigint) => BigInt.asUintN(64, base + BigInt(this.integer()));
    const id = makeId(offset(msOf(baseId)), offset(sequenceOf(baseId)));
    const count = isShort ? fields.length : this.fieldCount();
    const pairs: string[] = [];
    for (let at = 0; at < count; at++) pairs.push(isShort ? fields[at] : this.text(), this.text());
    check(this.count() === (isShort ? count + 3 : 2 * count + 4), NODE_FAULT);
    return { id, pairs: pairs.slice() }; // The copy has no spare capacity.
  }
}

function readNode(input: Input, stream: Stream): void {
  const key = input.blob();
  const reader = new NodeReader(input);
  check(key.remaining === 16, NODE_FAULT);
  const liveCount = reader.count();
  const totalCount = liveCount + reader.count();
  const fields: string[] = [];
  for (let left = reader.fieldCount(); left > 0; left--) fields.push(reader.text());
  check(reader.count() === 0, NODE_FAULT);

  const node = new StreamNode(readRawId(key), fields);
  check(node.baseId > (stream.lastEntry?.id ?? -1n), ORDER_FAULT);
  while (node.addedCount < totalCount) {
    const flags = reader.count();
    const entry = reader.entry(node, (flags & ENTRY_HAS_NODE_FIELDS) !== 0);
    node.admit(entry);
    if (flags & ENTRY_IS_DELETED) continue;
    check(entry.id > (node.entries.at(-1)?.id ?? node.baseId - 1n), ORDER_FAULT);
    stream.insertAt(node, node.entries.length, [entry]);
    input.checkSize(stream);
  }
  check(node.entries.length === liveCount && reader.isAtEnd, NODE_FAULT);
}

function readHistory(input: Input, stream: Stream, type: number): void {
  check(input.length() === stream.size, "a stream's length is not that of its entries");
  const lastId = readId(input);
  if (type === TYPE.stream1) {
    stream.history = { lastId, maxDeletedId: ID_MIN, entriesAdded: stream.size };
  } else {
    readId(input); // The first ID, which the entries tell.
    stream.history = { lastId, maxDeletedId: readId(input), entriesAdded: readCounter(input) };
  }
  check(lastId >= (stream.lastEntry?.id ?? ID_MIN), ORDER_FAULT);
  check(stream.history.entriesAdded >= stream.size, "a stream has more entries than were added");
}

function* readGroup(input: Input, stream: Stream, type: number): Reading<void> {
  const group = yield* input.once(() => {
    const name = input.string();
    const lastDeliveredId = readId(input);
    const entriesRead = type === TYPE.stream1 ? countUpTo(stream, lastDeliveredId) : readCounter(input);
    check(entriesRead >= UNKNOWN, "a consumer group has read a negative number of entries");
    check(stream.groups.get(name) === undefined, "a stream has the same consumer group twice");
    return new Group(name, { lastDeliveredId, entriesRead });
  });

  const unowned = new SortedMap<StreamId, Omit<Pending, "consumerName">>();
  yield* input.counted(() => {
    const pending = {
      id: readRawId(input),
      deliveredAtMs: readTimeMs(input),
      deliveryCount: readCounter(input),
      turn: ++group.lastTurn,
    };
    check(unowned.get(pending.id) === undefined, PENDING_FAULT);
    unowned.set(pending.id, pending);
    input.checkSize({ bytes: stream.bytes + unowned.size * PAIR_BYTES });
  });
  function readUnowned() {
    const found = unowned.get(readRawId(input));
    check(found !== undefined, PENDING_FAULT);
    unowned.delete(found.id);
    return found;
  }

  for (let left = yield* input.once(() => input.length()); left > 0; left--) {
    const consumerName = yield* input.once(() => {
      const name = input.string();
      const seenAtMs = readTimeMs(input);
      check(group.consumers.get(name) === undefined, "a consumer group has the same consumer twice");
      group.addConsumer(new Consumer(name, seenAtMs, type >= TYPE.stream3 ? readTimeMs(input) : seenAtMs));
      input.checkSize({ bytes: stream.bytes + group.bytes });
      return name;
    });
    yield* input.counted(() => {
      const { id, deliveredAtMs, deliveryCount, turn } = readUnowned();
      group.setPending(id, { id, consumerName, deliveredAtMs, deliveryCount, turn });
    });
  }
  if (type >= TYPE.stream5) {
    // These are the entries that XNACK handed back, in the order in which it did so.
    yield* input.counted(() => {
      const { id, deliveryCount } = readUnowned();
      group.setPending(id, { id, consumerName: undefined, deliveredAtMs: 0, deliveryCount, turn: ++group.lastTurn });
    });
  }
  check(unowned.size === 0, PENDING_FAULT);
  stream.addGroup(group);
  input.checkSize(stream);
}

function readLimit(input: Input, max: number): number {
  const limit = input.length();
  check(limit >= 1 && limit <= max, PRODUCER_FAULT);
  return limit;
}

function* readProducers(input: Input, stream: Stream): Reading<void> {
  const producers = yield* input.once(() => {
    const durationSeconds = readLimit(input, GREATEST_RETENTION.durationSeconds);
    return new Producers({ durationSeconds, sizeMax: readLimit(input, GREATEST_RETENTION.sizeMax) });
  });
  for (let left = yield* input.once(() => input.length()); left > 0; left--) {
    const producerId = yield* input.once(() => input.string());
    yield* input.counted(() => {
      const name = { producerId, idempotentId: input.string() };
      const id = readId(input);
      check(producers.displacedBy(name) === undefined, PRODUCER_FAULT);
      producers.add(producers.newReceipt(name, id));
      input.checkSize({ bytes: stream.bytes + producers.bytes });
    });
  }
  producers.counts = yield* input.once(() => ({ added: readCounter(input), duplicates: readCounter(input) }));
  // Redis writes this part for every stream.
  if (!producers.isBlank) stream.setProducers(producers);
}

export function* readStream(input: Input, type: number): Reading<Stream> {
  const stream = new Stream();
  yield* input.counted(() => readNode(input, stream));
  yield* input.once(() => readHistory(input, stream, type));
  for (let left = yield* input.once(() => input.length()); left > 0; left--) yield* readGroup(input, stream, type);
  if (type >= TYPE.stream4) yield* readProducers(input, stream);
  return stream;
}
