import {
  type Address,
  type EngineCore,
  type HostClient,
  InvalidSetting,
  type Reply,
  ReplyError,
  splitWords,
} from "@onelane/engine/border";
import {
  deadlineArg,
  defineCommands,
  err,
  type GroupedSpec,
  integerArg,
  keyword,
  OK,
  rangedArg,
  Status,
  SYNTAX,
  type Wait,
} from "@onelane/engine/kit";
import { ALL_NEEDS } from "./needs.js";
import { abilitiesOfValkey, REDIS_8_ABILITIES } from "./primary/abilities.js";
import type { Replconf } from "./primary/replica.js";
import { type Reported, roleReply } from "./report.js";
import { ONELANE_CAPABILITY } from "./wire.js";

const ALREADY_FOLLOWING = new Status("OK Already connected to specified master");
const NO_LINK = new ReplyError("NOMASTERLINK Can't SYNC while not connected with my master");
const FAILING_OVER = new ReplyError("NOMASTERLINK Can't SYNC while failing over");
const WAIT_ON_REPLICA = err(
  "WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to " +
    "be writable (which is not the default) writes to replicas are just local and are not propagated.",
);

/** What the commands ask of replication. */
export interface ReplicationControls extends Reported {
  readonly engine: EngineCore;
  /** Whether this is a replica that has lost its primary. */
  readonly isCutOff: boolean;
  /** Makes this node a replica of the address, or a primary if there is none. */
  follow(address: Address | undefined): void;
  /** Takes the role that the setting `replicaof` now asks for. */
  takeRole(): void;
  serve(client: HostClient, place?: { readonly id: string; readonly offset: number }): void;
  acknowledged(client: HostClient, appliedOffset: number, syncedOffset: number | undefined): void;
  wait(client: HostClient, replicaCount: number, deadlineMs: number): Reply | Wait;
}

function readAddress(engine: EngineCore, host: string, port: string) {
  if (!/^(?:one|\d+)$/i.test(port)) throw err("Invalid master port");
  try {
    return engine.settings.parse("replicaof", `${host} ${port}`);
  } catch (error) {
    throw error instanceof InvalidSetting ? err(error.message) : error;
  }
}

function replicaOf(replication: ReplicationControls, client: HostClient, [host, port]: string[]): Reply {
  const { engine } = replication;
  if (engine.settings.values["cluster-enabled"]) throw err("REPLICAOF not allowed in cluster mode.");
  if (replication.failover.isUnderWay) throw err("REPLICAOF not allowed while failing over.");
  if (client.link !== undefined) throw err("Command is not valid when client is a replica.");
  const address = readAddress(engine, host, port);
  const before = engine.settings.values.replicaof;
  if (address && before?.port === address.port && before.host.toLowerCase() === address.host.toLowerCase()) {
    return ALREADY_FOLLOWING;
  }
  replication.follow(address);
  return OK;
}

/** PSYNC FAILOVER comes from this node's primary, which has become its replica. */
function takeOver(replication: ReplicationControls, id: string): void {
  const { engine, history } = replication;
  if (!engine.life.isReplica) throw err("PSYNC FAILOVER can't be sent to a master.");
  if (id !== history.id) throw err("PSYNC FAILOVER replid must match my replid.");
  // PSYNC is never in a transaction, so the role can change at once. It must, since the stream starts here.
  engine.settings.set("replicaof", undefined);
  replication.takeRole();
}

function sync(replication: ReplicationControls, client: HostClient, args: string[]): Reply {
  if (client.link !== undefined) return OK;
  if (replication.failover.isUnderWay) throw FAILING_OVER;
  const isFailover = args.length === 3 && keyword(args[2]) === "failover";
  if (args.length > 2 && !isFailover) throw SYNTAX;
  // PSYNC names the first byte that it wants, counting from 1.
  const place = args.length === 0 ? undefined : { id: args[0], offset: integerArg(args[1]) - 1 };
  if (isFailover) takeOver(replication, args[0]);
  if (replication.isCutOff) throw NO_LINK;
  replication.serve(client, place);
  return OK; // A replica's replies are off: it gets the stream instead.
}

function readFilter(value: string): Replconf["content"] {
  const words = splitWords(value);
  if (words === undefined) throw err("Missing rdb-filter-only values");
  const unknown = words.find((word) => keyword(word) !== "functions");
  if (unknown !== undefined) throw err(`Unsupported rdb-filter-only option: ${unknown.slice(0, 128)}`);
  return words.length > 0 ? "libraries" : "nothing";
}

