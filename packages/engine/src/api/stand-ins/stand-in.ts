import { parseTarget } from "../../base/addresses.js";
import { isKeyword, keyword } from "../../base/text/bytes.js";
import type { Baseline, HostClient } from "../../border/index.js";
import { applySettings } from "../../border/options.js";
import { Driver } from "../engine/driver.js";
import { withoutUnknownLogin } from "./logins.js";
import { loneServerCommands } from "./lone-server.js";
import { type SeedData, seed } from "./seed.js";
import { isReplicaAddress, SECTIONS_WITHOUT_ROLE, sentinelCommands } from "./sentinel.js";

/** Where an engine turns when a cluster client shows up. */
export interface Clusters {
  readonly hasCluster: boolean;
  joinCluster(standIn: StandIn): void;
}

/** An engine that takes the place of an app's server in tests, whether that is a lone one, a cluster or a Sentinel. */
export class StandIn extends Driver {
  private readonly baseline: Baseline;

  constructor(
    readonly address: string,
    private readonly clusters?: Clusters,
  ) {
    super({}, "when-noticed");
    this.core.commands.add([...loneServerCommands(this.core), ...sentinelCommands]);
    this.baseline = this.core.testing.takeBaseline();
  }

  get isServing(): boolean {
    return this.core.life.state === "serving";
  }

  get isCluster(): boolean {
    return this.core.settings.values["cluster-enabled"];
  }

  override execute(client: HostClient, name: string, args: string[]): void {
    const asked = !this.isCluster && isKeyword(name, "cluster") ? keyword(args[0] ?? "") : "";
    if (asked === "slots" || asked === "shards") this.clusters?.joinCluster(this);
    if (asked === "info" && this.clusters?.hasCluster && this.core.keyCount === 0) {
      // This is ioredis's ready check, at an address from its `natMap`. When it connects again, it finds the cluster.
      this.clusters.joinCluster(this);
      return void this.core.disconnect(client);
    }
    const hidesRole = isKeyword(name, "info") && args.length === 0 && isReplicaAddress(client.connection.localAddress);
    super.execute(client, name, hidesRole ? [...SECTIONS_WITHOUT_ROLE] : withoutUnknownLogin(this.core, name, args));
  }

  /** Turns cluster mode on, and sends clients to `owner` for every slot. */
  becomeNodeOf(owner: StandIn): void {
    this.core.testing.enableCluster();
    if (owner === this) return;
    const { host, port } = parseTarget(owner.address) ?? {};
    applySettings(this.core.settings, { "cluster-announce-ip": host, "cluster-announce-port": port });
  }

  /** Applies the options of a client that are meant for its engine. */
  prepare({ data, notifyKeyspaceEvents, db, keyPrefix }: Preparation): void {
    if (data) seed(this.core, data, db ?? 0, keyPrefix ?? "");
    if (notifyKeyspaceEvents) applySettings(this.core.settings, { "notify-keyspace-events": notifyKeyspaceEvents });
  }

  reset(baseline = this.baseline): void {
    const { testing } = this.core;
    for (let isHeldBack = true; isHeldBack; ) {
      testing.release();
      const waiting = [...this.connections].filter(({ inbox }) => !inbox.isEmpty);
      for (const connection of waiting) connection.run();
      // The requests that just ran may have blocked on keys again. Another release cannot end other waits, like WAIT.
      isHeldBack = waiting.length > 0 && testing.hasKeyWaits;
    }
    baseline.restore();
    this.renewTimer();
  }
}

interface Preparation {
  readonly data?: SeedData;
  readonly notifyKeyspaceEvents?: string;
  readonly db?: number;
  readonly keyPrefix?: string;
}
