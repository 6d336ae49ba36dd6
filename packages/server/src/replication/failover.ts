import type { Address, EngineCore } from "@onelane/engine/border";
import { err } from "@onelane/engine/kit";
import type { Replica } from "./primary/replica.js";
import type { Replicas } from "./primary/replicas.js";
import type { ReplicationState } from "./state.js";
import { TIMER_MS_MAX } from "./wire.js";

export interface FailoverRequest {
  /** Without a target, the first replica to catch up is chosen. */
  readonly target?: Address;
  readonly timeoutMs?: number;
  /** Whether to hand over to the target after the time-out even if it has not caught up. */
  readonly isForced?: boolean;
}

interface FailoverParts {
  readonly engine: EngineCore;
  readonly history: ReplicationState;
  readonly replicas: Replicas;
  /** Asks the replicas to report their offsets now. */
  askForOffsets(): void;
  /** Makes this node a replica of the address, or a primary if there is none. */
  follow(address: Address | undefined): void;
}

const addressOf = ({ host, replconf }: Replica): Address => ({ host, port: replconf.port });
const isAt = (replica: Replica, { host, port }: Address) =>
  replica.replconf.port === port && replica.host.toLowerCase() === host.toLowerCase();

/**
 * Swaps roles with a replica. Writes are held back from start to end, and this node becomes a replica before the other
 * is promoted, so there is no moment at which both take writes.
 */
export class Failover {
  /** INFO's names. A failover waits for a replica to catch up, then is in progress until PSYNC is answered. */
  state: "no-failover" | "waiting-for-sync" | "failover-in-progress" = "no-failover";

  private request: FailoverRequest = {};
  private timer: NodeJS.Timeout | undefined;
  private isOverdue = false;

  constructor(private readonly parts: FailoverParts) {}

  get isUnderWay(): boolean {
    return this.state !== "no-failover";
  }

  get isHandingOver(): boolean {
    return this.state === "failover-in-progress";
  }

  /** Throws the error reply if the failover cannot begin. */
  begin(request: FailoverRequest): void {
    const { engine } = this.parts;
    const { target, timeoutMs } = request;
    this.check(request);
    this.request = request;
    this.state = "waiting-for-sync";
    this.isOverdue = false;
    if (timeoutMs !== undefined) this.timer = setTimeout(() => this.timeOut(), Math.min(timeoutMs, TIMER_MS_MAX));
    engine.setPaused("failover", true);
    engine.log("notice", `Failing over to ${target ? `${target.host}:${target.port}` : "any replica"}`);
  }

  /** Call it between requests, once the journal has been handed to the replicas. */
  step(): void {
    if (this.state !== "waiting-for-sync") return;
    const { history, replicas } = this.parts;
    const { target, isForced } = this.request;
    // A tool that only reads the stream names no port.
    const isWanted = (replica: Replica) => (target === undefined ? replica.replconf.port > 0 : isAt(replica, target));
    const successor = replicas.online.find((replica) => replica.appliedOffset >= history.offset && isWanted(replica));
    if (successor !== undefined) this.handOver(addressOf(successor));
    else if (!this.isOverdue) this.parts.askForOffsets();
    else if (isForced && target !== undefined) this.force(target);
    else this.abort("no replica caught up in time");
  }

  /** Leaves this node a primary, or makes it one again, and lets the writes that were held back run. */
  abort(reason: string): void {
    this.parts.engine.log("warning", `The failover is given up, because ${reason}`);
    const wasHandingOver = this.isHandingOver;
    this.end();
    if (wasHandingOver) this.parts.follow(undefined);
  }

  /** Releases the writes that were held back. They are refused if this node is a replica by the time they run. */
  end(): void {
    clearTimeout(this.timer);
    this.state = "no-failover";
    this.parts.engine.setPaused("failover", false);
  }

  private check({ target, timeoutMs, isForced }: FailoverRequest): void {
    const { engine, replicas } = this.parts;
    if (this.isUnderWay) throw err("FAILOVER already in progress.");
    // After REPLICAOF inside a transaction, the setting has changed but the role has not yet.
    if (engine.life.isReplica || engine.settings.values.replicaof)
      throw err("FAILOVER is not valid when server is a replica.");
    if (replicas.all.length === 0) throw err("FAILOVER requires connected replicas.");
    if (isForced && (target === undefined || timeoutMs === undefined))
      throw err("FAILOVER with force option requires both a timeout and target HOST and IP.");
    if (target === undefined) return;
    if (!replicas.all.some((one) => isAt(one, target))) throw err("FAILOVER target HOST and PORT is not a replica.");
    if (!replicas.online.some((one) => isAt(one, target))) throw err("FAILOVER target replica is not online.");
  }

  private timeOut(): void {
    this.isOverdue = true;
    this.parts.engine.wake();
  }

  private force(target: Address): void {
    this.parts.engine.log("warning", "The failover is forced, so writes that its target lacks will be lost");
    this.handOver(target);
  }

  private handOver(address: Address): void {
    this.state = "failover-in-progress";
    this.parts.follow(address);
  }
}
