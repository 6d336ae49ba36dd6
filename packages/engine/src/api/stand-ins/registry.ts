import { addressOf, type Target } from "../../base/addresses.js";
import { perRealm } from "../../base/per-realm.js";
import { newFault } from "../../border/testing/fault.js";
import type { FailEntry } from "../../border/testing/halfway.js";
import { newRecording } from "../../border/testing/recording.js";
import { endRule, isLive, type Rule } from "../../border/testing/rule.js";
import type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "../../border/testing/types.js";
import type { Accept } from "../socket/local-socket.js";
import { Relay } from "./relay.js";
import { primaryBehind } from "./sentinel.js";
import { type Clusters, StandIn } from "./stand-in.js";

/** A fault or a recording that holds for every engine. Its counters are shared, so `times` counts across them. */
interface SharedRule {
  readonly rule: Rule;
  applyTo(standIn: StandIn): void;
}

/** The stand-in engines: one for each address that a client has named. */
export class Registry implements Clusters {
  private readonly byAddress = new Map<string, StandIn>();
  /** An address can come to lead to a cluster, and its earlier engine may still have clients. */
  private readonly all = new Set<StandIn>();
  /** The engines that `explore` has taken over, one of which may have no address here. */
  readonly searched = new Set<StandIn>();
  private sharedRules: SharedRule[] = [];
  /** The cluster of the clients whose lists of nodes we cannot see. */
  private commonCluster: StandIn | undefined;

  /** Returns the engine at this address, and creates it on first use. */
  at(target: Target): StandIn {
    const address = addressOf(primaryBehind(target));
    let standIn = this.byAddress.get(address);
    if (standIn === undefined) {
      standIn = new StandIn(address, this);
      this.all.add(standIn);
      this.byAddress.set(address, standIn);
      for (const shared of this.liveRules()) shared.applyTo(standIn);
    }
    return standIn;
  }

  acceptAt(target: Target): Accept {
    return (peer) => new Relay(this.at(target), peer, addressOf(target));
  }

  /** Returns the one engine that all these nodes lead to. */
  cluster(nodes: readonly Target[]): StandIn {
    const known = nodes.map((node) => this.byAddress.get(addressOf(node)));
    const standIn = known.find((found) => found?.isCluster) ?? this.at(nodes[0] ?? {});
    standIn.becomeNodeOf(standIn);
    for (const node of nodes) this.byAddress.set(addressOf(node), standIn);
    this.commonCluster ??= standIn;
    return standIn;
  }

  /**
   * A cluster client asks any one of its nodes for the slots, and a socket does not tell which other nodes it knows. Two
   * clients with the same nodes must find the same data, so all such clients are sent to one engine.
   */
  joinCluster(asked: StandIn): void {
    this.commonCluster ??= asked;
    asked.becomeNodeOf(this.commonCluster);
    this.byAddress.set(asked.address, this.commonCluster);
  }

  get hasCluster(): boolean {
    return this.commonCluster !== undefined;
  }

  /** A client can map a node's address to any other, which must then lead to the cluster too. */
  addNode(target: Target): void {
    const address = addressOf(target);
    if (this.commonCluster && !this.byAddress.has(address)) this.byAddress.set(address, this.commonCluster);
  }

  inject(options: FaultOptions): Fault {
    const [rule, fault] = newFault(options, this.isCommand);
    this.share({ rule, applyTo: (standIn) => standIn.addFault(rule) });
    return fault;
  }

  record(filter: CommandFilter): Recording {
    const kept: RecordedCommand[] = [];
    const [rule, recording] = newRecording(filter, this.isCommand, () => kept);
    this.share({ rule, applyTo: ({ core }) => core.testing.record(rule, (command) => kept.push(command)) });
    return recording;
  }

  halfwayFailures(): FailEntry[] {
    return [...new Set([...this.all, ...this.searched])].flatMap(({ core }) => core.testing.halfway.first);
  }

  reset(): void {
    for (const { rule } of this.sharedRules) endRule(rule);
    for (const standIn of this.all) {
      // Cluster mode stays only for the clients that are still connected, or the next test would be surprised by it.
      if (!standIn.isServing || (standIn.isCluster && standIn.connections.size === 0)) this.forget(standIn);
      else standIn.reset();
    }
  }

  private readonly isCommand = (name: string) => ([...this.all][0] ?? this.at({})).isCommand(name);

  private forget(standIn: StandIn): void {
    this.all.delete(standIn);
    for (const [address, found] of this.byAddress) if (found === standIn) this.byAddress.delete(address);
    if (this.commonCluster === standIn) this.commonCluster = undefined;
  }

  private liveRules(): SharedRule[] {
    this.sharedRules = this.sharedRules.filter(({ rule }) => isLive(rule));
    return this.sharedRules;
  }

  private share(shared: SharedRule): void {
    this.liveRules().push(shared);
    for (const standIn of this.all) shared.applyTo(standIn);
  }
}

export const standIns = () => perRealm("stand-ins", () => new Registry());
