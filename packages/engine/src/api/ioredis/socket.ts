import { EventEmitter } from "node:events";
import { afterCall, type Driver } from "../engine/driver.js";
import { type Gate, type Peer, RespConnection } from "../engine/resp-connection.js";

/**
 * A connection in the shape that ioredis expects of a socket. It is no Node stream, since those need `process.nextTick`
 * to start and to close, and a test may have faked that.
 */
export class LocalSocket extends EventEmitter implements Peer {
  readonly connection: RespConnection;
  readonly unreadBytes = () => 0;
  connecting = true;
  writable = true;
  destroyed = false;
  private error: Error | undefined;

  constructor(driver: Driver, address?: string, gate?: Gate) {
    super();
    this.connection = new RespConnection(driver, this, address, gate);
    // ioredis adds all its listeners at once. With the `tls` option it awaits "secureConnect", not "connect".
    this.once("newListener", () =>
      afterCall(() => {
        this.connecting = false;
        if (this.writable && !this.emit("connect")) this.emit("secureConnect");
      }),
    );
  }

  write(data: string | Buffer): boolean {
    if (this.writable) this.connection.write(typeof data === "string" ? Buffer.from(data) : data);
    return this.writable;
  }

  end(): this {
    this.writable = false;
    this.connection.end();
    return this;
  }

  destroy(error?: Error): this {
    this.writable = false;
    this.error ??= error;
    this.connection.drop();
    return this;
  }

  receive(bytes: Buffer): void {
    this.emit("data", bytes);
  }

  hangUp(failure: Error | undefined): void {
    const error = this.error ?? failure;
    this.writable = false;
    this.destroyed = true;
    if (error !== undefined) this.emit("error", error);
    this.emit("close", error !== undefined);
  }

  // There is no network to tune, no flow to start, and no handle to hold.
  readonly setNoDelay = () => this;
  readonly setKeepAlive = () => this;
  readonly setTimeout = () => this;
  readonly resume = () => this;
  readonly ref = () => this;
  readonly unref = () => this;
}
