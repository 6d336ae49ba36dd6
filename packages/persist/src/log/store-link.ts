// The line between the log, which is on the engine's thread, and the owner of the store, which may be on another.

import type { JournalBatch } from "@onelane/engine/border";
import type { AofPlace } from "../aof/writer.js";
import type { Lineage } from "../format/lineage.js";
import type { HistoryLimits } from "../history/retention.js";
import type { StoreFacts, StorePiece } from "../recovery/read.js";
import type { SnapshotInfo } from "../store.js";
import type { Gauges } from "./gauges.js";

export type SyncPolicy = "always" | "everysec" | "no" | "async";

export const SYNC_PERIOD_MS = 1000;
/** Once a periodic sync has taken this long, appends wait for it, or a power failure could cost any amount. */
export const SYNC_PATIENCE_MS = 2000;

/** A state of a store. Of two states of one store, the later has the higher epoch, or else the higher end. */
export interface StoreMark {
  readonly lineage: Lineage | undefined;
  readonly end: number;
}

/** What the log asks of the store's owner. Calls and batches arrive in the order in which they were sent. */
export interface StoreCalls {
  /** Resolves to undefined if `readOnly` is set and there is no store. */
  open(readOnly: boolean): Promise<StoreFacts | undefined>;
  read(): Promise<StorePiece | undefined>;
  prepareToWrite(policy: SyncPolicy): Promise<void>;
  /** Says that batches will come from now on. The first starts where the store's log ends. */
  follow(): void;
  setPolicy(policy: SyncPolicy): void;
  /** Resolves once the history that is beyond these limits has been removed. */
  limitHistory(limits: HistoryLimits): Promise<void>;
  /** Says that a full sync has replaced the data at this time. The batches so far are committed, for history's sake. */
  noteReplacement(timeMs: number): void;
  /** Keeps batches out of the store, since they make no sense on top of its data. They stay queued until `resume`. */
  suspend(): void;
  resume(): void;
  /** Takes a snapshot without storing it, and rejects if the store has no room for it. */
  rehearse(): Promise<void>;
  /**
   * Replaces the log so far by a snapshot. Its lineage records how often the data has been replaced since the last one,
   * and the fingerprints of the files that it supersedes, which are null if the log is not told of such files.
   */
  compact(replacements: number, supersedes: readonly string[] | null): Promise<SnapshotInfo>;
  /** Starts to sync every batch so far, whatever the policy. `flush` does the same, and waits for it. */
  requestSync(): void;
  flush(): Promise<void>;
  /** What the store holds now. */
  mark(): Promise<StoreMark>;
  /** Closes the store without writing what is queued. */
  close(): Promise<void>;
}

export type Outcome<Name extends keyof StoreCalls> = Promise<Awaited<ReturnType<StoreCalls[Name]>>>;

export interface StoreLink {
  readonly gauges: Gauges;
  call<Name extends keyof StoreCalls>(name: Name, ...args: Parameters<StoreCalls[Name]>): Outcome<Name>;
  /** A batch that is not urgent is in the AOF. It is committed with the next urgent one, or when a sync is due. */
  send(batch: JournalBatch, timeMs: number, isUrgent: boolean): void;
  /** Lets the replies up to this position go, since the AOF has their writes. */
  release(position: number): void;
  /** Closes the store without waiting for what is queued. */
  close(): Promise<void>;
}

/** What a store's owner tells the log unasked, as plain data that can cross threads. */
export type StoreNews =
  /** The store has begun to fail for this reason, or has stopped failing. */
  | { readonly kind: "failure"; readonly failure: string | undefined }
  /** There is a new AOF to write to, or the last one is gone. */
  | { readonly kind: "aof"; readonly place: AofPlace | undefined }
  /** The store's file has been removed or replaced. The next compaction makes another. */
  | { readonly kind: "lost" }
  /** Something that only the server's log need say. */
  | { readonly kind: "notice"; readonly text: string };

/** What a link tells the log, and asks of it. */
export interface LinkEvents {
  /** News comes before the outcome of the call that has caused it. */
  tell(news: StoreNews): void;
  /** The next chunks of the running compaction. An empty list means that it is complete, and null that it is cancelled. */
  takeChunks(): Uint8Array[] | null;
}
