import { type ClusterNode, type ClusterOptions, Cluster as RealCluster, type Redis } from "ioredis";
import type { CommandFilter, Fault, FaultOptions, Recording } from "../../border/testing/types.js";
import type { Driver } from "../engine/driver.js";
import { setStatus } from "./client.js";
import { LocalConnector } from "./connector.js";
import { engineNamed } from "./engines.js";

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
      const Connector = this.connectionPool?.getNodes()[0]?.options.Connector;
      if (client === null || !(Connector?.prototype instanceof LocalConnector)) return;
      Object.assign(client, { connector: new Connector(client.options), setStatus });
    },
  });
}

/** ioredis's cluster client, talking to one engine that holds every slot. Clients with the same nodes share it. */
export class Cluster extends RealCluster {
  readonly #nodes: ClusterNode[];
  readonly #driver: Driver;

  constructor(nodes: ClusterNode[], options: ClusterOptions = {}) {
    const driver = engineNamed(`cluster of ${JSON.stringify(nodes)}`, true);
    class Connector extends LocalConnector {
      readonly driver = driver;
    }
    const redisOptions = { ...options.redisOptions, Connector, username: undefined, password: undefined };
    super(nodes, {
      ...options,
      redisOptions: redisOptions as object,
      useSRVRecords: false,
      dnsLookup: (host, done) => done(null, host),
      enableAutoPipelining: false,
    });
    const { subscriber } = this as unknown as { subscriber: object };
    keepSubscribersLocal(Object.getPrototypeOf(subscriber));
    // The first subscriber has been made already, and its own field would hide that setter.
    Reflect.deleteProperty(subscriber, "subscriber");
    this.#nodes = nodes;
    this.#driver = driver;
  }

  static {
    Object.assign(Cluster.prototype, {
      setStatus,
      duplicate(this: Cluster, nodes: ClusterNode[] = [], override?: ClusterOptions) {
        return new Cluster(nodes.length > 0 ? nodes : this.#nodes, { ...this.options, ...override });
      },
    });
  }

  inject(fault: FaultOptions): Fault {
    return this.#driver.inject(fault);
  }

  record(filter: CommandFilter = {}): Recording {
    return this.#driver.record(filter);
  }
}
