import {
  type Connection,
  type EngineCore,
  type HostClient,
  Inbox,
  isPush,
  OutputLimit,
  type Reply,
  type Request,
} from "@onelane/engine/border";
import type { LentDescriptors } from "../channel/descriptors.js";
import { FLUSH_REPORT_BYTES, NONE, type Peer, ToEngine, ToIo } from "../channel/records.js";
import { PAYLOAD_BYTES_MAX, type RingWriter } from "../channel/ring.js";
import type { ClientMemory, MemoryHolder } from "./client-memory.js";
import { Mailbox, type MessageBoard } from "./message-board.js";
import type { Recipient, ReplyEncoder } from "./reply-encoder.js";

const MIB = 2 ** 20;
/** With this much input queued, a socket is not read until the queue is worked off. */
const INPUT_PAUSE_BYTES = MIB;
/** With this much output unread, a client's further requests wait, unless a hard limit is set to disconnect it. */
const OUTPUT_STALL_BYTES = 64 * MIB;
/** The same for a client that has not authenticated. */
const UNTRUSTED_STALL_BYTES = MIB;
/** The hard limit on unread output where `client-output-buffer-limit` sets none. */
const OUTPUT_BYTES_MAX = 2048 * MIB;
/** The engine waits for an I/O thread that is this far behind, since later replies would be delayed anyway. */
const OVERFLOW_BYTES_MAX = 2 * MIB;
/** How long one client's pipeline runs before the others get their turn. */
const TURN_MS = 1;
const ROOM_RETRY_MS = 10;
/** After a longer reply the clock is read again, so that encoding does not count towards the next command. */
const QUICK_REPLY_BYTES_MAX = 256;

export interface ConnectionOwner {
  readonly engine: EngineCore;
  /** Gathers all that goes to the client whose requests are running, be it a reply or a push. */
  readonly requesterEncoder: ReplyEncoder;
  /** For what goes to any other client and does not suit `messages`, such as a line of MONITOR. */
  readonly bystanderEncoder: ReplyEncoder;
  readonly messages: MessageBoard;
  readonly memory: ClientMemory;
  readonly traffic: { inputBytes: number; outputBytes: number; inputLimitHits: number; outputLimitHits: number };
  /** Queues the connection for a turn. */
  schedule(connection: RemoteConnection): void;
  /** Whether the engine should write a reply that depends on this journal position to its socket itself. */
  writesDirectly(length: number, position: number): boolean;
}

/** How the engine reaches the sockets of one I/O thread. */
export interface SocketLink {
  readonly toIo: RingWriter<ToIo>;
  readonly descriptors: LentDescriptors;
}

/** The engine's side of a socket that an I/O thread owns. It keeps what one client can pile up within bounds. */
export class RemoteConnection implements Connection, Recipient, MemoryHolder {
  readonly address: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  readonly encodesAtOnce = true;
  readonly client: HostClient;
  readonly inbox: Inbox;
  /** Whether it is in the owner's queue, or having its turn. */
  isScheduled = false;
  /** Output that replication is keeping for this client. It counts towards the output limit. */
  withheldBytes = 0;

