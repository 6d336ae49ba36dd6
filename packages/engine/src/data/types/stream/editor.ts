import type { Database } from "../../keyspace/database.js";
import { Editor } from "../../keyspace/editor.js";
import { Consumer, Group, type GroupPosition, type ReadonlyConsumer, type ReadonlyGroup, UNKNOWN } from "./group.js";
import type { StreamId } from "./id.js";
import { type Entry, type NodeLimits, StreamNode } from "./node.js";
import type { Pending } from "./pending.js";
import { type MessageCounts, type MessageName, Producers, type Receipt, type Retention } from "./producers.js";
import { addToCounter, type ReadonlyStream, Stream, type StreamHistory } from "./stream.js";
import { runsToTrim, type Trim } from "./trim.js";

/** Any group or consumer that is passed to its methods must belong to `current`. */
export class StreamEditor extends Editor<Stream> {
  constructor(db: Database, key: string) {
    super(db, key, Stream, db.getContainer(key, Stream));
  }

  get current(): ReadonlyStream | undefined {
    return this.value;
  }

  /** The entry's ID must be above the stream's last. */
  append(entry: Entry, limits: NodeLimits): void {
    const stream = this.open();
    const { history } = stream;
    const tail = stream.nodes.last;
    const node = tail?.hasRoomFor(entry, limits) ? tail : StreamNode.startingWith(entry);
    const { addedCount, packedBytes, lastId } = node;
    node.admit(entry);
    stream.insertAt(node, node.entries.length, [entry]);
    stream.history = {
      lastId: entry.id,
      maxDeletedId: history.maxDeletedId,
      entriesAdded: addToCounter(history.entriesAdded, 1),
    };
    this.changed(
      this.isUndoable &&
        (() => {
          stream.removeAt(node, node.entries.length - 1, 1);
          Object.assign(node, { addedCount, packedBytes, lastId });
          stream.history = history;
        }),
    );
  }

  delete(id: StreamId): boolean {
    const stream = this.value;
    if (stream?.get(id) === undefined) return false;
    const node = stream.nodes.floor(id) as StreamNode;
    this.removeEntries(node, node.countBelow(id), 1);
    if (id > stream.history.maxDeletedId) this.setHistory({ ...stream.history, maxDeletedId: id });
    return true;
  }

  /** Trims without regard to consumer groups, as KEEPREF does. Returns the number of entries removed. */
  trim({ threshold, isApproximate, limit }: Trim): number {
    const stream = this.value;
    let removed = 0;
    for (let node = stream?.nodes.first; stream !== undefined && node !== undefined; node = stream.nodes.first) {
      const { length } = node.entries;
      const isByLength = typeof threshold === "number";
      const count = isByLength ? Math.min(stream.size - threshold, length) : node.countBelow(threshold);
      const isWhole = isByLength ? count === length : node.lastId < threshold;
      if (count <= 0 || removed + length > limit || (isApproximate && !isWhole)) break;
      this.removeEntries(node, 0, count);
      removed += count;
    }
    return removed;
  }

  /** Trims for DELREF and ACKED, but leaves the pending lists alone. Returns the IDs of the entries removed. */
  trimReferenced(trim: Trim): StreamId[] {
    const runs = this.value === undefined ? [] : runsToTrim(this.value, trim);
    const ids = runs.flatMap(({ node, at, count }) => node.entries.slice(at, at + count).map(({ id }) => id));
    for (const { node, at, count } of runs.reverse()) this.removeEntries(node, at, count);
    return ids;
  }

  setHistory(history: StreamHistory): void {
    const stream = this.openUnwatched();
    const previous = stream.history;
    stream.history = history;
    // The IDs of deleted entries can now be used again, so the pending entries that `claimable` dropped must come back.
    if (history.lastId < previous.lastId) for (const group of stream.groups.ascending()) group.resetClaimQueue();
    this.changed(this.isUndoable && (() => Object.assign(stream, { history: previous })));
  }

  createGroup(name: string, position: GroupPosition): void {
    const stream = this.openUnwatched();
    const group = new Group(name, position);
    stream.addGroup(group);
    this.changed(this.isUndoable && (() => stream.removeGroup(group)));
  }

  destroyGroup(group: ReadonlyGroup): void {
    const stream = this.openUnwatched();
    stream.removeGroup(group as Group);
    this.changed(this.isUndoable && (() => stream.addGroup(group as Group)));
  }

  setPosition(group: ReadonlyGroup, position: GroupPosition): void {
    const previous = group.position;
    this.changeGroup(
      group,
      (own) => Object.assign(own, { position }),
      (own) => Object.assign(own, { position: previous }),
    );
  }

  createConsumer(group: ReadonlyGroup, name: string): ReadonlyConsumer {
    const consumer = new Consumer(name, this.db.shared.nowMs, UNKNOWN);
    this.changeGroup(
      group,
      (own) => own.addConsumer(consumer),
      (own) => own.removeConsumer(consumer),
    );
    return consumer;
  }

