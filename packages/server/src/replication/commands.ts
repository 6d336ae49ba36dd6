import {
  type Client,
  deadlineArg,
  defineCommands,
  err,
  type GroupedSpec,
  InvalidSetting,
  integerArg,
  OK,
  type Reply,
  ReplyError,
  Status,
  SYNTAX,
  type Wait,
} from "@onelane/engine/internal";
import type { Followers } from "./primary/followers.js";

const ALREADY_FOLLOWING = new Status("OK Already connected to specified master");
const NO_LINK = new ReplyError("NOMASTERLINK Can't SYNC while not connected with my master");
const WAIT_ON_REPLICA = err(
  "WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to " +
    "be writable (which is not the default) writes to replicas are just local and are not propagated.",
);

/** What the commands ask of replication. Declaring them touches none of it. */
export interface ReplicationControls {
  readonly followers: Followers;
  /** Whether this is a replica that has lost its primary. */
  readonly isCutOff: boolean;
  /** Acts on the setting `replicaof`. */
  takeRole(): void;
  serve(client: Client, place?: { readonly id: string; readonly offset: number }): void;
  acknowledged(client: Client, appliedOffset: number, syncedOffset: number | undefined): void;
  wait(client: Client, replicaCount: number, deadlineMs: number): Reply | Wait;
  describeRole(): Reply;
}

function readAddress({ lane }: Client, host: string, port: string) {
  if (!/^(?:one|\d+)$/i.test(port)) throw err("Invalid master port");
  try {
    return lane.settings.parse("replicaof", `${host} ${port}`);
  } catch (error) {
    throw error instanceof InvalidSetting ? err(error.message) : error;
  }
}

function replicaOf(replication: ReplicationControls, client: Client, [host, port]: string[]): Reply {
  const { lane } = client;
  if (lane.isCluster) throw err("REPLICAOF not allowed in cluster mode.");
  if (client.link !== undefined) throw err("Command is not valid when client is a replica.");
  const address = readAddress(client, host, port);
  const before = lane.settings.values.replicaof;
  if (address && before?.port === address.port && before.host.toLowerCase() === address.host.toLowerCase()) {
    return ALREADY_FOLLOWING;
  }
  lane.settings.set("replicaof", address);
  // A transaction is one unit of one history, so the role changes only once it has ended.
  lane.afterReply(() => replication.takeRole());
  return OK;
}

function sync(replication: ReplicationControls, client: Client, args: string[]): Reply {
  if (client.link !== undefined) return OK;
  if (replication.isCutOff) throw NO_LINK;
  if (args.length > 2) throw SYNTAX;
  // PSYNC names the first byte that it wants, counting from 1.
  replication.serve(client, args.length === 0 ? undefined : { id: args[0], offset: integerArg(args[1]) - 1 });
  return OK; // A replica's replies are off: it gets the stream instead.
}

function configure(replication: ReplicationControls, client: Client, args: string[]): Reply {
  if (args.length % 2 !== 0) throw SYNTAX;
  const greeting = replication.followers.greetingOf(client);
  for (let at = 0; at < args.length; at += 2) {
    const [option, value] = [args[at].toLowerCase(), args[at + 1]];
    if (option === "ack" || option === "getack") {
      const synced = args[at + 2]?.toLowerCase() === "fack" ? integerArg(args[at + 3]) : undefined;
      if (option === "ack") replication.acknowledged(client, integerArg(value), synced);
      if (client.replyMode === "on" && !client.isInExec) client.replyMode = "skip-one";
      break;
    }
    if (option === "listening-port") {
      greeting.port = integerArg(value);
    } else if (option === "ip-address") {
      if (!/^[\w.:%-]{1,255}$/.test(value)) throw err("REPLCONF ip-address must be a host name or an IP address");
      greeting.host = value;
    } else if (option === "capa") {
      greeting.readsEndMark ||= value.toLowerCase() === "eof";
      greeting.followsNewId ||= value.toLowerCase() === "psync2";
    } else if (option === "rdb-only") {
      greeting.wantsOnlyRdb = integerArg(value) !== 0;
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
      run: (client: Client, args: string[]) => replicaOf(replication, client, args),
    })),
    {
      name: "psync",
      summary: "Sent by a replica, for the stream of writes from an offset, or else for all the data first.",
      syntax: "replicationid offset",
      arity: -3,
      flags: SYNC_FLAGS,
      run: (client, args) => sync(replication, client, args),
    },
    {
      name: "sync",
      summary: "Asks for all the data, and then the stream of writes.",
      syntax: "",
      arity: 1,
      flags: SYNC_FLAGS,
      run: (client, args) => sync(replication, client, args),
    },
    {
      name: "replconf",
      summary: "Sent by a replica, to describe itself and to say how far it is.",
      syntax: "[<option value>...]",
      arity: -1,
      flags: ["admin", "noscript", "loading", "stale", "allow_busy"],
      run: (client, args) => configure(replication, client, args),
    },
    {
      name: "role",
      summary: "Says whether this is a primary or a replica, and how far replication has come.",
      syntax: "",
      arity: 1,
      flags: ["noscript", "loading", "stale", "fast"],
      categories: ["admin", "dangerous"],
      isReversible: true,
      run: () => replication.describeRole(),
    },
  ]),
  ...defineCommands("generic", [
    {
      name: "wait",
      summary: "Waits until a number of replicas have applied the writes so far, and counts those that have.",
      syntax: "numreplicas timeout",
      arity: 3,
      flags: [],
      categories: ["connection"],
      isReversible: true,
      run(client, [count, timeout]) {
        if (client.lane.conditions.isReplica) throw WAIT_ON_REPLICA;
        return replication.wait(client, integerArg(count), deadlineArg(client, timeout, "milliseconds"));
      },
    },
  ]),
];
