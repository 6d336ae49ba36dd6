import net from "node:net";
import { AdaptiveWait } from "../channel/adaptive-wait.js";
import { LentDescriptors } from "../channel/descriptors.js";
import { Doorbell } from "../channel/doorbell.js";
import { type Peer, type SocketSettings, type ToEngine, ToIo } from "../channel/records.js";
import { ReplyGate } from "../channel/reply-gate.js";
import { type RecordHandler, RingReader, RingWriter } from "../channel/ring.js";
import type { CommonWiring, IoWiring } from "../channel/wiring.js";
import { Brake, ClientSocket, type SocketOwner } from "./client-socket.js";
import type { Socket } from "./direct.js";
import { keepAlive } from "./keep-alive.js";

/** The engine is woken after this many reads or bytes, and at the end of each pass of the event loop. */
const HAND_OVER_READS = 16;
const HAND_OVER_BYTES = 32 * 1024;
/** With nothing to send, the thread blocks this long for replies. Being woken in the event loop costs far more. */
const REPLY_WAIT_MS = 0.2;
/** Long enough for the engine to answer a quick command. */
const SPIN_MS = 0.02;

/** Connects one I/O thread's sockets to the engine. */
export class Switchboard implements SocketOwner, RecordHandler<ToIo> {
  readonly toEngine: RingWriter<ToEngine>;
  readonly descriptors: LentDescriptors;
  private readonly fromEngine: RingReader<ToIo>;
  private readonly doorbell: Doorbell;
  private readonly waiting: AdaptiveWait;
  private readonly gate: ReplyGate;

  private readonly sockets = new Map<number, ClientSocket>();
  /** Those with replies that have not been sent. */
  private senders: ClientSocket[] = [];
  private readonly braked = new Set<ClientSocket>();
  private lastId = 0;
  private unpublishedReads = 0;
  private exchanges = 0;
  private released = 0;
  private isExchangeDue = false;
  /** Whether replies have come since the last hand-over. None do while the engine writes them itself. */
  private hasHadReplies = false;
  private onEmpty: (() => void) | undefined;

  constructor(
    wiring: CommonWiring,
    own: IoWiring,
    private settings: SocketSettings,
  ) {
    const engineDoorbell = new Doorbell(wiring.engineDoorbell);
    this.toEngine = new RingWriter(own.toEngine, engineDoorbell);
    this.fromEngine = new RingReader(own.toIo, engineDoorbell);
    this.doorbell = new Doorbell(own.doorbell);
    this.waiting = new AdaptiveWait(this.doorbell, SPIN_MS);
    this.gate = new ReplyGate(wiring);
    this.descriptors = new LentDescriptors(own.descriptors);
  }

  get bulkBytesMax(): number {
    return this.settings.bulkBytesMax;
  }

  async run(): Promise<never> {
    for (;;) {
      this.doorbell.clear();
      this.exchange();
      await this.doorbell.wait();
    }
  }

  accept(socket: Socket, peer: Peer): void {
    if (this.onEmpty !== undefined) {
      socket.destroy();
      return;
    }
    const { keepAliveSeconds } = this.settings;
    if (keepAliveSeconds > 0 && socket instanceof net.Socket) keepAlive(socket, keepAliveSeconds);
    do this.lastId = (this.lastId + 1) & 0x3fffffff;
    while (this.sockets.has(this.lastId));
    this.sockets.set(this.lastId, new ClientSocket(this.lastId, socket, peer, this));
  }

  /** Sends the last replies and closes every connection. */
  closeAll(): Promise<void> {
    return new Promise((resolve) => {
      this.onEmpty = resolve;
      this.exchange();
      for (const socket of this.sockets.values()) socket.close();
      if (this.sockets.size === 0) resolve();
    });
  }

  /** Closes every connection at once, as the end of the process would. */
  destroyAll(): void {
    for (const socket of this.sockets.values()) socket.destroy();
  }

  /** For a thread that is about to end, which closes its sockets without a word. */
  takeDescriptorsBack(): void {
    for (const socket of this.sockets.values()) socket.takeDescriptorBack();
  }

  recorded(socket: ClientSocket): void {
    if (this.toEngine.overflowBytes > 0) {
      socket.brake(Brake.RingFull);
      this.braked.add(socket);
    }
    this.waiting.served++;
    if (++this.unpublishedReads >= HAND_OVER_READS || this.toEngine.unpublishedBytes >= HAND_OVER_BYTES) this.publish();
    if (this.isExchangeDue) return;
    this.isExchangeDue = true;
    setImmediate(this.exchangeWhenDue);
  }

  closed(socket: ClientSocket): void {
    socket.destroy();
    this.sockets.delete(socket.id);
    if (this.sockets.size === 0) this.onEmpty?.();
  }

  handleRecord(kind: ToIo, id: number, value: number, bytes: Buffer, start: number, end: number): void {
    if (kind === ToIo.Configure) {
      this.settings = JSON.parse(bytes.toString("utf8", start, end));
      return;
    }
    const socket = this.sockets.get(id);
    if (socket === undefined) return;
    if (kind === ToIo.Replies) this.send(socket, value, bytes, start, end);
    else if (kind === ToIo.Close) socket.close();
    else if (kind === ToIo.Destroy) socket.destroy();
    else if (kind === ToIo.PauseInput) socket.brake(Brake.Engine);
    else if (kind === ToIo.ResumeInput) socket.release(Brake.Engine);
    else socket.trust();
  }

  /** A socket's first replies of an exchange go straight from the ring. Any more are gathered into one further write. */
  private send(socket: ClientSocket, position: number, bytes: Buffer, start: number, end: number): void {
    this.hasHadReplies = true;
    if (position <= this.released && !socket.hasQueuedReplies && socket.lastExchange !== this.exchanges) {
      socket.lastExchange = this.exchanges;
      socket.write(bytes, start, end);
      return;
    }
    if (!socket.hasQueuedReplies) this.senders.push(socket);
    socket.queue(position, bytes, start, end);
  }

  private readonly exchangeWhenDue = () => {
    this.isExchangeDue = false;
    this.doorbell.clear();
    if (this.publish() && this.hasHadReplies && this.fromEngine.isEmpty) this.waiting.wait(REPLY_WAIT_MS);
    this.hasHadReplies = false;
    this.exchange();
  };

  private publish(): boolean {
    this.unpublishedReads = 0;
    return this.toEngine.publish();
  }

  private sendQueued(): void {
    // In this order, so that a commit that succeeds between the two reads is not taken for one that failed.
    const { abandoned, released } = this.gate;
    this.senders = this.senders.filter((socket) => socket.flush(released, abandoned));
  }

  private exchange(): void {
    this.exchanges++;
    this.released = this.gate.released;
    this.fromEngine.drain(this);
    if (this.senders.length > 0) this.sendQueued();
    if (this.senders.length > 0) {
      this.gate.wakeOnChange();
      this.sendQueued();
    }
    this.publish();
    if (this.braked.size > 0 && this.toEngine.overflowBytes === 0) {
      for (const socket of this.braked) socket.release(Brake.RingFull);
      this.braked.clear();
    }
  }
}
