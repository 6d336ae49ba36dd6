import type { Database } from "../../keyspace/database.js";
import { Editor } from "../../keyspace/editor.js";
import {
  Consumer,
  Group,
  type GroupPosition,
  type Pending,
  type ReadonlyConsumer,
  type ReadonlyGroup,
  UNKNOWN,
} from "./group.js";
import type { StreamId } from "./id.js";
import { type Entry, type NodeLimits, StreamNode } from "./node.js";
import { addToCounter, type ReadonlyStream, Stream, type StreamHistory } from "./stream.js";

export interface Trim {
  /** The length to trim down to, or the least ID to keep. */
  readonly threshold: number | StreamId;
  /** Whether only whole nodes may go. */
  readonly isApproximate: boolean;
  /** The most entries that may go. */
  readonly limit: number;
}

/** The groups and consumers that its mutators are given must be those of `current`. */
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

  /** Returns the number of entries removed. */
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

  setHistory(history: StreamHistory): void {
    const stream = this.openUnwatched();
    const previous = stream.history;
    stream.history = history;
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

  setPending(group: ReadonlyGroup, pending: Pending): void {
    this.replacePending(group, pending.id, pending);
  }

  /** False if the entry was not pending. */
  acknowledge(group: ReadonlyGroup, id: StreamId): boolean {
    if (group.pending.get(id) === undefined) return false;
    this.replacePending(group, id, undefined);
    return true;
  }

  /** Sets one of a consumer's times to now. No command can replay that, so it does not count as a change. */
  stamp(consumer: ReadonlyConsumer, time: "seenAtMs" | "activeAtMs"): void {
    this.openUnwatched();
    const previous = consumer[time];
    (consumer as Consumer)[time] = this.db.shared.nowMs;
    if (this.isUndoable) this.db.shared.undo.push(() => Object.assign(consumer, { [time]: previous }));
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
