import { scheduler } from "node:timers/promises";
import type { Connection } from "../../base/protocol/connection.js";
import { err } from "../../base/protocol/errors.js";
import { Framer, type FrameSink } from "../../base/protocol/framer.js";
import { GrowingWriter } from "../../base/protocol/growing-writer.js";
import type { Reply } from "../../base/protocol/reply.js";
import { parseRequests, type Request } from "../../base/protocol/requests.js";
import type { Client } from "../../lane/dispatch/client.js";
import { afterCall, type Driver } from "./driver.js";

/** The client's end of a connection. It is called from a microtask, and never in the middle of a command. */
export interface Peer {
  /** What it has been given, and its reader has yet to take. */
  readonly unreadBytes: number;
  receive(bytes: Buffer): void;
  /** Nothing more will come. There is an error if the engine has failed. */
  hangUp(error: Error | undefined): void;
}

/** For an owner that decides when each request runs. */
export interface Gate {
  /** If not, the request waits until `run` is called again. */
  admits(request: Request): boolean;
  /** Sees each reply and message as the engine makes it. */
  sees(reply: Reply): void;
}

/** Holds even where `client-output-buffer-limit` sets none. */
const OUTPUT_BYTES_MAX = 2 ** 30;
const FIRST_PORT = 49_152;
const PORT_COUNT = 16_384;

/**
 * Replies come in microtasks, which no fake timer holds back. But a client that polls would then keep the timer that it
 * is waiting for from ever firing. So after this many deliveries the event loop is asked for a turn, and after as many
 * again they wait for it. `scheduler.yield` is the one way to that turn which fake timers leave alone.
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
export class RespConnection implements Connection, FrameSink {
  readonly address: string;
  readonly isLocal = true;
  readonly client: Client;
  /** Input that has arrived since all that was complete had run. */
  inputBytes = 0;
  /** The first request that has yet to run. */
  next: Request | undefined;

  private last: Request | undefined;
  private readonly framer: Framer;
  private readonly output = new GrowingWriter();
  private fragments: Buffer[] = [];
  private fragmentBytes = 0;
  /** What the framer has said of the input that follows the last request. */
  private complaint: string | undefined;
  private hasInputEnded = false;
  private isDeliveryDue = false;
  private state: "open" | "closing" | "closed" = "open";
  private failure: Error | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly peer: Peer,
    readonly localAddress = "127.0.0.1:6379",
    private readonly gate?: Gate,
  ) {
    const { lane } = driver;
    this.client = lane.connect(this);
    this.address = `127.0.0.1:${FIRST_PORT + (this.client.id % PORT_COUNT)}`;
    this.framer = new Framer(this, {
      get bulkBytesMax() {
        return lane.settings.values["proto-max-bulk-len"];
      },
    });
    // The limits on a client that has not authenticated are against strangers, and this one is the program itself.
    this.framer.trust();
    driver.connections.add(this);
  }

  get outputBytes(): number {
    return this.output.size + this.peer.unreadBytes;
  }

  // What the client does.

  write(bytes: Buffer): void {
    if (this.client.isClosing) return;
    this.inputBytes += bytes.length;
    this.framer.feed(bytes);
    this.run();
    if (this.inputBytes > this.driver.lane.settings.values["client-query-buffer-limit"]) this.drop();
  }

  /** What has been written is still run and answered, unless it blocks. */
  end(): void {
    this.hasInputEnded = true;
    this.run();
  }

  /** Closes at once, and loses the replies that have not been delivered. */
  drop(): void {
    this.output.truncate(0);
    this.driver.lane.disconnect(this.client);
  }

  /** Runs all the requests that can run now. */
  run(): void {
    const { client, driver } = this;
    // Another client's command may have written here, through a command of the program's own.
    if (driver.lane.current !== undefined && driver.lane.life.state === "serving") return void this.resume();
    try {
      while (
        this.next !== undefined &&
        !client.isWaiting &&
        !client.isClosing &&
        (this.gate?.admits(this.next) ?? true)
      ) {
        const { name, args, next } = this.next;
        this.next = next;
        driver.execute(client, name, args);
      }
    } catch (error) {
      this.failure = error as Error;
      this.output.truncate(0);
      this.close();
      client.closeSoon();
    }
    const isIdle = this.next === undefined && !client.isWaiting;
    if (this.next === undefined) this.inputBytes = this.fragmentBytes;
    if (isIdle && this.complaint && !client.isClosing) client.reply(err(`Protocol error: ${this.complaint}`));
    const isBlocked = driver.lane.blocking.of(client) !== undefined;
    const isDone = isIdle ? this.hasInputEnded || this.complaint !== undefined : this.hasInputEnded && isBlocked;
    if (isDone || client.isClosing) driver.lane.disconnect(client);
    driver.renewTimer();
  }

  // What the framer finds.

  fragment(bytes: Buffer, start: number, end: number): void {
    this.fragments.push(Buffer.from(bytes.subarray(start, end)));
    this.fragmentBytes += end - start;
  }

  requests(bytes: Buffer, start: number, end: number): void {
    const whole = Buffer.concat([...this.fragments, bytes.subarray(start, end)]);
    this.fragments = [];
    this.fragmentBytes = 0;
    const first = parseRequests(whole, 0, whole.length);
    if (this.next === undefined) this.next = first;
    else (this.last as Request).next = first;
    for (let request = first; request !== undefined; request = request.next) this.last = request;
  }

  protocolError(complaint: string): void {
    this.complaint = complaint;
  }

  trustWanted(complaint: string): void {
    this.protocolError(complaint);
  }

  // What the lane does, in the middle of a command.

  send(reply: Reply): void {
    if (this.state !== "open") return;
    const { client } = this;
    const limits = client.lane.settings.values["client-output-buffer-limit"];
    this.gate?.sees(reply);
    this.output.writeReply(reply, client.protocol);
    if (this.outputBytes < (limits[client.class === "pubsub" ? "pubsub" : "normal"].hardBytes || OUTPUT_BYTES_MAX)) {
      this.scheduleDelivery();
      return;
    }
    this.output.truncate(0);
    client.closeSoon();
    this.close();
  }

  resume(): void {
    afterCall(() => this.state === "open" && this.run());
  }

  close(): void {
    if (this.state !== "open") return;
    this.state = "closing";
    this.next = this.last = undefined;
    this.driver.connections.delete(this);
    this.scheduleDelivery();
  }

  private scheduleDelivery(): void {
    if (this.isDeliveryDue) return;
    this.isDeliveryDue = true;
    deliverSoon(() => this.deliver());
  }

  private deliver(): void {
    this.isDeliveryDue = false;
    const isLast = this.state === "closing";
    if (isLast) {
      this.state = "closed";
      this.driver.lane.disconnect(this.client);
      this.driver.renewTimer();
    }
    try {
      if (this.output.size > 0) this.peer.receive(this.output.take());
    } finally {
      if (isLast) this.peer.hangUp(this.failure);
    }
  }
}
