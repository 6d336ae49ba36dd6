import { Cluster as RealCluster } from "ioredis";
import { parseTarget, type Target } from "../../base/addresses.js";
import { invalidOption } from "../../base/coded-error.js";
import type { CommandFilter, Fault, FaultOptions, Recording } from "../../border/testing/types.js";
import { spareClientsFromFakeTimers } from "../hooks/fake-timers.js";
import { standIns } from "../stand-ins/registry.js";
import type { RedisOptions } from "./client.js";
import { LocalConnector } from "./connector.js";
import { queueFirstCommands } from "./first-commands.js";
import type { ClusterNode, RealClusterOptions, RealRedis as Redis } from "./real.js";

export type ClusterOptions = RealClusterOptions & {
  readonly redisOptions?: Pick<RedisOptions, "data" | "notifyKeyspaceEvents">;
};

const CLIENT = Symbol("client");

/** What ioredis keeps private, in versions 5 and 6 alike. */
interface ClusterSubscriber {
  readonly connectionPool: { getNodes(): Redis[] };
  [CLIENT]?: Redis | null;
}

/**
 * ioredis's cluster creates its subscriber clients without the `Connector` option, so they would dial the real hosts.
 * This setter gives each of them the local connector when the cluster stores it, which is before it connects.
 */
function keepSubscribersLocal(prototype: object): void {
  Object.defineProperty(prototype, "subscriber", {
    configurable: true,
    get(this: ClusterSubscriber) {
      return this[CLIENT] ?? null;
    },
    set(this: ClusterSubscriber, client: Redis | null) {
      this[CLIENT] = client;
      const Connector: unknown = this.connectionPool?.getNodes()[0]?.options.Connector;
      if (client !== null && Connector === LocalConnector)
        Object.assign(client, { connector: new LocalConnector(client.options) });
    },
  });
}

function targetOfNode(node: ClusterNode): Target {
  if (typeof node === "object") return node;
  return Number.isNaN(Number(node)) ? (parseTarget(String(node)) ?? {}) : { port: node };
}

/** ioredis's cluster client, talking to one engine that holds every slot. Clients with a node in common share it. */
export class Cluster extends RealCluster {
  readonly #nodes: ClusterNode[];

  constructor(nodes: ClusterNode[], options: ClusterOptions = {}) {
    if ("engine" in { ...options, ...options.redisOptions })
      throw invalidOption("A Cluster cannot take the option 'engine'. Use new Redis({ engine })");
    spareClientsFromFakeTimers();
    // The data is left out of the options, or `duplicate` would write it again over any later changes.
    const { data, ...redisOptions } = options.redisOptions ?? {};
    const keyPrefix = options.keyPrefix || redisOptions.keyPrefix;
    standIns()
      .cluster(nodes.map(targetOfNode))
      .prepare({ data, keyPrefix, notifyKeyspaceEvents: redisOptions.notifyKeyspaceEvents });
    super(nodes, {
      ...options,
      redisOptions: { ...redisOptions, Connector: LocalConnector } as object,
      natMap: undefined,
      useSRVRecords: false,
      dnsLookup: (host, done) => done(null, host),
      enableAutoPipelining: false,
    });
    const { subscriber } = this as unknown as { subscriber: object };
    keepSubscribersLocal(Object.getPrototypeOf(subscriber));
    // The first subscriber has been made already, and its own field would hide that setter.
    Reflect.deleteProperty(subscriber, "subscriber");
    queueFirstCommands(this);
    this.#nodes = nodes;
  }

  static {
    Object.assign(Cluster.prototype, {
      duplicate(this: Cluster, nodes: ClusterNode[] = [], override?: ClusterOptions) {
        return new Cluster(nodes.length > 0 ? nodes : this.#nodes, { ...this.options, ...override });
      },
    });
  }

  inject(fault: FaultOptions): Fault {
    return standIns().cluster(this.#nodes.map(targetOfNode)).inject(fault);
  }

  record(filter: CommandFilter = {}): Recording {
    return standIns().cluster(this.#nodes.map(targetOfNode)).record(filter);
  }
}
