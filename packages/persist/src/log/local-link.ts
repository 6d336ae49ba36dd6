import { setImmediate as nextTurn } from "node:timers/promises";
import { packChunk } from "../format/snapshot.js";
import type { Store } from "../store.js";
import { Gauge, Gauges } from "./gauges.js";
import type { LinkEvents, StoreLink } from "./store-link.js";
import { StoreOwner } from "./store-side/store-owner.js";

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
export function linkLocally(events: LinkEvents, { openStore, isLazy, onProgress }: LocalLinkOptions): StoreLink {
  const gauges = new Gauges();
  const fetchChunks = () => nextTurn().then(events.takeChunks);
  const progressed = () => gauges.get(Gauge.IsWatched) === 1 && onProgress?.();
  const owner = new StoreOwner({ openStore, pack: packChunk, fetchChunks, tell: events.tell, progressed }, gauges);
  let lazyBytes = 0;
  function commit(): void {
    lazyBytes = 0;
    owner.commit();
  }
  return {
    gauges,
    call: async (name, ...args) => Reflect.apply(owner[name], owner, args),
    send(batch, timeMs, isUrgent) {
      owner.accept(batch, timeMs, isUrgent);
      if (!isUrgent) return;
      if (isLazy && lazyBytes === 0) void nextTurn().then(commit);
      for (const { length } of batch.chunks) lazyBytes += length;
      if (!isLazy || lazyBytes > LAZY_BYTES_MAX) commit();
    },
    release() {}, // A reply here is a return value, which waits for nothing.
    close: () => owner.close(),
  };
}
