import { type Connection, unixPathOf } from "../../base/protocol/connection.js";
import type { Settings } from "../../base/settings/settings.js";

const ID_DIGITS = 40;

interface Identity {
  readonly id: string;
  readonly shardId: string;
}

/** The one node of the cluster, as a client should reach it. */
export interface NodeView extends Identity {
  readonly ip: string;
  readonly port: number;
  readonly hostname: string;
  /** The address that the client should connect to. Null tells it to keep the address that it already uses. */
  readonly endpoint: string | null;
}

/** The one node of the cluster, which owns every slot. */
export class ClusterNode {
  /** The IDs are drawn on first use, so that an engine outside cluster mode consumes no seeded random numbers. */
  private identity: Identity | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly random: () => number,
  ) {}

  /** The node's address is the one that this connection came in on, unless the settings announce another. */
  viewFrom(connection: Connection): NodeView {
    const { values } = this.settings;
    this.identity ??= { id: this.newId(), shardId: this.newId() };
    const local = unixPathOf(connection) === undefined ? /^\[?(.*?)\]?:(\d+)$/.exec(connection.localAddress) : null;
    const localPort = Number(local?.[2] ?? values.port);
    const announcedTlsPort = localPort === values["tls-port"] ? values["cluster-announce-tls-port"] : 0;
    const ip = values["cluster-announce-ip"] || (local?.[1] ?? "");
    const hostname = values["cluster-announce-hostname"];
    const endpoints = { ip, hostname: hostname || "?", "unknown-endpoint": null };
    return {
      ...this.identity,
      ip,
      port: announcedTlsPort || values["cluster-announce-port"] || localPort,
      hostname,
      endpoint: endpoints[values["cluster-preferred-endpoint-type"]],
    };
  }

  private newId(): string {
    return Array.from({ length: ID_DIGITS }, () => Math.floor(this.random() * 16).toString(16)).join("");
  }
}
