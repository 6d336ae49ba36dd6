import type { SettingValues } from "@onelane/engine/border";

// What an I/O thread and the engine say to each other. A record's id is that of a connection within its I/O thread.

export enum ToEngine {
  /** The payload is a `Peer` as JSON. The value is the socket's descriptor if that is lent to the engine, or else NONE. */
  Opened = 1,
  /** Well-formed RESP that ends where a request ends. The value is as for `Flushed`, but up to date. */
  Requests,
  /** Well-formed RESP that the next `Requests` completes. The value is how many more bytes the client has announced. */
  Fragment,
  /** The payload is the complaint. With none, the connection is closed without a word. */
  ProtocolError,
  /** A frame needs authentication to be so large. The payload is the complaint if the client lacks it. */
  TrustWanted,
  /** The value is the number of reply bytes that the socket has taken in all. */
  Flushed,
  /** No more input will come. */
  InputEnded,
  /** No more input will come, and no output can go. */
  Closed,
}

export const NONE = -1;

/** The engine hears of a socket's progress in steps of this size, so that small replies cost no record. */
export const FLUSH_REPORT_BYTES = 64 * 1024;

export enum ToIo {
  /** The value is the journal position that `ReplyGate` must reach before these bytes are sent. */
  Replies = 1,
  /** Close once the replies have gone. */
  Close,
  /** Close now, and drop the replies. */
  Destroy,
  PauseInput,
  ResumeInput,
  Trust,
  /** For the whole thread. The payload is `SocketSettings` as JSON. */
  Configure,
}

export interface Peer {
  readonly address: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  /** That of a REST request. The first reply says whether it was accepted. */
  readonly token?: string;
}

/** The settings of an I/O thread that can change while it runs. */
export interface SocketSettings {
  readonly bulkBytesMax: number;
  readonly keepAliveSeconds: number;
}

export function socketSettings(values: SettingValues): SocketSettings {
  return { bulkBytesMax: values["proto-max-bulk-len"], keepAliveSeconds: values["tcp-keepalive"] };
}
