import { type Connection, type EngineCore, type HostClient, type Reply, ReplyError } from "@onelane/engine/host";
import { CommandParser, encodedBytes } from "@onelane/persist/internal";
import { showAddress } from "../../address.js";
import { type Needs, needsOf } from "../needs.js";
import type { Replicas } from "../primary/replicas.js";
import type { ReplicationState } from "../state.js";
import type { PrimarySocket } from "./primary-socket.js";

/** Runs the primary's commands. A transaction takes effect at its EXEC, and only then counts as received. */
export class Applier implements Connection {
  readonly address: string;
  readonly localAddress: string;
  readonly isLocal = false;
  readonly outputBytes = 0;
  /** Received, and not yet part of the history. */
  inputBytes = 0;
  readonly client: HostClient;

  private readonly parser = new CommandParser((words) => this.run(words));
  private pending: Buffer[] = [];
  /** Of `pending`: the bytes of the commands that have been read, and of those that have taken effect. */
  private parsedBytes = 0;
  private appliedBytes = 0;
  /** What this node's own replicas need: for the transaction that is open, and for what has taken effect. */
  private openNeeds: Needs = 0;
  private appliedNeeds: Needs = 0;
  private isAckWanted = false;
  private failure: ReplyError | undefined;

  constructor(
    private readonly engine: EngineCore,
    private readonly primary: PrimarySocket,
    private readonly history: ReplicationState,
    private readonly replicas: Replicas,
  ) {
    const { socket } = primary;
    this.address = showAddress(socket.remoteAddress, socket.remotePort);
    this.localAddress = showAddress(socket.localAddress, socket.localPort);
    this.client = engine.connectPrimary(this, history.dbIndex);
  }

  /** True if the primary has asked how far this node is. */
  apply(chunk: Buffer): boolean {
    this.pending.push(chunk);
    this.inputBytes += chunk.length;
    this.isAckWanted = false;
    this.engine.lap();
    try {
      this.parser.feed(chunk);
    } catch (error) {
      // The data may now differ from the primary's, which only a full sync mends.
      this.history.forget();
      this.replicas.dropAll("this node has lost track of its primary");
      throw error;
    }
    this.passOn();
    return this.isAckWanted;
  }

  send(reply: Reply): void {
    const error = Array.isArray(reply) ? reply.find((item) => item instanceof ReplyError) : reply;
    if (error instanceof ReplyError) this.failure = error;
  }

  resume(): void {}

  close(): void {
    this.primary.close("its connection was killed");
  }

  private run(words: string[]): void {
    const { client } = this;
    const [name, args] = [words[0], words.slice(1)];
    this.openNeeds |= needsOf(name.toUpperCase(), args);
    if (name.length === "replconf".length && name.toLowerCase() === "replconf") this.isAckWanted = true;
    else this.engine.execute(client, name, args);
    if (this.failure !== undefined) throw new Error(`one of its commands fails here: ${this.failure.message}`);
    this.parsedBytes += encodedBytes(words);
    if (client.isInTransaction) return;
    this.appliedBytes = this.parsedBytes;
    this.appliedNeeds |= this.openNeeds;
    this.openNeeds = 0;
  }

  /** This node's own replicas get the very bytes that it got, so that offsets mean the same everywhere. */
  private passOn(): void {
    const { appliedBytes, appliedNeeds, pending } = this;
    if (appliedBytes === 0) return;
    const last = pending[pending.length - 1];
    const cut = last.length - (this.inputBytes - appliedBytes);
    for (const chunk of pending.slice(0, -1)) this.replicas.append(chunk, appliedNeeds);
    this.replicas.append(last.subarray(0, cut), appliedNeeds);
    this.pending = cut < last.length ? [last.subarray(cut)] : [];
    this.history.dbIndex = this.client.dbIndex;
    this.inputBytes -= appliedBytes;
    this.parsedBytes -= appliedBytes;
    this.appliedBytes = 0;
    this.appliedNeeds = 0;
  }
}
