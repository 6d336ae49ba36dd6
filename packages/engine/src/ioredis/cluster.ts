import { type ClusterNode, type ClusterOptions, Cluster as RealCluster } from "ioredis";
import type { Driver } from "../api/driver.js";
import type { CommandFilter, Fault, FaultOptions, Recording } from "../testing/types.js";
import { setStatus } from "./client.js";
import { LocalConnector } from "./connector.js";
import { engineNamed } from "./engines.js";
import { LocalSocket } from "./socket.js";

/** ioredis's cluster client, talking to one engine that holds every slot. Clients with the same nodes share it. */
export class Cluster extends RealCluster {
  readonly #nodes: ClusterNode[];
  readonly #driver: Driver;

  constructor(nodes: ClusterNode[], options: ClusterOptions = {}) {
    const driver = engineNamed(`cluster of ${JSON.stringify(nodes)}`, true);
    class Connector extends LocalConnector {
      readonly driver = driver;
      protected open = () => new LocalSocket(driver, `${this.options.host}:${this.options.port}`);
    }
    const redisOptions = { ...options.redisOptions, Connector, username: undefined, password: undefined };
    super(nodes, {
      ...options,
      redisOptions: redisOptions as object,
      useSRVRecords: false,
      dnsLookup: (host, done) => done(null, host),
      enableAutoPipelining: false,
    });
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
