import { clip, err } from "../base/protocol/errors.js";
import { mapReply, OK, type Reply, Verbatim } from "../base/protocol/reply.js";
import type { NodeView } from "../lane/cluster/node.js";
import { SLOT_COUNT, slotOfKey } from "../lane/cluster/slots.js";
import type { Client } from "../lane/dispatch/client.js";
import { integerArg } from "./arguments.js";
import { type CommandSpec, defineCommands, inquiry } from "./define.js";

const viewNode = ({ lane, sender }: Client) => lane.clusterNode.viewFrom(sender.connection);

const DISABLED = err("This instance has cluster support disabled");
const LAST_SLOT = SLOT_COUNT - 1;

const STATE = {
  cluster_state: "ok",
  cluster_slots_assigned: SLOT_COUNT,
  cluster_slots_ok: SLOT_COUNT,
  cluster_slots_pfail: 0,
  cluster_slots_fail: 0,
  cluster_known_nodes: 1,
  cluster_size: 1,
  cluster_current_epoch: 0,
  cluster_my_epoch: 0,
  cluster_stats_messages_sent: 0,
  cluster_stats_messages_received: 0,
  total_cluster_links_buffer_limit_exceeded: 0,
};

function slots(client: Client): Reply {
  const { endpoint, port, id, ip, hostname } = viewNode(client);
  const preferred = client.lane.settings.values["cluster-preferred-endpoint-type"];
  const others = Object.entries({ ip, hostname }).filter(([kind, name]) => kind !== preferred && name !== "");
  return [[0, LAST_SLOT, [endpoint, port, id, mapReply(others.flat())]]];
}

function shards(client: Client): Reply {
  const { endpoint, port, id, ip, hostname } = viewNode(client);
  const node = {
    id,
    port,
    ip,
    endpoint: endpoint ?? "",
    ...(hostname === "" ? {} : { hostname }),
    role: "master",
    "replication-offset": client.lane.host.figures?.().replicationOffset ?? 0,
    health: "online",
  };
  return [mapReply(["slots", [0, LAST_SLOT], "nodes", [mapReply(Object.entries(node).flat())]])];
}

/** The port after the `@` is for the bus between nodes. We have no bus, so it is 0. */
function nodeLine({ id, ip, port, hostname }: NodeView): string {
  return `${id} ${ip}:${port}@0${hostname && `,${hostname}`} myself,master - 0 0 0 connected 0-${LAST_SLOT}\n`;
}

/** Keys are not indexed by slot, which would cost every write, so this looks at them all. */
function* keysInSlot({ db: { table } }: Client, slot: number, countMax = Infinity): Generator<string> {
  for (let row = 0, left = countMax; row < table.size && left > 0; row++) {
    if (slotOfKey(table.keyAt(row)) !== slot) continue;
    left--;
    yield table.keyAt(row);
  }
}

const isSlot = (slot: number) => slot >= 0 && slot <= LAST_SLOT;

const INQUIRY = inquiry(["loading", "stale"]);
const ROUTING = { needsConnection: true, arity: 1, categories: ["connection"], run: () => OK } as const;

const SPECS: CommandSpec[] = [
  { ...INQUIRY, name: "cluster|slots", summary: "Gives the range of slots and the node that serves it.", run: slots },
  { ...INQUIRY, name: "cluster|shards", summary: "Describes the one shard and its node.", run: shards },
  {
    ...INQUIRY,
    name: "cluster|nodes",
    summary: "Describes the node in one line.",
    run: (client) => new Verbatim(nodeLine(viewNode(client))),
  },
  {
    ...INQUIRY,
    name: "cluster|info",
    summary: "Gives the state of the cluster.",
    run: () => new Verbatim(Object.entries(STATE).reduce((text, field) => `${text}${field.join(":")}\r\n`, "")),
  },
  { ...INQUIRY, name: "cluster|myid", summary: "Gives the node's ID.", run: (client) => viewNode(client).id },
  {
    ...INQUIRY,
    name: "cluster|myshardid",
    summary: "Gives the shard's ID.",
    run: (client) => viewNode(client).shardId,
  },
  { ...INQUIRY, name: "cluster|links", summary: "Lists the links to other nodes: none.", run: () => [] },
  {
    name: "cluster|replicas",
    summary: "Lists a node's replicas within the cluster: none.",
    syntax: "node-id",
    arity: 3,
    flags: ["admin", "loading", "stale"],
    run(client, [id]) {
      if (id !== viewNode(client).id) throw err(`Unknown node ${clip(id)}`);
      return [];
    },
  },
  {
    ...INQUIRY,
    name: "cluster|keyslot",
    summary: "Gives the slot that a key belongs in.",
    syntax: "key",
    arity: 3,
    run: (_client, [key]) => slotOfKey(key),
  },
  {
    name: "cluster|countkeysinslot",
    summary: "Counts the keys in a slot. It looks at every key.",
    syntax: "slot",
    arity: 3,
    flags: ["stale"],
    run(client, args) {
      const slot = integerArg(args[0]);
      if (!isSlot(slot)) throw err("Invalid slot");
      let count = 0;
      for (const _key of keysInSlot(client, slot)) count++;
      return count;
    },
  },
  {
    name: "cluster|getkeysinslot",
    summary: "Lists some keys of a slot. It may look at every key.",
    syntax: "slot count",
    arity: 4,
    flags: ["stale"],
    run(client, args) {
      const [slot, count] = args.map((arg) => integerArg(arg));
      if (!isSlot(slot) || count < 0) throw err("Invalid slot or number of keys");
      return [...keysInSlot(client, slot, count)];
    },
  },
  {
    name: "cluster|reset",
    summary: "Is always refused: the one node must keep every slot.",
    syntax: "[HARD | SOFT]",
    arity: -2,
    flags: ["admin", "stale", "noscript"],
    run: () => err("CLUSTER RESET is not supported: this node always owns every slot"),
  },
  // These three commands only affect redirections, and a node that owns every slot never redirects.
  {
    ...ROUTING,
    name: "readonly",
    summary: "Says that a cluster client is content to read from replicas.",
    flags: ["loading", "stale", "fast"],
  },
  { ...ROUTING, name: "readwrite", summary: "Takes READONLY back.", flags: ["loading", "stale", "fast"] },
  { ...ROUTING, name: "asking", summary: "Says that a cluster client follows an ASK redirection.", flags: ["fast"] },
];

export const clusterCommands = defineCommands(
  "cluster",
  SPECS.map((spec) => ({
    ...spec,
    isReversible: true,
    run: (client, args) => (client.lane.isCluster ? spec.run(client, args) : DISABLED),
  })),
);
