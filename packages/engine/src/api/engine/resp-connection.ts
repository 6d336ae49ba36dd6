import { scheduler } from "node:timers/promises";
import { afterCall } from "../../base/after-call.js";
import type { Connection } from "../../base/protocol/connection.js";
import { Framer, type FrameSink, INPUT_PIECE_BYTES } from "../../base/protocol/framer.js";
import { GrowingWriter } from "../../base/protocol/growing-writer.js";
import type { Reply } from "../../base/protocol/reply.js";
import { type HostClient, Inbox, OutputLimit } from "../../border/index.js";
import type { Link, Peer } from "../socket/local-socket.js";
import { raceHook } from "../socket/race-hook.js";
import type { Driver } from "./driver.js";

/** The hard limit on unread output where `client-output-buffer-limit` sets none. */
const OUTPUT_BYTES_MAX = 2 ** 30;
const FIRST_PORT = 49_152;
const PORT_COUNT = 16_384;

/**
 * Replies are delivered in microtasks, which fake timers cannot hold back. But a client that polls in a loop would then
 * starve the timer that it is waiting for. So after this many deliveries we ask the event loop for a turn, and after
 * twice as many, deliveries wait for that turn. We ask with `scheduler.yield`, which fake timers leave alone.
 */
const DELIVERIES_BEFORE_YIELD = 500;
const burst = { deliveries: 0, turn: Promise.resolve() };

function deliverSoon(deliver: () => void): void {
  if (++burst.deliveries === DELIVERIES_BEFORE_YIELD) {
    burst.turn = scheduler.yield().then(() => {
      burst.deliveries = 0;
    });
  }
  if (burst.deliveries > 2 * DELIVERIES_BEFORE_YIELD) void burst.turn.then(deliver);
  else afterCall(deliver);
}

/** A client in this thread that speaks RESP. A request runs as soon as its last byte is written. */
export class RespConnection implements Connection, FrameSink, Link {
  readonly address: string;
  readonly isLocal = true;
  readonly client: HostClient;
  readonly inbox: Inbox;
  /** Sees each reply and message as the engine makes it. */
  onReply: ((reply: Reply) => void) | undefined;

  private readonly framer: Framer;
  private readonly output = new GrowingWriter();
  private readonly outputLimit: OutputLimit;
  private isDeliveryDue = false;
  private state: "open" | "closing" | "closed" = "open";
  private failure: Error | undefined;

  constructor(
    private readonly driver: Driver,
    readonly peer: Peer,
    readonly localAddress: string,
  ) {
    const { core } = driver;
    this.client = core.connect(this);
    this.inbox = new Inbox(core, this.client);
    this.outputLimit = new OutputLimit(core, this.client, OUTPUT_BYTES_MAX);
    this.address = `127.0.0.1:${FIRST_PORT + (this.client.id % PORT_COUNT)}`;
    this.framer = new Framer(this, {
      get bulkBytesMax() {
        return core.settings.values["proto-max-bulk-len"];
      },
    });
    // The limits on a client that has not authenticated are against strangers, and this one is the program itself.
    this.framer.trust();
    driver.connections.add(this);
  }

  get inputBytes(): number {
    return this.inbox.bytes;
  }

  get outputBytes(): number {
    return this.output.size + this.peer.unreadBytes();
  }

  // What the client does.

  write(bytes: Buffer): void {
    raceHook.get("current")?.claim(this);
    for (let at = 0; at < bytes.length && !this.client.isClosing; at += INPUT_PIECE_BYTES) {
      this.framer.feed(bytes.length > INPUT_PIECE_BYTES ? bytes.subarray(at, at + INPUT_PIECE_BYTES) : bytes);
      this.run();
      if (this.inbox.isOverLimit) this.drop();
    }
  }

  /** Ends the client's input. Requests that were already written are still run and answered, unless one blocks. */
  end(): void {
    this.inbox.hasEnded = true;
    this.run();
  }

  drop(): void {
    this.output.truncate(0);
    this.driver.core.disconnect(this.client);
  }

  /** Runs all the requests that can run now. */
  run(): void {
    const { client, driver, inbox } = this;
    // A custom command can write to this connection while it runs for another client. Such requests must wait.
    if (driver.core.current !== undefined && driver.core.life.state === "serving") return void this.resume();
    try {
      while (!client.isWaiting && !client.isClosing) {
        const request = inbox.take();
        if (request === undefined) break;
        driver.execute(client, request.name, request.args);
      }
    } catch (error) {
      this.failure = error as Error;
      this.abort();
    }
    if (client.isWaiting) inbox.shelve();
    if (inbox.isFinished) driver.core.disconnect(client);
    driver.renewTimer();
  }

  // What the framer finds.

  fragment(bytes: Buffer, start: number, end: number): void {
    this.inbox.addFragment(bytes, start, end, this.framer.awaitedBytes);
  }

  requests(bytes: Buffer, start: number, end: number): void {
    this.inbox.addRequests(bytes, start, end);
  }

  protocolError(complaint: string): void {
    this.inbox.addAction(() => this.inbox.complain(complaint));
  }

  /** The framer never calls this, since it trusts this client from the start. */
  trustWanted(): void {}

  // What the lane does, in the middle of a command.

  send(reply: Reply): void {
    if (this.state !== "open") return;
    this.onReply?.(reply);
    // The peer may have caught up since the last delivery, and then the soft limit's time starts afresh.
    if (this.output.size === 0) this.outputLimit.isPassedBy(this.outputBytes);
    this.output.writeReply(reply, this.client.protocol);
    if (this.outputLimit.isPassedBy(this.outputBytes)) this.abort();
    else this.scheduleDelivery();
  }

  resume(): void {
    afterCall(() => this.state === "open" && this.run());
  }

  close(): void {
    if (this.state !== "open") return;
    this.state = "closing";
    this.inbox.clear();
    this.driver.connections.delete(this);
    this.scheduleDelivery();
  }

  /** Like `drop`, but safe to call in the middle of a command. */
  private abort(): void {
    this.output.truncate(0);
    this.client.closeSoon();
    this.close();
  }

  private scheduleDelivery(): void {
    if (this.isDeliveryDue) return;
    this.isDeliveryDue = true;
    deliverSoon(() => this.deliver());
  }

  /** Passes on what is waiting for the client. This happens by itself, so call it only to have it happen sooner. */
  deliver(): void {
    this.isDeliveryDue = false;
    const isLast = this.state === "closing";
    if (isLast) {
      this.state = "closed";
      this.driver.core.disconnect(this.client);
      this.driver.renewTimer();
    }
    try {
      if (this.output.size > 0) this.peer.receive(this.output.take());
    } finally {
      if (isLast) this.peer.hangUp(this.failure);
    }
  }
}
