import { type ReadonlySortedMap, SortedMap } from "../../../base/structures/sorted-map.js";
import { stringBytes } from "../../../base/text/bytes.js";
import type { Int64 } from "../../../base/text/integers.js";
import { ClaimQueue } from "./claim-queue.js";
import type { StreamId } from "./id.js";
import type { Pending } from "./pending.js";

/** Stands for a count of entries read that is not known, and for the time of something that never happened. */
export const UNKNOWN = -1;

const GROUP_BYTES = 800;
const CONSUMER_BYTES = 600;
/** This includes a place in the claim queue, so that building the queue later does not change the memory count. */
const PENDING_BYTES = 200;

export interface ReadonlyConsumer {
  readonly name: string;
  /** When the consumer last asked for entries. */
  readonly seenAtMs: number;
  /** When the consumer last received entries, or UNKNOWN. */
  readonly activeAtMs: number;
  readonly pending: ReadonlySortedMap<StreamId, Pending>;
}

export class Consumer implements ReadonlyConsumer {
  readonly pending = new SortedMap<StreamId, Pending>();

  constructor(
    readonly name: string,
    public seenAtMs: number,
    public activeAtMs: number,
  ) {}
}

export interface GroupPosition {
  readonly lastDeliveredId: StreamId;
  /** How many entries were ever added up to `lastDeliveredId`, or UNKNOWN. */
  readonly entriesRead: Int64;
}

export interface ReadonlyGroup {
  readonly name: string;
  readonly position: GroupPosition;
  readonly consumers: ReadonlySortedMap<string, ReadonlyConsumer>;
  readonly pending: ReadonlySortedMap<StreamId, Pending>;
  /** How many of the pending entries have no consumer. */
  readonly nackedCount: number;
}

export class Group implements ReadonlyGroup {
  readonly consumers = new SortedMap<string, Consumer>();
  readonly pending = new SortedMap<StreamId, Pending>();
  nackedCount = 0;
  /** The `turn` of the entry that last became pending. */
  lastTurn = 0;
  private consumerBytes = 0;
  private queue: ClaimQueue | undefined;

  constructor(
    readonly name: string,
    public position: GroupPosition,
  ) {}

  get bytes(): number {
    return GROUP_BYTES + stringBytes(this.name) + this.consumerBytes + this.pending.size * PENDING_BYTES;
  }

  /** The queue is built on first use, so a group that never uses XREADGROUP CLAIM does not pay to keep it in order. */
  get claimQueue(): ClaimQueue {
    this.queue ??= new ClaimQueue(this.pending.ascending());
    return this.queue;
  }

  /** The queue will be rebuilt from all the pending entries, including any that had been taken out of it. */
  resetClaimQueue(): void {
    this.queue = undefined;
  }

  clone(): Group {
    const copy = new Group(this.name, this.position);
    for (const { name, seenAtMs, activeAtMs } of this.consumers.ascending()) {
      copy.addConsumer(new Consumer(name, seenAtMs, activeAtMs));
    }
    for (const pending of this.pending.ascending()) copy.setPending(pending.id, pending);
    copy.lastTurn = this.lastTurn;
    return copy;
  }

  /** The consumer must exist. */
  consumer(name: string): Consumer {
    return this.consumers.get(name) as Consumer;
  }

  /** Also adds the consumer's pending entries to the group. */
  addConsumer(consumer: Consumer): void {
    this.consumers.set(consumer.name, consumer);
    this.consumerBytes += CONSUMER_BYTES + stringBytes(consumer.name);
    for (const pending of consumer.pending.ascending()) {
      this.pending.set(pending.id, pending);
      this.queue?.add(pending);
    }
  }

  /** Also removes the consumer's pending entries from the group, but leaves them in the consumer for a rollback. */
  removeConsumer(consumer: Consumer): void {
    this.consumers.delete(consumer.name);
    this.consumerBytes -= CONSUMER_BYTES + stringBytes(consumer.name);
    for (const pending of consumer.pending.ascending()) {
      this.pending.delete(pending.id);
      this.queue?.delete(pending);
    }
  }

  /** Sets or clears the pending entry of an ID, and returns the previous one. */
  setPending(id: StreamId, pending: Pending | undefined): Pending | undefined {
    const previous = this.pending.get(id);
    if (previous !== undefined) {
      if (previous.consumerName === undefined) this.nackedCount--;
      else this.consumer(previous.consumerName).pending.delete(id);
      this.queue?.delete(previous);
    }
    if (pending === undefined) {
      this.pending.delete(id);
    } else {
      this.pending.set(id, pending);
      if (pending.consumerName === undefined) this.nackedCount++;
      else this.consumer(pending.consumerName).pending.set(id, pending);
      this.queue?.add(pending);
    }
    return previous;
  }
}
