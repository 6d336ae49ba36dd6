import { Duplex } from "node:stream";

/** Input arrives in chunks as from a real socket, so that the engine can pause a long pipeline. */
const CHUNK_BYTES = 64 * 1024;

/**
 * The server's end of a connection whose client is on the same thread. What is written to it counts as unread
 * until the client has asked for more, so the limits on clients' output hold.
 */
export class MemorySocket extends Duplex {
  private written: Buffer | undefined;
  private confirmWrite: (() => void) | undefined;
  private wake = () => {};

  /** The client calls this to send input. */
  send(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) this.push(bytes.subarray(at, at + CHUNK_BYTES));
  }

  /** The client calls this for the next output. It rejects once the connection is closed. */
  async receive(): Promise<Buffer> {
    if (this.written === undefined) {
      const { confirmWrite } = this;
      this.confirmWrite = undefined;
      confirmWrite?.();
    }
    if (this.written === undefined && !this.destroyed) await new Promise<void>((resolve) => (this.wake = resolve));
    const { written } = this;
    if (written === undefined) throw new Error("The connection is closed");
    this.written = undefined;
    return written;
  }

  /** Closes after the pending writes, like the method of `net.Socket`. */
  destroySoon(): void {
    this.end(() => this.destroy());
  }

  override _read(): void {}

  override _write(bytes: Buffer, _encoding: string, confirm: () => void): void {
    this.written = bytes;
    this.confirmWrite = confirm;
    this.wake();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.wake();
    done(error);
  }
}
