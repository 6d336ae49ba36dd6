import type { Client } from "../lane/client.js";
import type { Lane } from "../lane/lane.js";
import { Registry } from "../structures/registry.js";
import type { Command } from "../table/command.js";
import { TrackedKeys } from "./tracked-keys.js";
import { Tracker } from "./tracker.js";

/** The table's share of the heap whatever `tracking-table-max-keys` says, since long keys and many readers take room. */
const HEAP_SHARE_MAX = 0.1;
/** A request that changes more than this is announced in several messages. */
const BROADCAST_BYTES_MAX = 2 ** 20;
const BROADCAST_KEY_BYTES = 32;

/** Client-side caching: tells clients when keys that they may have cached change. */
export class Tracking {
  /** Whether any client tracks. Nothing else here need be called otherwise. */
  isActive = false;
  keys = new TrackedKeys();
  readonly prefixes = new Registry<Tracker>();
  readonly trackers = new Map<number, Tracker>();

  /** By prefix, the keys that this request has changed, and who changed each. */
  private readonly broadcasts = new Map<string, Map<string, Client | undefined>>();
  private broadcastBytes = 0;

  constructor(private readonly lane: Lane) {
    lane.settings.watch("tracking-table-max-keys", () => this.shrink());
  }

  enable(client: Client): Tracker {
    client.tracker ??= new Tracker(client);
    this.trackers.set(client.id, client.tracker);
    this.isActive = true;
    return client.tracker;
  }

  addPrefix(tracker: Tracker, prefix: string): void {
    tracker.prefixes.add(prefix);
    this.prefixes.add(prefix, tracker);
  }

  /** While others track, the client's id stays in the table until its keys change or are dropped. */
  disable(client: Client): void {
    const { tracker } = client;
    if (tracker === undefined) return;
    for (const prefix of tracker.prefixes) this.prefixes.delete(prefix, tracker);
    client.tracker = undefined;
    this.trackers.delete(client.id);
    this.isActive = this.trackers.size > 0;
    if (!this.isActive) this.keys = new TrackedKeys();
  }

  /** A read-only command has run. A script's reads count for its caller, and the keys that it declares do not. */
  keysRead(command: Command, args: readonly string[]): void {
    const tracker = this.lane.current?.tracker;
    if (!tracker?.remembersReads || command.spec.group === "scripting") return;
    // This waits with the invalidations, so that both keep their order.
    this.lane.shared.undo.whenCommitted(() => {
      for (const { position } of command.findKeys(args)) this.keys.add(args[position - 1], tracker.client.id);
      this.shrink();
    });
  }

  /** `writer` is undefined for an expiry or eviction. */
  keyChanged(key: string, writer: Client | undefined): void {
    this.invalidate(key, writer);
    for (const prefix of this.prefixes.names()) {
      if (key.startsWith(prefix)) this.queueBroadcast(prefix, key, writer);
    }
  }

  allKeysChanged(): void {
    this.keys = new TrackedKeys();
    for (const tracker of this.trackers.values()) tracker.invalidate(null);
  }

  private invalidate(key: string, writer: Client | undefined): void {
    for (const id of this.keys.take(key)) {
      const tracker = this.trackers.get(id);
      if (tracker === undefined || tracker.mode === "bcast") continue;
      if (!tracker.ignoresOwnWrites || tracker.client !== writer) tracker.invalidate([key]);
    }
  }

  /** A key that is dropped from the table is announced as changed, so that nobody goes on caching it. */
  private shrink(): void {
    const { keys, lane } = this;
    const keysMax = lane.settings.values["tracking-table-max-keys"] || Infinity;
    const bytesMax = lane.memory.guard.probe.limitBytes * HEAP_SHARE_MAX;
    while (keys.size > keysMax || keys.bytes > bytesMax) {
      this.invalidate(keys.keyAt(lane.shared.randomBelow(keys.size)), undefined);
    }
  }

  private queueBroadcast(prefix: string, key: string, writer: Client | undefined): void {
    const isFirst = this.broadcasts.size === 0;
    this.broadcasts.set(prefix, (this.broadcasts.get(prefix) ?? new Map()).set(key, writer));
    this.broadcastBytes += BROADCAST_KEY_BYTES + key.length;
    if (this.lane.current === undefined || this.broadcastBytes > BROADCAST_BYTES_MAX) this.broadcast();
    else if (isFirst) this.lane.afterReply(() => this.broadcast());
  }

  private broadcast(): void {
    for (const [prefix, writers] of this.broadcasts) {
      const changed = [...writers.keys()];
      for (const tracker of this.prefixes.get(prefix) ?? []) {
        const keys = tracker.ignoresOwnWrites ? changed.filter((key) => writers.get(key) !== tracker.client) : changed;
        if (keys.length > 0) tracker.invalidate(keys);
      }
    }
    this.broadcasts.clear();
    this.broadcastBytes = 0;
  }
}
