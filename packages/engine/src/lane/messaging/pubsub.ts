import { err } from "../../base/protocol/errors.js";
import { pushReply, type Reply } from "../../base/protocol/reply.js";
import { Registry } from "../../base/structures/registry.js";
import { matchesGlob } from "../../base/text/glob.js";
import type { SharedState } from "../../data/keyspace/shared-state.js";

export type SubscriptionKind = "channel" | "pattern" | "shard";

const KINDS: readonly SubscriptionKind[] = ["channel", "pattern", "shard"];

/** The memory of a subscription besides its name: an entry and a set in the registry, and the client's own entry. */
const SUBSCRIPTION_BYTES = 256;
const BYTES_MAX = 512 * 2 ** 20;
const CLIENT_BYTES_MAX = BYTES_MAX / 2;
const TOO_MANY = err("Subscriptions may hold at most 256 MiB for one client, and 512 MiB in all");

const bytesOf = (name: string) => SUBSCRIPTION_BYTES + name.length;

/** What one client has subscribed to. A client has this object only while it has a subscription. */
export class Subscriptions {
  readonly channel = new Set<string>();
  readonly pattern = new Set<string>();
  readonly shard = new Set<string>();
  bytes = 0;
}

/** A client that can be sent messages. */
export interface Subscriber {
  subscriptions: Subscriptions | undefined;
  /** `bytes` is the length of the text in the message, for the limit on what may wait to be sent. */
  push(message: Reply, bytes?: number): void;
}

function sendTo(subscribers: ReadonlySet<Subscriber> | undefined, words: string[]): void {
  if (subscribers === undefined) return;
  const message = pushReply(words);
  const bytes = words.reduce((total, word) => total + word.length, 0);
  for (const subscriber of subscribers) subscriber.push(message, bytes);
}

/** Who listens to which channel, and the delivery of messages to them. */
export class PubSub {
  readonly subscribers: Readonly<Record<SubscriptionKind, Registry<Subscriber>>> = {
    channel: new Registry(),
    pattern: new Registry(),
    shard: new Registry(),
  };
  /** An estimate of the memory that all subscriptions hold. */
  bytes = 0;

  /** Passes a client's message on to replicas. Messages are not data, so the journal does not hold them. */
  relay: ((commandName: string, args: readonly string[]) => void) | undefined;

  constructor(private readonly shared: Pick<SharedState, "undo" | "room">) {}

  /** Throws unless there is room for all of these subscriptions. */
  checkRoom({ subscriptions }: Subscriber, kind: SubscriptionKind, names: readonly string[]): void {
    let needed = 0;
    for (const name of names) needed += subscriptions?.[kind].has(name) ? 0 : bytesOf(name);
    if (this.bytes + needed > BYTES_MAX || (subscriptions?.bytes ?? 0) + needed > CLIENT_BYTES_MAX) throw TOO_MANY;
    this.shared.room.reserveData(needed);
  }

  subscribe(client: Subscriber, kind: SubscriptionKind, name: string): void {
    client.subscriptions ??= new Subscriptions();
    const { subscriptions } = client;
    if (subscriptions[kind].has(name)) return;
    subscriptions[kind].add(name);
    this.subscribers[kind].add(name, client);
    subscriptions.bytes += bytesOf(name);
    this.bytes += bytesOf(name);
  }

  unsubscribe(client: Subscriber, kind: SubscriptionKind, name: string): void {
    const { subscriptions } = client;
    if (!subscriptions?.[kind].delete(name)) return;
    this.subscribers[kind].delete(name, client);
    subscriptions.bytes -= bytesOf(name);
    this.bytes -= bytesOf(name);
    if (subscriptions.bytes === 0) client.subscriptions = undefined;
  }

  unsubscribeAll(client: Subscriber): void {
    for (const kind of KINDS) {
      for (const name of client.subscriptions?.[kind] ?? []) this.unsubscribe(client, kind, name);
    }
  }

  /** Returns the number of receivers. Inside work that may roll back, delivery waits until that work is committed. */
  publish(kind: "channel" | "shard", channel: string, message: string): number {
    if (this.bytes === 0) return 0;
    const patterns = kind === "shard" ? [] : this.patternsMatching(channel);
    let count = this.subscribers[kind].get(channel)?.size ?? 0;
    for (const pattern of patterns) count += this.subscribers.pattern.get(pattern)?.size ?? 0;
    if (count === 0) return 0;
    this.shared.undo.whenCommitted(() => {
      sendTo(this.subscribers[kind].get(channel), [kind === "shard" ? "smessage" : "message", channel, message]);
      for (const pattern of patterns) {
        sendTo(this.subscribers.pattern.get(pattern), ["pmessage", pattern, channel, message]);
      }
    });
    return count;
  }

  private patternsMatching(channel: string): string[] {
    const patterns: string[] = [];
    for (const pattern of this.subscribers.pattern.names()) {
      if (matchesGlob(pattern, channel)) patterns.push(pattern);
    }
    return patterns;
  }
}
