import { type ReadonlySortedMap, SortedMap } from "../../structures/sorted-map.js";
import { stringBytes } from "../../text/bytes.js";
import type { Int64 } from "../../text/integers.js";
import type { StreamId } from "./id.js";

/** Stands for a count of entries read that is not known, and for the time of something that never happened. */
export const UNKNOWN = -1;

const GROUP_BYTES = 800;
const CONSUMER_BYTES = 600;
const PENDING_BYTES = 160;

/** An entry that was delivered and is not yet acknowledged. */
export interface Pending {
  readonly id: StreamId;
  readonly consumerName: string;
  readonly deliveredAtMs: number;
  readonly deliveryCount: Int64;
}

export interface ReadonlyConsumer {
  readonly name: string;
  /** When it last asked for entries. */
  readonly seenAtMs: number;
  /** When it last got any, or UNKNOWN. */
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
  /** How many of all the entries ever added lie up to there, or UNKNOWN. */
  readonly entriesRead: Int64;
}

export interface ReadonlyGroup {
  readonly name: string;
  readonly position: GroupPosition;
  readonly consumers: ReadonlySortedMap<string, ReadonlyConsumer>;
  readonly pending: ReadonlySortedMap<StreamId, Pending>;
}

export class Group implements ReadonlyGroup {
  readonly consumers = new SortedMap<string, Consumer>();
  readonly pending = new SortedMap<StreamId, Pending>();
  private consumerBytes = 0;

  constructor(
    readonly name: string,
    public position: GroupPosition,
  ) {}

  get bytes(): number {
    return GROUP_BYTES + stringBytes(this.name) + this.consumerBytes + this.pending.size * PENDING_BYTES;
  }

  clone(): Group {
    const copy = new Group(this.name, this.position);
    for (const { name, seenAtMs, activeAtMs } of this.consumers.ascending()) {
      copy.addConsumer(new Consumer(name, seenAtMs, activeAtMs));
    }
    for (const pending of this.pending.ascending()) copy.setPending(pending.id, pending);
    return copy;
  }

  /** Only for a consumer that exists. */
  consumer(name: string): Consumer {
    return this.consumers.get(name) as Consumer;
  }

  /** The consumer brings its pending entries along. */
  addConsumer(consumer: Consumer): void {
    this.consumers.set(consumer.name, consumer);
    this.consumerBytes += CONSUMER_BYTES + stringBytes(consumer.name);
    for (const pending of consumer.pending.ascending()) this.pending.set(pending.id, pending);
  }

  /** The consumer takes its pending entries with it. */
  removeConsumer(consumer: Consumer): void {
    this.consumers.delete(consumer.name);
    this.consumerBytes -= CONSUMER_BYTES + stringBytes(consumer.name);
    for (const { id } of consumer.pending.ascending()) this.pending.delete(id);
  }

  /** Sets or clears what is pending under an ID, and returns what was. */
  setPending(id: StreamId, pending: Pending | undefined): Pending | undefined {
    const previous = this.pending.get(id);
    if (previous !== undefined) this.consumer(previous.consumerName).pending.delete(id);
    if (pending === undefined) {
      this.pending.delete(id);
    } else {
      this.pending.set(id, pending);
      this.consumer(pending.consumerName).pending.set(id, pending);
    }
    return previous;
  }
}
