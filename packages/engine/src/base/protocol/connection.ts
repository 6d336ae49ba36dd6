import type { Reply } from "./reply.js";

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
  /** For a host that keeps an open transaction itself, as it does a primary's: how many commands that has so far. */
  readonly queuedCommands?: number | undefined;
  /** Whether `send` is done with a reply when it returns, so that the reply may refer to bytes that change later. */
  readonly encodesAtOnce?: boolean;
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
