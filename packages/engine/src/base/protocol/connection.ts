import type { Reply } from "./reply.js";

/** The host's side of one client. The lane calls its methods during a command, so they must not call the lane. */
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
  /** How many commands are queued, if the host and not the lane holds the open transaction, as for a primary's link. */
  readonly queuedCommands?: number | undefined;
  /** Whether `send` encodes a reply before it returns. If so, a reply may refer to bytes that change later. */
  readonly encodesAtOnce?: boolean;
  send(reply: Reply): void;
  /** Called when the client has stopped waiting, and can be given requests again. */
  resume(): void;
  /** Called when the lane has dropped the client. Replies that were already sent should still be delivered. */
  close(): void;
}

export const unixPathOf = ({ address }: Connection) => (address.endsWith(":0") ? address.slice(0, -2) : undefined);

/** The connection of the internal clients that run scripts' calls and replayed commands, which have no socket. */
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
