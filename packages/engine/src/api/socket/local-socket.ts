import { EventEmitter } from "node:events";
import { addressOf, type Target } from "../../base/addresses.js";
import { afterTick } from "../../base/after-call.js";

/** The client's end of a connection. Bytes and the hang-up arrive in a microtask, never during a command. */
export interface Peer {
  /** How many of the bytes that were passed to `receive` the client has not read yet. */
  unreadBytes(): number;
  receive(bytes: Buffer): void;
  /** Ends the connection. `error` is set if the engine has failed. */
  hangUp(error: Error | undefined): void;
}

/** The engine's end of a connection. */
export interface Link {
  write(bytes: Buffer): void;
  /** Ends the client's input. */
  end(): void;
  /** Closes at once, and loses the replies that have not been delivered. */
  drop(): void;
}

/** Connects a peer to an engine, or throws. */
export type Accept = (peer: Peer) => Link;

/** The error that Node gives for a port on which nothing listens. */
export function connectionRefused(address: string): Error {
  const [, host = address, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  const { errno } = process.getBuiltinModule("node:os").constants;
  const fields = { errno: -errno.ECONNREFUSED, code: "ECONNREFUSED", syscall: "connect", address: host };
  return Object.assign(new Error(`connect ECONNREFUSED ${address}`), fields, port && { port: Number(port) });
}

/**
 * A connection to an engine, in the shape that Redis clients expect of a socket. It is no Node stream, since those need
 * `process.nextTick` to start and to close, and a test may have faked that. This file does not import the engine, so
 * that `onelane/register` can hand out a socket while the engine is still to be loaded.
 */
export class LocalSocket extends EventEmitter implements Peer {
  readonly remoteAddress: string | undefined;
  readonly remotePort: number | undefined;
  readonly writableNeedDrain = false;
  readonly unreadBytes = () => 0;
  connecting = true;
  writable = true;
  destroyed = false;

  private link: Link | undefined;
  private error: Error | undefined;
  private isClosed = false;
  private idleMsMax = 0;
  private cancelIdleTimer: (() => void) | undefined;

  /** Like a real socket, it connects only after its maker has had the chance to add listeners. */
  constructor(target: Target, accept: Accept | Promise<Accept>) {
    super();
    if (!target.path) {
      const address = addressOf(target);
      this.remoteAddress = address.slice(0, address.lastIndexOf(":"));
      this.remotePort = Number(address.slice(address.lastIndexOf(":") + 1));
    }
    void this.connect(accept);
  }

  get readable(): boolean {
    return !this.destroyed;
  }

  /** The clients write only once they are connected. */
  write(data: string | Buffer): boolean {
    if (!this.writable) return false;
    this.watchIdleness();
    this.link?.write(typeof data === "string" ? Buffer.from(data) : data);
    return true;
  }

  end(): this {
    if (this.link === undefined) return this.destroy();
    this.writable = false;
    this.link.end();
    return this;
  }

  destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.connecting = false;
    this.writable = false;
    this.destroyed = true;
    this.error = error;
    this.link?.drop();
    return this;
  }

  setTimeout(ms: number, listener?: () => void): this {
    this.idleMsMax = ms;
    if (listener !== undefined) this.once("timeout", listener);
    this.watchIdleness();
    return this;
  }

  receive(bytes: Buffer): void {
    this.watchIdleness();
    this.emit("data", bytes);
  }

  hangUp(failure: Error | undefined): void {
    if (this.isClosed) return;
    const error = this.error ?? failure;
    this.isClosed = true;
    this.connecting = false;
    this.writable = false;
    this.destroyed = true;
    this.watchIdleness();
    // ioredis announces its new state in ticks. From a microtask, the app would go on before it had heard them.
    afterTick(() => {
      if (error !== undefined) this.emit("error", error);
      this.emit("close", error !== undefined);
    });
  }

  // There is no network to tune, no flow to control, and no handle to hold.
  readonly setNoDelay = () => this;
  readonly setKeepAlive = () => this;
  readonly cork = () => {};
  readonly uncork = () => {};
  readonly resume = () => this;
  readonly ref = () => this;
  readonly unref = () => this;

  private async connect(accepting: Accept | Promise<Accept>): Promise<void> {
    try {
      const accept = await accepting;
      if (this.destroyed) return this.hangUp(undefined);
      this.link = accept(this);
    } catch (error) {
      return this.hangUp(error as Error);
    }
    this.connecting = false;
    // A client listens for one of the two, depending on whether it has asked for TLS.
    this.emit("connect");
    this.emit("secureConnect");
  }

  /** Starts the time afresh after which a silent socket emits "timeout". node-redis's `socketTimeout` needs this. */
  private watchIdleness(): void {
    this.cancelIdleTimer?.();
    this.cancelIdleTimer = undefined;
    if (this.idleMsMax === 0 || this.connecting || this.destroyed || this.listenerCount("timeout") === 0) return;
    const timer = setTimeout(() => this.emit("timeout"), this.idleMsMax);
    timer.unref?.();
    this.cancelIdleTimer = clearTimeout.bind(globalThis, timer);
  }
}
