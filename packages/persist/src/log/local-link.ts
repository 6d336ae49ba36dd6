import { setImmediate as nextTurn } from "node:timers/promises";
import type { JournalBatch } from "@onelane/engine/border";
import { packChunk } from "../format/snapshot.js";
import type { Store } from "../store.js";
import { Gauge, Gauges } from "./gauges.js";
import type { LinkEvents, Outcome, StoreCalls, StoreLink } from "./store-link.js";
import { StoreOwner } from "./store-owner.js";

/** Under `appendfsync async`, a program that never yields still commits once this much is waiting. */
const LAZY_BYTES_MAX = 256 * 1024;

export interface LocalLinkOptions {
  openStore(readOnly: boolean): Promise<Store>;
  /** Whether to commit once a turn of the event loop, and not once a batch. */
  readonly isLazy?: boolean;
  /** Called when the store has come further, while the log is waiting for that. */
  readonly onProgress?: () => void;
}

/** A link to a store on the engine's own thread. */
export class LocalLink implements StoreLink {
  readonly gauges = new Gauges();
  private readonly owner: StoreOwner;
  private lazyBytes = 0;

  constructor(
    events: LinkEvents,
    private readonly options: LocalLinkOptions,
  ) {
    this.owner = new StoreOwner(
      {
        openStore: options.openStore,
        pack: packChunk,
        fetchChunks: () => nextTurn().then(events.takeChunks),
        tell: events.tell,
        progressed: () => this.gauges.get(Gauge.IsWatched) === 1 && options.onProgress?.(),
      },
      this.gauges,
    );
  }

  async call<Name extends keyof StoreCalls>(name: Name, ...args: Parameters<StoreCalls[Name]>): Outcome<Name> {
    return Reflect.apply(this.owner[name], this.owner, args);
  }

  send(batch: JournalBatch, timeMs: number, isUrgent: boolean): void {
    this.owner.accept(batch, timeMs, isUrgent);
    if (!isUrgent) return;
    if (this.options.isLazy && this.lazyBytes === 0) void nextTurn().then(() => this.commit());
    for (const { length } of batch.chunks) this.lazyBytes += length;
    if (!this.options.isLazy || this.lazyBytes > LAZY_BYTES_MAX) this.commit();
  }

  /** A reply here is a return value, which waits for nothing. */
  release(): void {}

  close(): Promise<void> {
    return this.owner.close();
  }

  private commit(): void {
    this.lazyBytes = 0;
    this.owner.commit();
  }
}