function noteCapability(replconf: Replconf, name: string): void {
  if (name === "eof") {
    replconf.readsEndMark = true;
  } else if (name === "psync2") {
    replconf.followsNewId = true;
  } else if (name === "rdb-channel-repl") {
    replconf.isRedis8 = true;
    replconf.abilities |= REDIS_8_ABILITIES;
  } else if (name === ONELANE_CAPABILITY) {
    replconf.abilities = ALL_NEEDS;
  }
}

function configure(replication: ReplicationControls, client: HostClient, args: string[]): Reply {
  if (args.length % 2 !== 0) throw SYNTAX;
  const replconf = replication.replicas.replconfOf(client);
  for (let at = 0; at < args.length; at += 2) {
    const [option, value] = [args[at].toLowerCase(), args[at + 1]];
    if (option === "ack" || option === "getack") {
      const synced = args[at + 2]?.toLowerCase() === "fack" ? integerArg(args[at + 3]) : undefined;
      if (option === "ack") replication.acknowledged(client, integerArg(value), synced);
      client.skipReply();
      break;
    }
    if (option === "listening-port") {
      replconf.port = integerArg(value);
    } else if (option === "ip-address") {
      if (!/^[\w.:%-]{1,255}$/.test(value)) throw err("REPLCONF ip-address must be a host name or an IP address");
      replconf.host = value;
    } else if (option === "capa") {
      noteCapability(replconf, value.toLowerCase());
    } else if (option === "version") {
      // Of other servers, only Valkey sends this.
      if (!/^\d+\.\d+\.\d+$/.test(value)) throw err(`Unrecognized version format: ${value.slice(0, 128)}`);
      replconf.abilities |= abilitiesOfValkey(Number.parseInt(value, 10));
    } else if (option === "rdb-only") {
      replconf.wantsOnlyRdb = rangedArg(value, 0, 1) === 1;
    } else if (option === "rdb-filter-only") {
      replconf.content = readFilter(value);
    } else if (option === "rdb-no-compress" || option === "rdb-no-checksum") {
      // These options only save the primary work, so they can be ignored. The replica reads the file either way.
      rangedArg(value, 0, 1);
    } else {
      throw err(`Unrecognized REPLCONF option: ${args[at].slice(0, 128)}`);
    }
  }
  return OK;
}

const SYNC_FLAGS = ["admin", "noscript", "no_async_loading", "no_multi"] as const;

export const replicationCommands = (replication: ReplicationControls): GroupedSpec[] => [
  ...defineCommands("server", [
    ...["replicaof", "slaveof"].map((name) => ({
      name,
      summary: "Makes this server a replica of another, or a primary again.",
      syntax: "<host port | NO ONE>",
      arity: 3,
      flags: ["admin", "noscript", "stale", "no_async_loading"] as const,
      changesRole: true,
      run: (client: HostClient, args: string[]) => replicaOf(replication, client, args),
    })),
    {
      name: "psync",
      summary: "Sent by a replica, for the stream of writes from an offset, or else for all the data first.",
      syntax: "replicationid offset [FAILOVER]",
      arity: -3,
      flags: SYNC_FLAGS,
      needsConnection: true,
      run: (client, args) => sync(replication, client, args),
    },
    {
      name: "sync",
      summary: "Asks for all the data, and then the stream of writes.",
      arity: 1,
      flags: SYNC_FLAGS,
      needsConnection: true,
      run: (client, args) => sync(replication, client, args),
    },
    {
      name: "replconf",
      summary: "Sent by a replica, to describe itself and to say how far it is.",
      syntax: "[<option value>...]",
      arity: -1,
      flags: ["admin", "noscript", "loading", "stale", "allow_busy"],
      needsConnection: true,
      run: (client, args) => configure(replication, client, args),
    },
    {
      name: "role",
      summary: "Says whether this is a primary or a replica, and how far replication has come.",
      arity: 1,
      flags: ["noscript", "loading", "stale", "fast"],
      categories: ["admin", "dangerous"],
      isReversible: true,
      run: () => roleReply(replication),
    },
  ]),
  ...defineCommands("generic", [
    {
      name: "wait",
      summary: "Waits until a number of replicas have applied the writes so far, and counts those that have.",
      syntax: "numreplicas timeout",
      arity: 3,
      flags: ["blocking"],
      categories: ["connection"],
      isReversible: true,
      run(client, [count, timeout]) {
        if (replication.engine.life.isReplica) throw WAIT_ON_REPLICA;
        return replication.wait(client, integerArg(count), deadlineArg(client, timeout));
      },
    },
  ]),
];