  deleteConsumer(group: ReadonlyGroup, consumer: ReadonlyConsumer): void {
    this.changeGroup(
      group,
      (own) => own.removeConsumer(consumer as Consumer),
      (own) => own.addConsumer(consumer as Consumer),
    );
  }

  setPending(group: ReadonlyGroup, terms: Omit<Pending, "turn">): void {
    const { id, consumerName, deliveredAtMs, deliveryCount } = terms;
    const turn = ++(group as Group).lastTurn;
    this.replacePending(group, id, { id, consumerName, deliveredAtMs, deliveryCount, turn });
  }

  /**
   * Returns the first `count` pending entries that were delivered by `untilMs` and are still in the stream. Deleted
   * entries stay pending, as in Redis, but leave the claim queue, so that no later call has to step over them.
   */
  claimable(group: ReadonlyGroup, untilMs: number, count: number): Pending[] {
    const stream = this.value as Stream;
    const own = group as Group;
    const found: Pending[] = [];
    const gone: Pending[] = [];
    for (const pending of own.claimQueue.ascending()) {
      if (found.length >= count || pending.deliveredAtMs > untilMs) break;
      if (stream.get(pending.id) !== undefined) found.push(pending);
      else if (pending.id <= stream.history.lastId) gone.push(pending);
    }
    for (const pending of gone) {
      own.claimQueue.delete(pending);
      if (this.isUndoable) this.db.shared.undo.push(() => own.claimQueue.add(pending));
    }
    return found;
  }

  /** False if the entry was not pending. */
  acknowledge(group: ReadonlyGroup, id: StreamId): boolean {
    if (group.pending.get(id) === undefined) return false;
    this.replacePending(group, id, undefined);
    return true;
  }

  /** Sets one of a consumer's times to now. No command could replay this, so it is not counted as a change. */
  stamp(consumer: ReadonlyConsumer, time: "seenAtMs" | "activeAtMs"): void {
    this.openUnwatched();
    const previous = consumer[time];
    (consumer as Consumer)[time] = this.db.shared.nowMs;
    if (this.isUndoable) this.db.shared.undo.push(() => Object.assign(consumer, { [time]: previous }));
  }

  /** Forgets every receipt, and keeps the counts. */
  setRetention(retention: Retention): void {
    const stream = this.openUnwatched();
    const previous = stream.producers;
    const producers = new Producers(retention);
    if (previous !== undefined) producers.counts = previous.counts;
    stream.setProducers(producers);
    this.changed(this.isUndoable && (() => stream.setProducers(previous)));
  }

  /** Replaces any receipt of the same name. This and the next two methods need a stream that has producers. */
  addReceipt(name: MessageName, id: StreamId): void {
    const producers = this.producers;
    const displaced = producers.displacedBy(name);
    if (displaced !== undefined) this.deleteReceipt(displaced);
    const receipt = producers.newReceipt(name, id);
    this.changeProducers(
      (own) => own.add(receipt),
      (own) => own.delete(receipt),
    );
    this.countMessage("added");
  }

  dropExpiredReceipts(countMax: number): number {
    const expired = this.producers.expired(this.db.shared.nowMs, countMax);
    for (const receipt of expired) this.deleteReceipt(receipt);
    return expired.length;
  }

  countMessage(kind: keyof MessageCounts): void {
    const { counts } = this.producers;
    this.changeProducers(
      (own) => Object.assign(own, { counts: { ...counts, [kind]: addToCounter(counts[kind], 1) } }),
      (own) => Object.assign(own, { counts }),
    );
  }

  private get producers(): Producers {
    return this.value?.producers as Producers;
  }

  private deleteReceipt(receipt: Receipt): void {
    this.changeProducers(
      (own) => own.delete(receipt),
      (own) => own.add(receipt),
    );
  }

  private changeProducers(change: (own: Producers) => void, undo: (own: Producers) => void): void {
    const stream = this.openUnwatched();
    stream.changeProducers(change);
    this.changed(this.isUndoable && (() => stream.changeProducers(undo)));
  }

  private removeEntries(node: StreamNode, at: number, count: number): void {
    const stream = this.open();
    const entries = stream.removeAt(node, at, count);
    this.changed(this.isUndoable && (() => stream.insertAt(node, at, entries)));
  }

  private replacePending(group: ReadonlyGroup, id: StreamId, pending: Pending | undefined): void {
    this.changeGroup(
      group,
      (own) => own.setPending(id, pending),
      (own, previous) => own.setPending(id, previous),
    );
  }

  private changeGroup<T>(group: ReadonlyGroup, change: (own: Group) => T, undo: (own: Group, result: T) => void): void {
    const stream = this.openUnwatched();
    const result = stream.changeGroup(group as Group, change);
    this.changed(this.isUndoable && (() => stream.changeGroup(group as Group, (own) => undo(own, result))));
  }
}
