import type { RedisOptions } from "ioredis";
import { Aggregate, isPush, type Reply } from "../../base/protocol/reply.js";
import type { Request } from "../../base/protocol/requests.js";
import { FLAG, setsUpConnection } from "../../border/index.js";
import type { Driver } from "../engine/driver.js";
import type { Gate, RespConnection } from "../engine/resp-connection.js";
import { LocalConnector } from "../ioredis/connector.js";
import type { Accept } from "../socket/local-socket.js";
import type { Line } from "./transcript.js";

/** Connects one ioredis client to the engine, across reconnections. Its requests run only in `step`. */
export class Wire extends LocalConnector implements Gate {
  private connection: RespConnection | undefined;
  /** The transcript's line for the request that has yet to be answered. */
  private awaited: Line | undefined;
  private isStepping = false;
  private reply: "kept" | "to-be-lost" | "lost" = "kept";
  /** How often the client has sent each request since the data last changed. */
  private readonly repeats = new Map<string, number>();
  private repeatsAtChange = 0;
  /** A request that was sent before the previous one had run. It cannot be a retry, so it is not polling. */
  private pipelined: Request | undefined;

  constructor(
    options: RedisOptions,
    readonly driver: Driver,
    /** The name in a token: "1", or "1b" for the second connection of the first client. */
    readonly name: string,
    private readonly transcript: Line[],
  ) {
    super(options);
  }

  /** The request that a step would run. */
  get pending(): Request | undefined {
    const connection = this.connection;
    return connection?.client.isWaiting ? undefined : connection?.inbox.ready;
  }

  get awaitsRedis(): boolean {
    const client = this.connection?.client;
    return client !== undefined && (client.isWaiting || client.class === "pubsub");
  }

  get isBlocked(): boolean {
    return this.connection?.client.isWaiting ?? false;
  }

  /** How often the client has already sent the pending request with no change to the data, as polling does. */
  get futileCount(): number {
    if (this.pending === this.pipelined) return 0;
    return this.repeatsAtChange === this.driver.core.changeCount ? (this.repeats.get(this.signature) ?? 0) : 0;
  }

  /** Runs the pending request. After MULTI the whole transaction runs, since other clients cannot see queuing. */
  step(losesReply: boolean): void {
    const { signature, pending } = this;
    if (this.repeatsAtChange !== this.driver.core.changeCount) this.repeats.clear();
    this.repeatsAtChange = this.driver.core.changeCount;
    // Publishing changes no data, but other clients see it, so repeating it is not polling.
    if (pending !== this.pipelined && !/^s?publish$/i.test(pending?.name ?? "")) {
      this.repeats.set(signature, (this.repeats.get(signature) ?? 0) + 1);
    }
    this.isStepping = true;
    if (losesReply) this.reply = "to-be-lost";
    this.connection?.run();
    this.isStepping = false;
    this.pipelined = this.connection?.inbox.ready;
    if (this.awaited === undefined) return;
    this.awaited.note = "waits";
    this.awaited = { who: this.who, request: "wakes" };
  }

  /** Drops the connection if its reply is to be lost. Call this after anything that can reply, before delivery. */
  dropIfLost(): void {
    if (this.reply !== "lost") return;
    this.reply = "kept";
    this.connection?.drop();
  }

  admits(request: Request): boolean {
    const isOpening = this.connection?.client.isInTransaction === false;
    const command = this.driver.core.commands.find(request.name, []);
    if (isOpening && command !== undefined && setsUpConnection(command)) return true;
    if (!this.isStepping) return false;
    this.awaited = { who: this.who, request };
    this.transcript.push(this.awaited);
    return true;
  }

  sees(reply: Reply): void {
    const line = this.awaited;
    if (isPush(reply)) {
      this.transcript.push({ who: this.who, request: "hears", reply });
    } else if (line !== undefined) {
      if (line.request === "wakes") this.transcript.push(line);
      line.reply =
        reply instanceof Aggregate && reply.items.length === 1 && reply.kind === "several" ? reply.items[0] : reply;
      this.awaited = undefined;
      const connection = this.connection;
      this.isStepping &&= connection?.client.isInTransaction === true && !connection.inbox.isEmpty;
      if (this.isStepping || this.reply !== "to-be-lost") return;
      this.reply = "lost";
      line.note = "the reply is lost, with the connection";
    }
  }

  protected override accept(): Accept {
    return (peer) => {
      this.connection = this.driver.accept(peer, undefined, this);
      return this.connection;
    };
  }

  private get who(): string {
    return `client ${this.name}`;
  }

  /** Identifies retries of a request. Writes and scripts count by their keys, since a token or time often varies. */
  private get signature(): string {
    const { name, args } = this.pending as Request;
    const command = this.driver.core.commands.find(name, args);
    if (!command?.has(FLAG.write) && command?.spec.group !== "scripting") return JSON.stringify([name, ...args]);
    return JSON.stringify([name, args[0], ...command.findKeys(args).map(({ position }) => args[position - 1])]);
  }
}
