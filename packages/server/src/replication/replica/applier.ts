import {
  type Connection,
  type EngineCore,
  FLAG,
  type HostClient,
  isKeyword,
  type Reply,
  ReplyError,
  showAddress,
} from "@onelane/engine/border";
import { UnitReader, type UnitSink } from "@onelane/persist/internal";
import { applyRediSearchWrite, isRediSearchWrite } from "../../redisearch-writes.js";
import { type Needs, needsOf, SKIPPABLE_NEEDS } from "../needs.js";
import type { Replicas } from "../primary/replicas.js";
import type { ReplicationState } from "../state.js";
import type { PrimarySocket } from "./primary-socket.js";

/** About what storing a word takes beyond its RESP. For a short key or member that is most of the cost. */
const WORD_OVERHEAD_BYTES = 48;

/** Runs the primary's commands. A transaction takes effect at its EXEC, and only then counts as received. */
export class Applier implements Connection, UnitSink {
  readonly address: string;
  readonly localAddress: string;
  readonly isLocal = false;
  readonly outputBytes = 0;
  /** The bytes that have been received and are not yet part of the history. */
  inputBytes = 0;
  readonly client: HostClient;

  private readonly units = new UnitReader(this);
  private pending: Buffer[] = [];
  /** The bytes of the stream that came before `pending`. */
  private passedBytes = 0;
  /** The memory that the open transaction may add. What it frees is unknown until it runs, and is ignored. */
  private growthBytes = 0;
  /** What this node's own replicas need: for the transaction that is open, and for the whole units in `pending`. */
  private openNeeds: Needs = 0;
  private wholeNeeds: Needs = 0;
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

  get queuedCommands(): number | undefined {
    return this.units.queuedCommands;
  }

  /** Applies a chunk of the stream. Returns true if the primary has asked for an acknowledgement. */
  receive(chunk: Buffer): boolean {
    this.pending.push(chunk);
    this.inputBytes += chunk.length;
    this.isAckWanted = false;
    this.engine.lap();
    try {
      // A transaction cannot be given up once it has begun to take effect, so one that may not fit is refused here.
      this.engine.memory.checkAccountToLoad(this.growthBytes);
      this.units.feed(chunk);
    } catch (error) {
      // Only a full sync mends data that differs from the primary's, or gets past a transaction that was refused.
      this.history.forget();
      this.replicas.dropAll("this node has lost track of its primary");
      throw error;
    }
    this.passOn();
    this.history.dbIndex = this.client.dbIndex;
    return this.isAckWanted;
  }

  apply(command: string[]): void {
    const [name, args] = [command[0], command.slice(1)];
    const capitals = name.toUpperCase();
    if (!this.client.isInExec) this.wholeNeeds |= needsOf(capitals, args) & ~SKIPPABLE_NEEDS;
    if (isKeyword(name, "replconf")) this.isAckWanted = true;
    else if (isRediSearchWrite(capitals, args)) this.applyOrLeaveOut(capitals, args);
    else this.engine.execute(this.client, name, args);
    if (!this.client.isInExec) this.checkFailure();
  }

  hold([name, ...args]: string[], bytes: number): void {
    const capitals = name.toUpperCase();
    this.openNeeds |= needsOf(capitals, args);
    if (isRediSearchWrite(capitals, args)) return;
    const command = this.engine.commands.find(name, args, true);
    if (command?.name === "multi") throw new Error("it has sent a MULTI inside a transaction");
    if (command?.accepts(args)) {
      if (command.has(FLAG.denyoom)) this.growthBytes += bytes + args.length * WORD_OVERHEAD_BYTES;
    } else {
      // An invalid command is run now, so that its error ends the link before the transaction has any effect.
      this.apply([name, ...args]);
    }
  }

  applyTogether(applyAll: () => void): void {
    this.wholeNeeds |= this.openNeeds;
    this.openNeeds = 0;
    // The chunks of a long transaction can be freed as they are applied only if they are not kept here too.
    if (this.pending.length > 1) this.passOn();
    this.growthBytes = 0;
    this.engine.executeTransaction(this.client, applyAll);
    this.checkFailure();
  }

  makeRoom(bytes: number): void {
    this.engine.memory.makeRoomToLoad(bytes);
  }

  send(reply: Reply): void {
    if (reply instanceof ReplyError) this.failure ??= reply;
  }

  resume(): void {}

  close(): void {
    this.primary.close("its connection was killed");
  }

  /** A full sync would not mend such a failure, since it brings none of RediSearch's indexes. */
  private applyOrLeaveOut(name: string, args: string[]): void {
    const warning = applyRediSearchWrite(name, args, (ownName, ownArgs) => {
      const earlier = this.failure;
      this.failure = undefined;
      this.engine.execute(this.client, ownName, ownArgs);
      const { failure } = this;
      this.failure = earlier;
      return failure;
    });
    if (warning !== undefined) this.engine.log("warning", warning);
  }

  private checkFailure(): void {
    if (this.failure !== undefined) throw new Error(`one of its commands fails here: ${this.failure.message}`);
  }

  /** This node's own replicas get the very bytes that it got, so that offsets mean the same everywhere. */
  private passOn(): void {
    const { pending, wholeNeeds } = this;
    const appliedBytes = this.units.wholeBytes - this.passedBytes;
    if (appliedBytes === 0) return;
    const last = pending[pending.length - 1];
    const cut = last.length - (this.inputBytes - appliedBytes);
    for (const chunk of pending.slice(0, -1)) this.replicas.append(chunk, wholeNeeds);
    this.replicas.append(last.subarray(0, cut), wholeNeeds);
    this.pending = cut < last.length ? [last.subarray(cut)] : [];
    this.inputBytes -= appliedBytes;
    this.passedBytes += appliedBytes;
    this.wholeNeeds = 0;
  }
}
