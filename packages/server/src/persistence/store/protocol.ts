import type { StoreNews } from "@onelane/persist/internal";
import type { Wiring } from "../../channel/wiring.js";

// The engine's thread speaks to the persister through one ring, so that a call keeps its place among the batches, and
// so that both get through while a script holds up the event loop. Answers come back as messages.

export enum ToStore {
  /** Journal bytes that the next `Batch` completes. */
  Part = 1,
  /** The id is the number of commands in the batch, and the value is its time. */
  Batch,
  UrgentBatch,
  /** The payload is a name and arguments from `StoreCalls`, as JSON. The id comes back with the outcome. */
  Call,
}

/** The persister looks at the ring again this long after each wake-up, so batches that can wait need not wake it. */
export const LOOK_AGAIN_MS = 50;

/** What the piscina pool knows its task by. */
export const PACK_TASK = "pack";

export type FromStore =
  /** `data` is that of a piece which has been read. */
  | { readonly type: "result"; readonly id: number; readonly value: unknown; readonly data: DataView | undefined }
  | { readonly type: "error"; readonly id: number; readonly message: string; readonly code: string | undefined }
  | { readonly type: "news"; readonly news: StoreNews }
  /** It is answered with a message of chunks, or of null if the compaction has been given up. */
  | { readonly type: "chunks-wanted" };

export interface StoreThreadStart {
  /** As `openStore` takes it. */
  readonly spec: string;
  /** Where the server listens. */
  readonly address: string;
  readonly wiring: Wiring;
  readonly ring: SharedArrayBuffer;
  readonly doorbell: SharedArrayBuffer;
  readonly gauges: SharedArrayBuffer;
}