  private readonly outputLimit: OutputLimit;
  private readonly mailbox = new Mailbox(this);
  private readonly toIo: RingWriter<ToIo>;
  /** These two counters leave out what the engine has written to the socket itself. */
  private sentBytes = 0;
  private flushedBytes = 0;
  private isInputPaused = false;
  private isWritable = true;
  /** While replies are held back, this lists the writes to do when they are released. */
  private held: (() => void)[] | undefined;
  private holds = 0;
  private retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly owner: ConnectionOwner,
    private readonly link: SocketLink,
    private readonly id: number,
    private readonly fd: number,
    peer: Peer,
  ) {
    this.toIo = link.toIo;
    this.address = peer.address;
    this.localAddress = peer.localAddress;
    this.isLocal = peer.isLocal;
    this.client = owner.engine.connect(this);
    this.inbox = new Inbox(owner.engine, this.client);
    this.outputLimit = new OutputLimit(owner.engine, this.client, OUTPUT_BYTES_MAX);
  }

  get inputBytes(): number {
    return this.inbox.bytes;
  }

  get outputBytes(): number {
    return this.isWritable ? this.sentBytes - this.flushedBytes + this.withheldBytes : 0;
  }

  /** A closed connection counts until its socket has taken the last replies. Replication has limits of its own. */
  get heldBytes(): number {
    const { client } = this;
    if (client.link !== undefined) return 0;
    const unreadBytes = Math.max(this.sentBytes - this.flushedBytes - FLUSH_REPORT_BYTES, 0);
    return unreadBytes + (client.isClosing ? 0 : this.inputBytes + client.stateBytes);
  }

  get isEvictable(): boolean {
    return this.client.isEvictable;
  }

  send(reply: Reply): void {
    if (!this.isWritable) return;
    const { engine, messages } = this.owner;
    let encoder = this.owner.requesterEncoder;
    if (!encoder.isFor(this)) {
      if (engine.current === this.client) {
        this.beginRequest();
      } else {
        if (isPush(reply) && messages.post(this.mailbox, reply, this.client.protocol)) return;
        messages.empty(this.mailbox);
        encoder = this.owner.bystanderEncoder;
      }
    }
    const bytes = encoder.encode(this, reply, this.client.protocol, engine.journal.positionForReply);
    if (bytes > QUICK_REPLY_BYTES_MAX) engine.lap();
  }

  /** Sends bytes as they are, once the `ReplyGate` has reached the position. */
  sendBytes(bytes: Uint8Array, position: number): void {
    this.flush();
    for (let at = 0; at < bytes.length; at += PAYLOAD_BYTES_MAX) {
      const length = Math.min(bytes.length - at, PAYLOAD_BYTES_MAX);
      this.deliver(Buffer.from(bytes.buffer, bytes.byteOffset + at, length), length, position);
    }
  }

  resume(): void {
    this.owner.schedule(this);
  }

  close(): void {
    this.flush();
    this.inbox.clear();
    const close = () => this.toIo.write(ToIo.Close, this.id);
    if (this.isWritable && this.held !== undefined) this.held.push(close);
    else if (this.isWritable) close();
    this.isWritable = false;
  }

  /** Holds back the running request's reply, and all later ones, until the work has succeeded or failed. */
  async holdRepliesFor(work: Promise<unknown>): Promise<void> {
    this.held ??= [];
    this.holds++;
    await Promise.allSettled([work]);
    if (--this.holds > 0) return;
    for (const release of this.held) release();
    this.held = undefined;
    this.owner.engine.wake();
  }

  /** Sends a last error and drops the client. */
  dismiss(error: Reply): void {
    this.send(error);
    this.owner.engine.disconnect(this.client);
  }

  deliver(bytes: Buffer, length: number, position: number): boolean {
    if (!this.isWritable) return false;
    this.owner.traffic.outputBytes += length;
    this.client.traffic.outputBytes += length;
    // A direct write must wait until the socket has taken all that went through the ring, or it would overtake.
    const isDirect = this.fd !== NONE && this.sentBytes === this.flushedBytes && this.held === undefined;
    const written =
      isDirect && this.owner.writesDirectly(length, position)
        ? this.link.descriptors.write(this.fd, this.id, bytes, length)
        : 0;
    if (written === length) return true;
    if (this.held === undefined) this.pass(bytes, written, length, position);
    else this.held.push(this.pass.bind(this, Buffer.from(bytes.subarray(0, length)), 0, length, position));
    this.sentBytes += length - written;
    this.enforceOutputLimit();
    this.owner.memory.count(length);
    return this.isWritable;
  }

  receive(kind: ToEngine, value: number, bytes: Buffer, start: number, end: number): void {
    if (kind === ToEngine.Requests || kind === ToEngine.Flushed) this.flushedBytes = Math.max(this.flushedBytes, value);
    if (this.client.isClosing) return;
    if (kind === ToEngine.Requests || kind === ToEngine.Fragment) {
      if (kind === ToEngine.Requests) this.inbox.addRequests(bytes, start, end);
      else this.inbox.addFragment(bytes, start, end, value);
      this.owner.traffic.inputBytes += end - start;
      this.client.traffic.inputBytes += end - start;
      this.client.traffic.reads++;
      if (this.inputBytes > 0) this.enforceInputLimit();
      this.owner.memory.count(end - start);
    } else if (kind === ToEngine.ProtocolError) {
      const complaint = bytes.toString("utf8", start, end);
      this.inbox.addAction(() => this.inbox.complain(complaint));
    } else if (kind === ToEngine.TrustWanted) {
      this.considerTrust(bytes.toString("utf8", start, end));
    } else if (kind !== ToEngine.Flushed) {
      this.inbox.hasEnded = true;
      this.isWritable &&= kind !== ToEngine.Closed;
      this.dropIfFinished();
    }
    this.owner.schedule(this);
  }

  /** Runs requests for a short while. True if more could run at once. */
  takeTurn(): boolean {
    const { client, inbox } = this;
    const { engine } = this.owner;
    const first = this.canRun ? inbox.take() : undefined;
    if (first !== undefined) {
      const untilMs = engine.lap() + TURN_MS;
      client.traffic.turns++;
      client.traffic.requests++;
      this.beginRequest();
      engine.execute(client, first.name, first.args);
      while (inbox.ready !== undefined && this.canRun && engine.lapMs < untilMs) {
        const { name, args } = inbox.take() as Request;
        client.traffic.requests++;
        this.beginRequest();
        engine.execute(client, name, args);
      }
    }
    inbox.shelve();
    this.dropIfFinished();
    if (this.isInputPaused) this.regulateInput();
    if (inbox.lacksRoom) this.retry ??= setTimeout(() => this.tryAgain(), ROOM_RETRY_MS);
    return this.canRun && !inbox.isEmpty && !inbox.lacksRoom;
  }

  enforceOutputLimit(): void {
    if (!this.outputLimit.isPassedBy(this.outputBytes)) return;
    this.owner.traffic.outputLimitHits++;
    this.cut("its unread output passed client-output-buffer-limit");
  }

  private tryAgain(): void {
    this.retry = undefined;
    if (this.client.isClosing) return;
    this.owner.schedule(this);
    this.owner.engine.wake();
  }

  /**
   * Makes a request's reply and its pushes to this client leave in one write, whatever it sends to others in between.
   * A caching client that got the reply to its SET alone would read its old value until the invalidation came.
   * At least half the encoder is left free, so only a request that sends more than that can be split.
   */
  private beginRequest(): void {
    const encoder = this.owner.requesterEncoder;
    if (encoder.isFor(this) && !encoder.isHalfFull) return;
    this.flush();
    encoder.begin(this);
  }

  /** Passes on what has been gathered for this client. */
  private flush(): void {
    const { requesterEncoder, bystanderEncoder, messages } = this.owner;
    if (requesterEncoder.isFor(this)) requesterEncoder.flush();
    if (bystanderEncoder.isFor(this)) bystanderEncoder.flush();
    messages.empty(this.mailbox);
  }

  private pass(bytes: Buffer, start: number, end: number, position: number): void {
    this.toIo.write(ToIo.Replies, this.id, position, bytes, start, end);
    if (this.toIo.overflowBytes > OVERFLOW_BYTES_MAX) this.toIo.waitForRoom();
  }

  private get isStalled(): boolean {
    const { outputBytes } = this;
    if (outputBytes <= UNTRUSTED_STALL_BYTES) return false;
    return this.client.needsAuth || (outputBytes > OUTPUT_STALL_BYTES && this.outputLimit.setting.hardBytes === 0);
  }

  /** A client's script that a pause held runs outside its turn, and must not start that client's next request. */
  private get canRun(): boolean {
    const { client } = this;
    return !client.isWaiting && !client.isClosing && this.owner.engine.current !== client && !this.isStalled;
  }

  private dropIfFinished(): void {
    const { engine } = this.owner;
    if (this.inbox.isFinished && engine.current !== this.client) engine.disconnect(this.client);
  }

  private enforceInputLimit(): void {
    if (!this.inbox.isOverLimit) return void this.regulateInput();
    this.owner.traffic.inputLimitHits++;
    this.cut("its waiting input passed client-query-buffer-limit");
  }

  /**
   * Pauses or resumes reading. Two kinds of authenticated client are read up to their limit: a stalled one, which may
   * not read its replies until it has sent its whole pipeline, and a blocked one, whose hang-up we must see.
   */
  private regulateInput(): void {
    const pauseBytes = Math.min(INPUT_PAUSE_BYTES, this.owner.engine.settings.values["client-query-buffer-limit"] / 8);
    const isFull = this.inbox.queuedBytes > (this.isInputPaused ? pauseBytes / 2 : pauseBytes);
    const shouldPause =
      isFull && (this.client.needsAuth || !(this.isStalled || this.owner.engine.isBlocked(this.client)));
    if (shouldPause !== this.isInputPaused) this.toIo.write(shouldPause ? ToIo.PauseInput : ToIo.ResumeInput, this.id);
    this.isInputPaused = shouldPause;
  }

  /** Lifts the framer's limits if the client has logged in. An AUTH that is still in the inbox runs first. */
  private considerTrust(complaint: string): void {
    const answer = () =>
      this.client.needsAuth ? this.inbox.complain(complaint) : this.toIo.write(ToIo.Trust, this.id);
    if (this.client.needsAuth) this.inbox.addAction(answer);
    else answer();
  }

  /** Drops the client. This can happen in the middle of a command, so the lane is told in the client's next turn. */
  cut(reason: string): void {
    this.owner.engine.log("warning", `Closing client ${this.client.id} at ${this.address}: ${reason}`);
    this.toIo.write(ToIo.Destroy, this.id);
    this.flushedBytes = this.sentBytes;
    this.isWritable = false;
    this.client.closeSoon();
    this.inbox.clear();
    this.owner.schedule(this);
  }
}
