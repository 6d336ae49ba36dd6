import { SortedMap } from "../../../base/structures/sorted-map.js";
import { stringBytes } from "../../../base/text/bytes.js";
import type { Int64 } from "../../../base/text/integers.js";
import { msOf, type StreamId } from "./id.js";

const PRODUCERS_BYTES = 600;
const PRODUCER_BYTES = 700;
const RECEIPT_BYTES = 220;

/** For how long a stream remembers idempotent IDs, and how many of each producer. */
export interface Retention {
  readonly durationSeconds: number;
  readonly sizeMax: number;
}

export const DEFAULT_RETENTION: Retention = { durationSeconds: 100, sizeMax: 100 };
export const GREATEST_RETENTION: Retention = { durationSeconds: 86_400, sizeMax: 10_000 };

export const isSameRetention = (a: Retention, b: Retention) =>
  a.durationSeconds === b.durationSeconds && a.sizeMax === b.sizeMax;

/** Identifies a message by what Redis calls its `pid` and `iid`. */
export interface MessageName {
  readonly producerId: string;
  readonly idempotentId: string;
}

/** Records which entry was added for a message, so that a duplicate can be answered with the same ID. */
export interface Receipt extends MessageName {
  readonly id: StreamId;
  /** Sorts receipts by age. The low 64 bits are a counter, and the rest is the time from which retention counts. */
  readonly place: bigint;
}

export interface MessageCounts {
  readonly added: Int64;
  readonly duplicates: Int64;
}

class Producer {
  readonly byIdempotentId = new Map<string, Receipt>();
  readonly byAge = new SortedMap<bigint, Receipt>();
}

const bytesOfReceipt = ({ producerId, idempotentId }: Receipt) =>
  RECEIPT_BYTES + stringBytes(producerId) + stringBytes(idempotentId);

export type ReadonlyProducers = Readonly<Pick<Producers, "retention" | "counts" | "find" | "countLive">>;

/**
 * What a stream remembers in order to recognize a message that is sent again. Look-ups ignore expired receipts, so no
 * reply depends on when they are removed.
 */
export class Producers {
  counts: MessageCounts = { added: 0, duplicates: 0 };
  bytes = PRODUCERS_BYTES;
  /** A producer is removed with its last receipt. */
  private readonly producers = new SortedMap<string, Producer>();
  private readonly byAge = new SortedMap<bigint, Receipt>();
  private lastTurn = 0n;

  constructor(readonly retention: Retention) {}

  /** Whether everything is at its default, so that the stream would behave the same without this object. */
  get isBlank(): boolean {
    const { counts, retention, byAge } = this;
    return (
      byAge.size + Number(counts.added) + Number(counts.duplicates) === 0 &&
      isSameRetention(retention, DEFAULT_RETENTION)
    );
  }

  /** The last millisecond in which the oldest receipt is valid. */
  get nextExpiryMs(): number | undefined {
    const oldest = this.byAge.first;
    return oldest && Number(oldest.place >> 64n) + 1000 * this.retention.durationSeconds - 1;
  }

  clone(): Producers {
    const copy = new Producers(this.retention);
    for (const receipt of this.byAge.ascending()) copy.add(receipt);
    return Object.assign(copy, { counts: this.counts, lastTurn: this.lastTurn });
  }

  /** Returns the ID of the entry that was added for a message, unless its receipt has gone or expired. */
  find(name: MessageName, nowMs: number): StreamId | undefined {
    const receipt = this.get(name);
    return receipt !== undefined && receipt.place >= this.firstLivePlace(nowMs) ? receipt.id : undefined;
  }

  get({ producerId, idempotentId }: MessageName): Receipt | undefined {
    return this.producers.get(producerId)?.byIdempotentId.get(idempotentId);
  }

  countLive(nowMs: number): { producers: number; receipts: number } {
    const expired = this.expired(nowMs, Infinity);
    const gone = expired.filter((receipt) => this.producers.get(receipt.producerId)?.byAge.last === receipt);
    return { producers: this.producers.size - gone.length, receipts: this.byAge.size - expired.length };
  }

  /** The oldest receipts whose time has passed, up to `count`. */
  expired(nowMs: number, count: number): Receipt[] {
    const limit = this.firstLivePlace(nowMs);
    const found: Receipt[] = [];
    for (const receipt of this.byAge.ascending()) {
      if (receipt.place >= limit || found.length >= count) break;
      found.push(receipt);
    }
    return found;
  }

  /** The receipt that must go before one for this message is added, if any. */
  displacedBy(name: MessageName): Receipt | undefined {
    const byAge = this.producers.get(name.producerId)?.byAge;
    return this.get(name) ?? (byAge?.size === this.retention.sizeMax ? byAge.first : undefined);
  }

  /** A receipt's time comes from its entry's ID. As in Redis, it never expires before the producer's earlier ones. */
  newReceipt({ producerId, idempotentId }: MessageName, id: StreamId): Receipt {
    const previous = this.producers.get(producerId)?.byAge.last?.place ?? 0n;
    const ms = msOf(id > previous ? id : previous);
    return { producerId, idempotentId, id, place: (ms << 64n) | ++this.lastTurn };
  }

  add(receipt: Receipt): void {
    let producer = this.producers.get(receipt.producerId);
    if (producer === undefined) {
      producer = new Producer();
      this.producers.set(receipt.producerId, producer);
      this.bytes += PRODUCER_BYTES;
    }
    producer.byIdempotentId.set(receipt.idempotentId, receipt);
    producer.byAge.set(receipt.place, receipt);
    this.byAge.set(receipt.place, receipt);
    this.bytes += bytesOfReceipt(receipt);
  }

  /** The receipt must be present. */
  delete(receipt: Receipt): void {
    const producer = this.producers.get(receipt.producerId) as Producer;
    producer.byIdempotentId.delete(receipt.idempotentId);
    producer.byAge.delete(receipt.place);
    this.byAge.delete(receipt.place);
    this.bytes -= bytesOfReceipt(receipt);
    if (producer.byAge.size > 0) return;
    this.producers.delete(receipt.producerId);
    this.bytes -= PRODUCER_BYTES;
  }

  /** The receipts of each producer, oldest first. */
  toArrays(): Receipt[][] {
    return this.producers.toArray().map(({ byAge }) => byAge.toArray());
  }

  private firstLivePlace(nowMs: number): bigint {
    return BigInt(nowMs - 1000 * this.retention.durationSeconds + 1) << 64n;
  }
}
