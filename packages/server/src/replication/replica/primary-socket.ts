import type { Socket } from "node:net";
import type { SecureContextOptions } from "node:tls";
import type { Address, Settings } from "@onelane/engine/border";
import { connectToPeer } from "../../io/peers.js";
import { encodeCommand, TIMER_MS_MAX } from "../wire.js";

const LINE_BYTES_MAX = 4096;
const UNSENT_BYTES_MAX = 64 * 1024;
const LF = 10;

/** A socket to the primary. It is read only on demand, so input does not pile up in a replica that is slow. */
export class PrimarySocket {
  heardAtMs = performance.now();
  readonly socket: Socket;
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Buffer | undefined;
  private closeReason: Error | undefined;

  constructor(
    address: Address,
    tls: SecureContextOptions | undefined,
    private readonly settings: Settings,
  ) {
    this.socket = connectToPeer(address, tls);
    this.chunks = this.socket[Symbol.asyncIterator]();
  }

  send(name: string, ...args: (string | number)[]): void {
    this.write(encodeCommand(name, args));
  }

  write(bytes: Buffer): void {
    if (this.socket.writableLength > UNSENT_BYTES_MAX) this.close("the primary does not read");
    else this.socket.write(bytes);
  }

  /** Reads up to `bytesMax` bytes. Throws once the socket is closed or has been silent for too long. */
  async read(bytesMax = Infinity): Promise<Buffer> {
    const chunk = this.unread ?? (await this.receive());
    this.unread = undefined;
    this.checkOpen();
    this.putBack(chunk.subarray(bytesMax));
    return chunk.subarray(0, bytesMax);
  }

  /** Puts the unused end of the last read back, so that the next read gets it. */
  putBack(bytes: Buffer): void {
    if (bytes.length > 0) this.unread = this.unread === undefined ? bytes : Buffer.concat([bytes, this.unread]);
  }

  async readExactly(byteCount: number): Promise<string> {
    let text = "";
    while (text.length < byteCount) text += (await this.read(byteCount - text.length)).toString("latin1");
    return text;
  }

  /** Skips the empty lines with which a primary shows that it is alive. */
  async readLine(): Promise<string> {
    for (let text = ""; text.length <= LINE_BYTES_MAX; ) {
      const chunk = await this.read(LINE_BYTES_MAX);
      const end = chunk.indexOf(LF) + 1 || chunk.length;
      this.putBack(chunk.subarray(end));
      text = (text + chunk.toString("latin1", 0, end)).trimStart();
      if (text.endsWith("\n")) return text.trimEnd();
    }
    throw new Error("it does not answer as a Redis server does");
  }

  /** Throws if we have closed the socket. If the primary has closed it, what it sent before can still be read. */
  checkOpen(): void {
    if (this.closeReason !== undefined) throw this.closeReason;
  }

  close(reason: string): void {
    this.closeReason ??= new Error(reason);
    this.socket.destroy(this.closeReason);
  }

  private async receive(): Promise<Buffer> {
    const timeoutMs = Math.min(1000 * this.settings.values["repl-timeout"], TIMER_MS_MAX);
    const timer = setTimeout(() => this.close("it was silent for longer than repl-timeout"), timeoutMs);
    const { done, value } = await this.chunks.next().finally(() => clearTimeout(timer));
    if (done) throw new Error("it closed the connection");
    this.heardAtMs = performance.now();
    return value;
  }
}
