// What the engine's thread and the thread of MIGRATE's sockets say to each other.
import type { SecureContextOptions } from "node:tls";
import type { MessagePort } from "node:worker_threads";
import type { Address } from "@onelane/engine/border";

export interface SocketThreadStart {
  readonly port: MessagePort;
  /** Rung after each answer. */
  readonly doorbell: SharedArrayBuffer;
}

/** One step of I/O. "start" does nothing, so its answer only says that the thread is running. */
export type Step =
  | { readonly type: "start" }
  | { readonly type: "open"; readonly socketId: number; readonly address: Address; readonly tls?: SecureContextOptions }
  | { readonly type: "write"; readonly socketId: number; readonly bytes: string }
  | { readonly type: "read" | "close"; readonly socketId: number };

export interface Order {
  /** Its answer repeats this, by which one that comes after its time-out is told from the next. */
  readonly serial: number;
  readonly step: Step;
}

/** Bytes are latin1 strings in both directions. */
export type Outcome =
  { readonly type: "done"; readonly bytes: string } | { readonly type: "failed"; readonly code: string | undefined };

export interface Answer {
  readonly serial: number;
  readonly outcome: Outcome;
}
