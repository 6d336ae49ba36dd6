import type { Settings } from "../../base/settings/settings.js";
import { Registry } from "../../base/structures/registry.js";
import type { SharedState } from "../../data/keyspace/shared-state.js";
import type { Command } from "../table/command.js";
import { TrackedKeys } from "./tracked-keys.js";
import { type CachingClient, Tracker } from "./tracker.js";

/** A request that changes more than this is announced in several messages. */
const BROADCAST_BYTES_MAX = 2 ** 20;
const BROADCAST_KEY_BYTES = 32;

/** Who is connected, and whose request is running. */
interface Requests {
  readonly clients: ReadonlyMap<number, CachingClient>;
  readonly current: CachingClient | undefined;
  afterReply(task: () => void): void;
}

/** Client-side caching: tells clients when keys that they may have cached change. */
export class Tracking {
  /** Whether any client has tracking on. While none does, the lane need not report reads or changes. */
  isActive = false;
  keys = new TrackedKeys();
  readonly prefixes = new Registry<Tracker>();
  readonly trackers = new Map<number, Tracker>();

  /** By prefix, the keys that this request has changed, and who changed each. */
  private readonly broadcasts = new Map<string, Map<string, CachingClient | undefined>>();
  private broadcastBytes = 0;

  constructor(
    private readonly requests: Requests,
    private readonly settings: Settings,
    private readonly shared: SharedState,
    private readonly bytesMax: number,
  ) {
    settings.watch("tracking-table-max-keys", () => this.shrink());
  }

  enable(client: CachingClient): Tracker {
    client.tracker ??= new Tracker(client, this.requests.clients);
    this.trackers.set(client.id, client.tracker);
    this.isActive = true;
    return client.tracker;
  }

  addPrefix(tracker: Tracker, prefix: string): void {
    tracker.prefixes.add(prefix);
    this.prefixes.add(prefix, tracker);
  }

  /** The client's id is not searched for in `keys`. It stays there until those keys change or are dropped. */
  disable(client: CachingClient): void {
    const { tracker } = client;
    if (tracker === undefined) return;
    for (const prefix of tracker.prefixes) this.prefixes.delete(prefix, tracker);
    client.tracker = undefined;
    this.trackers.delete(client.id);
    this.isActive = this.trackers.size > 0;
    if (!this.isActive) this.keys = new TrackedKeys();
  }

  /** Records the keys of a read-only command. For a script, the keys that it reads count, not those it declares. */
  keysRead(command: Command, args: readonly string[]): void {
    const tracker = this.requests.current?.tracker;
    if (!tracker?.remembersReads || command.spec.group === "scripting") return;
    // Invalidations wait for the commit. A read must wait too, or an earlier write would seem to come after it.
    this.shared.undo.whenCommitted(() => {
      for (const { position } of command.findKeys(args)) this.keys.add(args[position - 1], tracker.client.id);
      this.shrink();
    });
  }

  /** `writer` is undefined for an expiry or eviction. */
  keyChanged(key: string, writer: CachingClient | undefined): void {
    this.invalidate(key, writer);
    for (const prefix of this.prefixes.names()) {
      if (key.startsWith(prefix)) this.queueBroadcast(prefix, key, writer);
    }
  }

  allKeysChanged(): void {
    this.keys = new TrackedKeys();
    for (const tracker of this.trackers.values()) tracker.invalidate(null);
  }

  private invalidate(key: string, writer: CachingClient | undefined): void {
    for (const id of this.keys.take(key)) {
      const tracker = this.trackers.get(id);
      if (tracker === undefined || tracker.mode === "bcast") continue;
      if (!tracker.ignoresOwnWrites || tracker.client !== writer) tracker.invalidate([key]);
    }
  }

  /** A key that is dropped from the table is announced as changed, so that nobody goes on caching it. */
  private shrink(): void {
    const { keys } = this;
    const keysMax = this.settings.values["tracking-table-max-keys"] || Infinity;
    while (keys.size > keysMax || keys.bytes > this.bytesMax) {
      this.invalidate(keys.keyAt(this.shared.randomBelow(keys.size)), undefined);
    }
  }

  private queueBroadcast(prefix: string, key: string, writer: CachingClient | undefined): void {
    const isFirst = this.broadcasts.size === 0;
    this.broadcasts.set(prefix, (this.broadcasts.get(prefix) ?? new Map()).set(key, writer));
    this.broadcastBytes += BROADCAST_KEY_BYTES + key.length;
    if (this.requests.current === undefined || this.broadcastBytes > BROADCAST_BYTES_MAX) this.broadcast();
    else if (isFirst) this.requests.afterReply(() => this.broadcast());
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
