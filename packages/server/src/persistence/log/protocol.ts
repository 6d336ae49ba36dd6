import type { SnapshotInfo } from "@onelane/persist";
import type { StorePiece, SyncPolicy } from "@onelane/persist/internal";
import type { Wiring } from "../../channel/wiring.js";

// The engine's thread speaks to the persister through one ring, so that a call keeps its place among the batches, and
// so that both get through while a script holds up the event loop. Answers come back as messages.

export enum ToStore {
  /** Journal bytes that the next `Batch` completes. */
  Part = 1,
  /** The value is the number of commands in the batch. */
  Batch,
  /** Sync all that came before. */
  Sync,
  /** The payload is a name and arguments from `StoreCalls`, as JSON. The id comes back with the outcome. */
  Call,
}

/** What the piscina pool knows its task by. */
export const PACK_TASK = "pack";

export interface StoreFacts {
  readonly name: string;
  readonly snapshot: SnapshotInfo;
  readonly end: number;
  /** When it was last changed, or 0 if never. */
  readonly timeMs: number;
}

export interface StoreCalls {
  /** Undefined if a reader finds no store. */
  open(spec: string, readOnly: boolean): Promise<StoreFacts | undefined>;
  read(): Promise<StorePiece | undefined>;
  prepareToWrite(policy: SyncPolicy): Promise<void>;
  /** Batches follow, from this position of the journal feed on. */
  follow(position: number): void;
  setPolicy(policy: SyncPolicy): void;
  requireSnapshot(): void;
  compact(): Promise<SnapshotInfo>;
  /** Resolves, once all that came before is synced, to the time of the store's last change. */
  flush(): Promise<number>;
  /** Writes nothing more. */
  close(): Promise<void>;
}

export type FromStore =
  /** `data` is that of a piece which has been read. */
  | { readonly type: "result"; readonly id: number; readonly value: unknown; readonly data: DataView | undefined }
  | { readonly type: "error"; readonly id: number; readonly message: string }
  | { readonly type: "failure"; readonly failure: string | undefined }
  | { readonly type: "chunks-wanted" };

/** The answer to "chunks-wanted". None are left after an empty one. */
export type SnapshotChunks = readonly Uint8Array[];

export interface StoreThreadStart {
  readonly wiring: Wiring;
  readonly ring: SharedArrayBuffer;
  readonly doorbell: SharedArrayBuffer;
  readonly gauges: SharedArrayBuffer;
}
