import type { MessagePort } from "node:worker_threads";
import type { LogLevel, SettingValues } from "@onelane/engine/host";
import type { ConfigSource } from "../config/configuration.js";
import type { CommonWiring } from "./wiring.js";

// What the main thread and its workers say to each other. All of it is rare, so it goes by `postMessage`.

export interface Endpoint {
  readonly kind: "tcp" | "tls" | "unix";
  /** An address, or a socket's path. */
  readonly host: string;
  readonly port: number;
  /** Undefined where other threads cannot accept on it too. */
  readonly fd: number | undefined;
}

export interface IoStart {
  readonly wiring: CommonWiring;
  readonly enginePort: MessagePort;
  readonly settings: SettingValues;
  /** Port 0 asks for any free port, and not, as in Redis, for none. */
  readonly picksFreePort: boolean;
  /** The first thread's listeners, which the others share. */
  readonly shared: readonly Endpoint[] | undefined;
}

export type FromIoThread =
  { readonly type: "listening"; readonly endpoints: Endpoint[] } | { readonly type: "stopped" };

export interface EngineStart {
  readonly wiring: CommonWiring;
  /** Carries `ToEngineThread`. Deno cannot read a thread's own port while a script holds up its event loop. */
  readonly orders: MessagePort;
  readonly ioPorts: readonly MessagePort[];
  readonly settings: SettingValues;
  readonly config: ConfigSource | undefined;
  /** The most that `maxclients` may be raised to, if that is known. */
  readonly clientsMax: number | undefined;
  /** Counts the log lines that the main thread has yet to take. */
  readonly unreadLogs: Int32Array;
  /** Set to 1 as the thread is terminated. Deno does not interrupt a running script for that, so the thread must. */
  readonly isTerminated: Int32Array;
  readonly seed: number | undefined;
  /** How far the clock is ahead of the real one. */
  readonly clockOffsetMs: number;
}

export type ToEngineThread =
  | { readonly type: "listening"; readonly port: number }
  | { readonly type: "stop"; readonly signal: "SIGINT" | "SIGTERM" | undefined }
  | { readonly type: "advance-clock"; readonly ms: number };

export type FromEngineThread =
  | { readonly type: "log"; readonly level: LogLevel; readonly message: string }
  | { readonly type: "ready" | "clock-advanced" | "stop-refused" | "stopped" };
