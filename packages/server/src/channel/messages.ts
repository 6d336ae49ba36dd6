import type { MessagePort } from "node:worker_threads";
import type {
  FailEntry,
  FaultRule,
  LogLevel,
  RecordedCommand,
  Rule,
  SettingValues,
  StartingData,
} from "@onelane/engine/border";
import type { ConfigSource } from "../config/configuration.js";
import type { OutageWiring } from "./outages.js";
import type { CommonWiring } from "./wiring.js";

// What the main thread and its workers say to each other. All of it is rare, so it goes by `postMessage`.

export interface Endpoint {
  readonly kind: "tcp" | "tls" | "unix" | "rest";
  /** An address, or a socket's path. */
  readonly host: string;
  readonly port: number;
  /** Undefined where other threads cannot accept on it too. */
  readonly fd: number | undefined;
}

export interface IoStart {
  readonly wiring: CommonWiring;
  /** Carries the thread's `IoWiring` to the engine, and renewed TLS options back. */
  readonly enginePort: MessagePort;
  readonly settings: SettingValues;
  /** Port 0 asks for any free port, and not, as in Redis, for none. */
  readonly picksFreePort: boolean;
  /** The first thread's listeners, which the others share. */
  readonly shared: readonly Endpoint[] | undefined;
  /** Present in a server that a test may control. */
  readonly outages: OutageWiring | undefined;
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
  /** Present in a server that a test may control. */
  readonly testing: TestStart | undefined;
}

/** What a test has done to the clock: held it at a Unix time, or put it so far ahead of the real one. */
export interface ClockShift {
  readonly isHeld: boolean;
  readonly ms: number;
}

export const REAL_CLOCK: ClockShift = { isHeld: false, ms: 0 };

export interface TestStart {
  /** Carries `TestOrder` one way and `TestReport` the other. */
  readonly port: MessagePort;
  /** Carries `Recorded`. The test reads it when asked to, and not from its event loop. */
  readonly recordings: MessagePort;
  /** Counts the orders that have been sent. Looking at it costs far less than looking at the port. */
  readonly orderCount: Int32Array;
  readonly clock: ClockShift;
  /** False at a restart, after which a reset still goes back to the first start. */
  readonly isFirstStart: boolean;
}

export type TestOrder =
  | { readonly type: "inject"; readonly rule: FaultRule }
  | { readonly type: "record"; readonly rule: Rule; readonly id: number }
  | { readonly type: "set-clock"; readonly clock: ClockShift; readonly ticket: number }
  | { readonly type: "reset"; readonly data: StartingData; readonly ticket: number };

export type TestReport =
  | { readonly type: "started"; readonly commandNames: string[]; readonly data: StartingData | undefined }
  | { readonly type: "done"; readonly ticket: number; readonly failure?: string };

export type Recorded =
  | { readonly type: "command"; readonly id: number; readonly command: RecordedCommand }
  /** Something has failed halfway. Without an entry, all such failures are to be forgotten. */
  | { readonly type: "halfway"; readonly entry: FailEntry | undefined };

export type ToEngineThread =
  | { readonly type: "listening"; readonly port: number }
  | { readonly type: "stop"; readonly signal: "SIGINT" | "SIGTERM" | undefined };

export type FromEngineThread =
  | { readonly type: "log"; readonly level: LogLevel; readonly message: string }
  | { readonly type: "ready" | "stop-refused" | "stopped" };
