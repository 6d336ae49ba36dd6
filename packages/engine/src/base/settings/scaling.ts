import { keyword } from "../text/bytes.js";
import { AT_START, SERVER, setting } from "./definition.js";
import { InvalidSetting, integer, type Kind, memory, oneOf, text, wordList, yesNo } from "./kinds.js";

const port = integer(0, 65535);

/** Host names are checked because they appear in lines that clients split at spaces and commas. */
const hostName: Kind<string> = {
  ...text,
  hint: "host",
  parse(value) {
    if (/^[\w.:%-]{0,255}$/.test(value)) return value;
    throw new InvalidSetting("argument must be a host name or an IP address");
  },
};

export const CLUSTER_SETTINGS = {
  "tls-cluster": setting(yesNo, "no", "Whether MIGRATE connects with TLS.", SERVER),
  "cluster-enabled": setting(
    yesNo,
    "no",
    "Whether this node presents itself as a cluster that owns every slot, and enforces a cluster's rules.",
    AT_START,
  ),
  "cluster-announce-ip": setting(hostName, "", "The address given to cluster clients. Empty is the one they came to."),
  "cluster-announce-port": setting(port, "0", "The port given to them. 0 is the one they came to."),
  "cluster-announce-tls-port": setting(port, "0", "The same for those that came to tls-port."),
  "cluster-announce-hostname": setting(hostName, "", "The host name given to them."),
  "cluster-preferred-endpoint-type": setting(
    oneOf("ip", "hostname", "unknown-endpoint"),
    "ip",
    "Which of these they are told to connect to.",
  ),
};

export interface Address {
  readonly host: string;
  readonly port: number;
}

const primaryAddress: Kind<Address | undefined> = {
  hint: "host port",
  parse(value) {
    const words = wordList.parse(value);
    if (words.length === 0 || keyword(words.join(" ")) === "no one") return undefined;
    if (words.length !== 2) throw new InvalidSetting("wrong number of arguments");
    if (!/^\d{1,5}$/.test(words[1]) || Number(words[1]) > 65535) throw new InvalidSetting("Invalid master port");
    return { host: hostName.parse(words[0]), port: Number(words[1]) };
  },
  format: (address) => (address === undefined ? "" : `${address.host} ${address.port}`),
};

const alsoCalled = (alias: string) => ({ ...SERVER, alias });

export const REPLICATION_SETTINGS = {
  replicaof: setting(primaryAddress, "", "The primary to follow. REPLICAOF changes it.", {
    ...alsoCalled("slaveof"),
    isImmutable: true,
  }),
  masteruser: setting(text, "", "The user as whom a replica logs in to its primary.", {
    ...alsoCalled("primaryuser"),
    isSecret: true,
  }),
  masterauth: setting(text, "", "The password that it logs in with.", { ...alsoCalled("primaryauth"), isSecret: true }),
  "tls-replication": setting(yesNo, "no", "Whether it connects with TLS.", SERVER),
  "replica-serve-stale-data": setting(
    yesNo,
    "yes",
    "Whether a replica answers reads while its link is down.",
    alsoCalled("slave-serve-stale-data"),
  ),
  "replica-priority": setting(
    integer(0),
    "100",
    "Sentinel promotes the replica with the lowest number, and never one with 0.",
    alsoCalled("slave-priority"),
  ),
  "replica-announced": setting(yesNo, "yes", "Whether Sentinel tells clients of this replica.", SERVER),
  "replica-announce-ip": setting(
    hostName,
    "",
    "The address under which the primary lists this replica.",
    alsoCalled("slave-announce-ip"),
  ),
  "replica-announce-port": setting(port, "0", "The port that goes with it.", alsoCalled("slave-announce-port")),
  "repl-backlog-size": setting(memory(1), "1mb", "How much of the stream is kept for replicas that reconnect.", SERVER),
  "repl-backlog-ttl": setting(
    integer(0),
    "3600",
    "Seconds without replicas after which a primary drops that. 0 never does.",
    SERVER,
  ),
  "repl-timeout": setting(integer(1), "60", "Seconds of silence after which either end drops a link.", SERVER),
  "repl-ping-replica-period": setting(
    integer(1),
    "10",
    "Seconds between a primary's pings. Keep it below repl-timeout.",
    alsoCalled("repl-ping-slave-period"),
  ),
  "min-replicas-to-write": setting(
    integer(0),
    "0",
    "A primary with fewer replicas in touch refuses writes.",
    alsoCalled("min-slaves-to-write"),
  ),
  "min-replicas-max-lag": setting(
    integer(0),
    "10",
    "Seconds since its last word for which a replica counts as in touch. 0 turns the rule off.",
    alsoCalled("min-slaves-max-lag"),
  ),
  "shutdown-timeout": setting(integer(0), "10", "Seconds that stopping waits for replicas to catch up.", SERVER),
};
