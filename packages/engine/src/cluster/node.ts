import type { Client } from "../lane/client.js";
import { unixPathOf } from "../lane/host.js";
import type { Lane } from "../lane/lane.js";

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
  /** What the client is to connect to. Null means the address that it already uses. */
  readonly endpoint: string | null;
}

const identities = new WeakMap<Lane, Identity>();

function identityOf(lane: Lane): Identity {
  const newId = () => Array.from({ length: ID_DIGITS }, () => lane.shared.randomBelow(16).toString(16)).join("");
  const identity = identities.get(lane) ?? { id: newId(), shardId: newId() };
  identities.set(lane, identity);
  return identity;
}

/** Unless the settings announce another, the address is the one at which this client came in. */
export function viewNode(client: Client): NodeView {
  const { lane } = client;
  const { values } = lane.settings;
  const { connection } = lane.current ?? client; // A script's client has no address.
  const local = unixPathOf(connection) === undefined ? /^\[?(.*?)\]?:(\d+)$/.exec(connection.localAddress) : null;
  const localPort = Number(local?.[2] ?? values.port);
  const announcedTlsPort = localPort === values["tls-port"] ? values["cluster-announce-tls-port"] : 0;
  const ip = values["cluster-announce-ip"] || (local?.[1] ?? "");
  const hostname = values["cluster-announce-hostname"];
  const endpoints = { ip, hostname: hostname || "?", "unknown-endpoint": null };
  return {
    ...identityOf(lane),
    ip,
    port: announcedTlsPort || values["cluster-announce-port"] || localPort,
    hostname,
    endpoint: endpoints[values["cluster-preferred-endpoint-type"]],
  };
}
