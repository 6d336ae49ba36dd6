import type { HostClient } from "../host/client.js";
import type { MemoryProbe } from "../memory/probe.js";
import type { Reply } from "../protocol/reply.js";
import type { Wait } from "./wait.js";

export interface Clock {
  /** Real time that never steps, for durations and time limits. */
  monotonicMs(): number;
  /** Unix time, with a fraction, at a moment just read from `monotonicMs`. */
  unixMs(monotonicMs: number): number;
}

export type LogLevel = "debug" | "verbose" | "notice" | "warning";

/** All that the lane takes from its surroundings. */
export interface Host {
  readonly clock: Clock;
  /** Like `Math.random`. */
  readonly random: () => number;
  /** `message` is a byte string. */
  log(level: LogLevel, message: string): void;
  /**
   * Called again and again during a long script. Once there is a `busyError`, it may hand the lane other clients' requests.
   * A host without it has nobody who could send SCRIPT KILL.
   */
  readonly serveWhileBusy?: () => void;
  /** Something has happened outside a request, so the host should tick the lane and hand on its replies. */
  readonly wake?: () => void;
  /** Gives the reply to CONFIG SET, for a host that needs time to put a setting into effect. */
  confirmSettings?(client: HostClient): Reply | Wait;
  /** FLUSHALL has run, and cannot be rolled back any more. Its request, from this connection, has yet to be answered. */
  readonly flushedAll?: (connection: Connection | undefined) => void;
  /** Without it, the lane measures the thread that it runs on. */
  readonly memory?: MemoryProbe;
  /** Whether the host acts on the settings for sockets, files and the process. */
  readonly isServer: boolean;
}

/** The host's side of one client. The lane calls these in mid-command, so they must not call back into it. */
export interface Connection {
  /** "host:port", or for a Unix socket "path:0". */
  readonly address: string;
  readonly localAddress: string;
  /** Whether the peer is on this machine. */
  readonly isLocal: boolean;
  /** Input that has arrived and not yet run. */
  readonly inputBytes: number;
  /** Output that the peer has not yet taken. */
  readonly outputBytes: number;
  send(reply: Reply): void;
  /** The client has stopped waiting, and can be given requests again. */
  resume(): void;
  /** The lane has dropped the client. What was sent before should still be delivered. */
  close(): void;
}

export const unixPathOf = ({ address }: Connection) => (address.endsWith(":0") ? address.slice(0, -2) : undefined);

/** For clients whose replies are return values: those of scripts and of replayed commands. */
export const NO_CONNECTION: Connection = {
  address: "",
  localAddress: "",
  isLocal: true,
  inputBytes: 0,
  outputBytes: 0,
  send() {},
  resume() {},
  close() {},
};
