import type { Client } from "../../lane/client.js";
import type { Int64 } from "../../text/integers.js";
import { StreamEditor } from "../../types/stream/editor.js";
import type { GroupPosition, ReadonlyConsumer, ReadonlyGroup } from "../../types/stream/group.js";
import { formatId, type StreamId } from "../../types/stream/id.js";
import { addToCounter, type ReadonlyStream } from "../../types/stream/stream.js";
import { noSuchKeyOrGroup } from "./replies.js";

const IDS_PER_JOURNALLED_COMMAND = 1000;

export interface DeliveryTerms {
  readonly atMs: number;
  /** The entries' new count of deliveries. */
  readonly count: Int64 | "raise" | "keep";
}

/**
 * Changes one consumer group for XREADGROUP, XCLAIM and XAUTOCLAIM. Those depend on the clock, so each step is
 * journalled here as a command that does not.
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
    this.journal("XCLAIM", [consumer.name, "0"], ids, terms);
  }

  markActive(consumer: ReadonlyConsumer): void {
    this.editor.stamp(consumer, "activeAtMs");
  }

  /** Takes entries off the pending list. */
  release(ids: readonly StreamId[]): void {
    const released = ids.filter((id) => this.editor.acknowledge(this.group, id));
    this.journal("XACK", [], released, []);
  }

  moveTo(position: GroupPosition): void {
    this.editor.setPosition(this.group, position);
    const place = [formatId(position.lastDeliveredId), "ENTRIESREAD", String(position.entriesRead)];
    this.client.journalAs("XGROUP", ["SETID", this.key, this.group.name, ...place]);
  }

  private journal(name: string, before: string[], ids: readonly StreamId[], after: string[]): void {
    for (let at = 0; at < ids.length; at += IDS_PER_JOURNALLED_COMMAND) {
      const batch = ids.slice(at, at + IDS_PER_JOURNALLED_COMMAND).map(formatId);
      this.client.journalAs(name, [this.key, this.group.name].concat(before, batch, after));
    }
  }
}
