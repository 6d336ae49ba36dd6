// Every stand-in also answers as a Sentinel. It knows a primary for any name, at an address that is made from the name.
import { REDIS_PORT, type Target } from "../../base/addresses.js";
import { type Reply, recordReply } from "../../base/protocol/reply.js";
import { toByteString } from "../../base/text/bytes.js";
import { defineCommands } from "../../border/kit.js";

const REPLICA_SUFFIX = ".replica.invalid";
const PRIMARY_SUFFIX = ".primary.invalid";

/** Hosts ignore letter case and allow few characters, whereas names do neither. */
const labelOf = (nameBytes: string) =>
  nameBytes.replace(/[^a-z0-9-]/g, (char) => `_${char.charCodeAt(0).toString(16).padStart(2, "0")}`);

export const primaryOf = (name: string): Target => ({ host: labelOf(toByteString(name)) + PRIMARY_SUFFIX });

/** A primary's replica is the very same engine, under another address. */
export const primaryBehind = (target: Target): Target =>
  target.host?.endsWith(REPLICA_SUFFIX) ? { host: target.host.replace(REPLICA_SUFFIX, PRIMARY_SUFFIX) } : target;

export const isReplicaAddress = (address: string) => address.endsWith(`${REPLICA_SUFFIX}:${REDIS_PORT}`);

/** A client that has asked for a replica would hang up if INFO said that this is a primary. */
export const SECTIONS_WITHOUT_ROLE = ["server", "clients", "memory", "persistence", "stats", "keyspace"];

const describe = (name: string, suffix: string, flags: string) =>
  recordReply({ name, ip: labelOf(name) + suffix, port: String(REDIS_PORT), flags });

const inquiry = (subcommand: string, summary: string, answer: (name: string) => Reply) => ({
  name: `sentinel|${subcommand}`,
  summary,
  syntax: "name",
  arity: 3,
  flags: ["noscript"] as const,
  run: (_client: unknown, [name]: string[]) => answer(name),
});

const replicas = (name: string) => [describe(name, REPLICA_SUFFIX, "slave")];

export const sentinelCommands = defineCommands("server", [
  inquiry("get-master-addr-by-name", "Gives the primary's address.", (name) => [
    labelOf(name) + PRIMARY_SUFFIX,
    String(REDIS_PORT),
  ]),
  inquiry("master", "Describes the primary.", (name) => describe(name, PRIMARY_SUFFIX, "master")),
  inquiry("replicas", "Describes the one replica.", replicas),
  inquiry("slaves", "Describes the one replica.", replicas),
  inquiry("sentinels", "Lists the other Sentinels, of which there are none.", () => []),
]);
