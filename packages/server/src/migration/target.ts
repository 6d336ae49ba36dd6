import type { SecureContextOptions } from "node:tls";
import { type Address, ReplyError } from "@onelane/engine/border";
import { err } from "@onelane/engine/kit";
import type { MigrationLink } from "./migration-link.js";
import type { Step } from "./protocol.js";

// These are Redis's words, odd as they are.
export const CANNOT_CONNECT = new ReplyError("IOERR error or timeout connecting to the client");
const CANNOT_WRITE = new ReplyError("IOERR error or timeout writing to target instance");
const CANNOT_READ = new ReplyError("IOERR error or timeout reading to target instance");

/** The time-out applies to each piece of this size, so a large value needs no longer one than a small value. */
const PIECE_BYTES = 64 * 1024;
const LINE_BYTES_MAX = 4096;

/** A blocking connection to a server that keys are sent to. A step that fails closes it, and throws IOERR. */
export class Target {
  /** "timed-out" and "broken" say why it was closed. */
  state: "open" | "closed" | "timed-out" | "broken" = "open";
  private unread = "";

  constructor(
    private readonly thread: MigrationLink,
    private readonly socketId: number,
    /** For each step. */
    public timeoutMs: number,
  ) {}

  get isOpen(): boolean {
    return this.state === "open" && !this.thread.hasEnded;
  }

  connect(address: Address, tls: SecureContextOptions | undefined): void {
    const outcome = this.thread.take({ type: "open", socketId: this.socketId, address, tls }, this.timeoutMs);
    if (outcome?.type === "done") return;
    this.close();
    // Redis 8.8 notices that a connection was refused only when it writes.
    throw outcome?.code === "ECONNREFUSED" ? CANNOT_WRITE : CANNOT_CONNECT;
  }

  write(requests: Buffer): void {
    for (let at = 0; at < requests.length; at += PIECE_BYTES) {
      const bytes = requests.toString("latin1", at, at + PIECE_BYTES);
      this.take({ type: "write", socketId: this.socketId, bytes }, CANNOT_WRITE);
    }
  }

  /** Reads one reply, and gives the error that it was, if any. */
  readRefusal(): ReplyError | undefined {
    const line = this.readLine();
    if (line.startsWith("-")) return err(`Target instance replied with error: ${line.slice(1)}`);
    if (line === "+OK") return undefined;
    // Whatever answers otherwise is no Redis server, and must not be taken to have stored a key.
    this.close("broken");
    throw CANNOT_READ;
  }

  close(state: Exclude<Target["state"], "open"> = "closed"): void {
    if (this.state !== "open") return;
    this.state = state;
    this.thread.order({ type: "close", socketId: this.socketId });
  }

  private readLine(): string {
    // A reply has one time-out, however many pieces it comes in.
    const deadlineMs = performance.now() + this.timeoutMs;
    while (!this.unread.includes("\r\n") && this.unread.length <= LINE_BYTES_MAX) {
      this.unread += this.take({ type: "read", socketId: this.socketId }, CANNOT_READ, deadlineMs - performance.now());
    }
    const [line] = this.unread.split("\r\n", 1);
    if (line.length > LINE_BYTES_MAX) {
      this.close("broken");
      throw CANNOT_READ;
    }
    this.unread = this.unread.slice(line.length + 2);
    return line;
  }

  private take(step: Step, failure: ReplyError, timeoutMs = this.timeoutMs): string {
    const outcome = this.thread.take(step, timeoutMs);
    if (outcome?.type === "done") return outcome.bytes;
    this.close(outcome === undefined ? "timed-out" : "broken");
    throw failure;
  }
}
