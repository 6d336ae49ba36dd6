import type { Int64 } from "../../base/text/integers.js";
import { StreamEditor } from "../../data/types/stream/editor.js";
import type { GroupPosition, ReadonlyConsumer, ReadonlyGroup } from "../../data/types/stream/group.js";
import type { StreamId } from "../../data/types/stream/id.js";
import type { Pending } from "../../data/types/stream/pending.js";
import { addToCounter, type ReadonlyStream } from "../../data/types/stream/stream.js";
import type { Client } from "../../lane/dispatch/client.js";
import { journalIds, positionWords } from "./journalling.js";
import { noSuchKeyOrGroup } from "./replies.js";

export interface DeliveryTerms {
  readonly atMs: number;
  /** The entries' new count of deliveries. */
  readonly count: Int64 | "raise" | "keep";
}

/**
 * Changes one consumer group for XREADGROUP, XCLAIM, XAUTOCLAIM and XNACK. The first three depend on the clock, so each
 * of their steps is journalled here as a command that gives the same result at any time.
 */
export class Delivery {
  readonly stream: ReadonlyStream;
  readonly group: ReadonlyGroup;
  private readonly editor: StreamEditor;

  /** Throws WRONGTYPE or NOGROUP. */
  constructor(
    private readonly client: Client,
    private readonly key: string,
    groupName: string,
    errorSuffix = "",
  ) {
    this.editor = new StreamEditor(client.db, key);
    const stream = this.editor.current;
    const group = stream?.groups.get(groupName);
    if (stream === undefined || group === undefined) throw noSuchKeyOrGroup(key, groupName, errorSuffix);
    this.stream = stream;
    this.group = group;
  }

  /** Finds or creates a consumer, and notes that it has been seen. */
  greet(name: string): ReadonlyConsumer {
    const { editor, group } = this;
    const known = group.consumers.get(name);
    if (known !== undefined) {
      editor.stamp(known, "seenAtMs");
      return known;
    }
    const consumer = editor.createConsumer(group, name);
    editor.finish("xgroup-createconsumer");
    this.client.journalAs("XGROUP", ["CREATECONSUMER", this.key, group.name, name]);
    return consumer;
  }

  /** Makes entries that are in the stream pending for a consumer. */
  assign(consumer: ReadonlyConsumer, ids: readonly StreamId[], { atMs, count }: DeliveryTerms): void {
    const { editor, group } = this;
    const isRelative = typeof count === "string";
    for (const id of ids) {
      const deliveryCount = isRelative
        ? addToCounter(group.pending.get(id)?.deliveryCount ?? 1, count === "raise" ? 1 : 0)
        : count;
      editor.setPending(group, { id, consumerName: consumer.name, deliveredAtMs: atMs, deliveryCount });
    }
    const terms = ["TIME", String(atMs), "FORCE"];
    if (!isRelative) terms.push("RETRYCOUNT", String(count));
    if (count !== "raise") terms.push("JUSTID");
    journalIds(this.client, "XCLAIM", [this.key, group.name, consumer.name, "0"], ids, terms);
    if (ids.length > 0) this.alertClaimers();
  }

  /** Leaves an entry pending without a consumer. It journals nothing, since XNACK is journalled as it is. */
  handBack(id: StreamId, deliveryCount: Int64): void {
    this.editor.setPending(this.group, { id, consumerName: undefined, deliveredAtMs: 0, deliveryCount });
    this.alertClaimers();
  }

  /** The first `count` entries that were delivered by `untilMs` and can be claimed, longest waiting first. */
  claimable(untilMs: number, count: number): Pending[] {
    return this.editor.claimable(this.group, untilMs, count);
  }

  markActive(consumer: ReadonlyConsumer): void {
    this.editor.stamp(consumer, "activeAtMs");
  }

  /** Takes entries off the pending list. */
  release(ids: readonly StreamId[]): void {
    const released = ids.filter((id) => this.editor.acknowledge(this.group, id));
    journalIds(this.client, "XACK", [this.key, this.group.name], released);
  }

  moveTo(position: GroupPosition): void {
    this.editor.setPosition(this.group, position);
    this.client.journalAs("XGROUP", ["SETID", this.key, this.group.name, ...positionWords(position)]);
  }

  /** Wakes clients that are blocked in XREADGROUP CLAIM, since an entry may now be claimable sooner. */
  private alertClaimers(): void {
    const { lane, db } = this.client;
    if (lane.blocking.hasTimedRetries)
      lane.shared.undo.whenCommitted(() => lane.blocking.keyChanged(db.index, this.key));
  }
}
