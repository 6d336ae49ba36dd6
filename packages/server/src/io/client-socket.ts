import net from "node:net";
import { Framer, type FrameSink } from "@onelane/engine/border";
import { type LentDescriptors, writeAtOnce } from "../channel/descriptors.js";
import { FLUSH_REPORT_BYTES, NONE, type Peer, ToEngine } from "../channel/records.js";
import { PAYLOAD_BYTES_MAX, type RingWriter } from "../channel/ring.js";
import { CLOSING, descriptorOf, type Socket, startReading } from "./direct.js";

/** How long a closing connection may go without taking any of its last replies. */
const LINGER_MS = 30_000;

/** Why a socket is not being read. */
export enum Brake {
  Engine = 1,
  RingFull = 2,
  Untrusted = 4,
}

export interface SocketOwner {
  readonly toEngine: RingWriter<ToEngine>;
  readonly descriptors: LentDescriptors;
  readonly bulkBytesMax: number;
  /** Something has been written to `toEngine`. */
  recorded(socket: ClientSocket): void;
  closed(socket: ClientSocket): void;
}

interface Outgoing {
  readonly position: number;
  readonly bytes: Buffer;
}

function copyOf(bytes: Buffer, start: number, end: number): Buffer {
  const copy = Buffer.allocUnsafe(end - start);
  bytes.copy(copy, 0, start, end);
  return copy;
}

/** One client's socket: requests go to the engine, and replies wait here until they may be sent. */
export class ClientSocket implements FrameSink {
  /** The switchboard's last exchange in which it wrote to this socket. */
  lastExchange = 0;

  private readonly socket: Socket;
  /** It may be written while the socket is open and has no write pending. */
  private readonly fd: number | undefined;
  private readonly lentFd: number = NONE;
  private readonly framer: Framer;
  private outgoing: Outgoing[] = [];
  private brakes = 0;
  private hasInputEnded = false;
  private isClosing = false;
  private writtenBytes = 0;
  private reportedBytes = 0;

  constructor(
    readonly id: number,
    accepted: Socket,
    peer: Peer,
    private readonly owner: SocketOwner,
  ) {
    this.framer = new Framer(this, owner);
    const socket = startReading(accepted, (bytes, length) => {
      this.framer.feed(bytes, length);
      owner.recorded(this);
    });
    this.socket = socket;
    this.fd = descriptorOf(socket);
    if (this.fd !== undefined && owner.descriptors.lend(this.fd, id)) this.lentFd = this.fd;
    socket.on(CLOSING, () => this.takeDescriptorBack());
    socket.on("drain", () => this.reportFlushed());
    socket.on("end", () => this.endInput());
    socket.on("error", () => socket.destroy());
    socket.on("close", () => {
      this.record(ToEngine.Closed);
      owner.closed(this);
    });
    this.record(ToEngine.Opened, this.lentFd, JSON.stringify(peer));
  }

  requests(bytes: Buffer, start: number, end: number): void {
    const last = Math.max(start, end - PAYLOAD_BYTES_MAX);
    this.fragment(bytes, start, last);
    this.owner.toEngine.writePatiently(ToEngine.Requests, this.id, this.flushedBytes, bytes, last, end);
  }

  fragment(bytes: Buffer, start: number, end: number): void {
    for (let at = start; at < end; at += PAYLOAD_BYTES_MAX) {
      this.owner.toEngine.writePatiently(
        ToEngine.Fragment,
        this.id,
        this.framer.awaitedBytes,
        bytes,
        at,
        Math.min(at + PAYLOAD_BYTES_MAX, end),
      );
    }
  }

  protocolError(complaint: string): void {
    this.record(ToEngine.ProtocolError, 0, complaint);
  }

  trustWanted(complaint: string): void {
    this.brake(Brake.Untrusted);
    this.record(ToEngine.TrustWanted, 0, complaint);
  }

  trust(): void {
    this.framer.trust();
    this.release(Brake.Untrusted);
    if (this.hasInputEnded) this.endInput();
  }

  brake(cause: Brake): void {
    if (this.brakes === 0) this.socket.pause();
    this.brakes |= cause;
  }

  release(cause: Brake): void {
    this.brakes &= ~cause;
    if (this.brakes === 0) this.socket.resume();
  }

  get hasQueuedReplies(): boolean {
    return this.outgoing.length > 0;
  }

  /** Sends bytes that need not wait, and keeps no reference to them. */
  write(bytes: Buffer, start: number, end: number): void {
    const { socket, fd } = this;
    const isFree = fd !== undefined && socket.writable && socket.writableLength === 0;
    const rest = isFree ? start + writeAtOnce(fd, bytes, start, end) : start;
    if (rest < end) socket.write(copyOf(bytes, rest, end));
    this.writtenBytes += end - start;
    this.reportFlushed();
  }

  queue(position: number, bytes: Buffer, start: number, end: number): void {
    this.outgoing.push({ position, bytes: copyOf(bytes, start, end) });
  }

  /** Sends the queued replies that the gate lets through, in one write. True if some must still wait. */
  flush(released: number, abandoned: number): boolean {
    const { outgoing } = this;
    let count = 0;
    while (count < outgoing.length && outgoing[count].position <= released) count++;
    if (count > 0) {
      const bytes =
        count === 1 ? outgoing[0].bytes : Buffer.concat(outgoing.slice(0, count).map((reply) => reply.bytes));
      this.outgoing = outgoing.slice(count);
      this.write(bytes, 0, bytes.length);
    }
    if (count < outgoing.length && outgoing[count].position <= abandoned) {
      this.outgoing = [];
      this.isClosing = true;
    }
    if (this.isClosing) this.close();
    return this.outgoing.length > 0;
  }

  /** Closes once the replies have gone. */
  close(): void {
    this.isClosing = true;
    if (this.outgoing.length > 0) return;
    if (this.socket instanceof net.Socket) this.socket.setTimeout(LINGER_MS, () => this.destroy());
    this.socket.destroySoon();
  }

  destroy(): void {
    this.outgoing = [];
    this.socket.destroy();
  }

  takeDescriptorBack(): void {
    if (this.lentFd !== NONE) this.owner.descriptors.takeBack(this.lentFd, this.id);
  }

  private get flushedBytes(): number {
    return this.writtenBytes - this.socket.writableLength;
  }

  private endInput(): void {
    this.hasInputEnded = true;
    // Until it is trusted, the framer still holds requests that came before the end.
    if ((this.brakes & Brake.Untrusted) === 0) this.record(ToEngine.InputEnded);
  }

  private reportFlushed(): void {
    const { flushedBytes } = this;
    if (flushedBytes - this.reportedBytes < FLUSH_REPORT_BYTES) return;
    this.reportedBytes = flushedBytes;
    this.record(ToEngine.Flushed, flushedBytes);
  }

  private record(kind: ToEngine, value = 0, text = ""): void {
    this.owner.toEngine.write(kind, this.id, value, Buffer.from(text));
    this.owner.recorded(this);
  }
}
