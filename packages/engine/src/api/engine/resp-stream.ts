import { Duplex } from "node:stream";
import type { Link } from "../socket/local-socket.js";
import type { Driver } from "./driver.js";

/** A connection in the shape of a Node stream. Like a socket, it ends its own side once the other has ended. */
export class RespStream extends Duplex {
  readonly #connection: Link;

  constructor(driver: Driver) {
    super({ allowHalfOpen: false });
    this.#connection = driver.accept({
      unreadBytes: () => this.readableLength,
      receive: (bytes) => this.push(bytes),
      hangUp: (error) => (error === undefined ? this.push(null) : this.destroy(error)),
    });
  }

  /** Replies are pushed as they are made. `client-output-buffer-limit` bounds those that are not read. */
  override _read(): void {}

  override _write(bytes: Buffer, _encoding: string, done: () => void): void {
    this.#connection.write(bytes);
    done();
  }

  override _final(done: () => void): void {
    this.#connection.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#connection.drop();
    done(error);
  }
}
