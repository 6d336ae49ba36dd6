import { err, SUBCOMMAND_MISUSED } from "../base/protocol/errors.js";
import { pushReply, type Reply, severalReplies } from "../base/protocol/reply.js";
import { matchesGlob } from "../base/text/glob.js";
import type { Client } from "../lane/dispatch/client.js";
import type { SubscriptionKind } from "../lane/messaging/pubsub.js";
import { type CommandSpec, defineCommands } from "./define.js";

/** How the commands for one kind of subscription are named and described. */
const FAMILIES = {
  channel: { prefix: "", placeholder: "channel", noun: "channels" },
  pattern: { prefix: "p", placeholder: "pattern", noun: "the channels that match patterns" },
  shard: { prefix: "s", placeholder: "shardchannel", noun: "shard channels" },
} as const;

/** Shard channels are counted apart from the rest. */
function confirmation({ subscriptions }: Client, kind: SubscriptionKind, verb: string, name: string | null): Reply {
  if (subscriptions === undefined) return pushReply([verb, name, 0]);
  const { channel, pattern, shard } = subscriptions;
  return pushReply([verb, name, kind === "shard" ? shard.size : channel.size + pattern.size]);
}

function subscribe(kind: SubscriptionKind): CommandSpec {
  const { prefix, placeholder, noun } = FAMILIES[kind];
  const verb = `${prefix}subscribe`;
  return {
    name: verb,
    summary: `Starts listening to ${noun}.`,
    syntax: `${placeholder}...`,
    arity: -2,
    flags: ["denyoom", "pubsub", "noscript", "loading", "stale"],
    shardChannels: kind === "shard" ? "all" : undefined,
    isAllowedWhileSubscribed: true,
    needsConnection: true,
    run(client, names) {
      const { pubsub } = client.lane;
      if (kind === "shard" && client.isInExec) throw err("SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
      pubsub.checkRoom(client, kind, names);
      const confirmations = names.map((name) => {
        pubsub.subscribe(client, kind, name);
        return confirmation(client, kind, verb, name);
      });
      return severalReplies(confirmations);
    },
  };
}

function unsubscribe(kind: SubscriptionKind): CommandSpec {
  const { prefix, placeholder, noun } = FAMILIES[kind];
  const verb = `${prefix}unsubscribe`;
  return {
    name: verb,
    summary: `Stops listening to ${noun}: those given, or all.`,
    syntax: `[${placeholder}...]`,
    arity: -1,
    flags: ["pubsub", "noscript", "loading", "stale"],
    shardChannels: kind === "shard" ? "all" : undefined,
    isAllowedWhileSubscribed: true,
    needsConnection: true,
    run(client, given) {
      const names = given.length > 0 ? given : [...(client.subscriptions?.[kind] ?? [])];
      const confirmations = names.map((name) => {
        client.lane.pubsub.unsubscribe(client, kind, name);
        return confirmation(client, kind, verb, name);
      });
      return severalReplies(names.length > 0 ? confirmations : [confirmation(client, kind, verb, null)]);
    },
  };
}

function publish(kind: "channel" | "shard"): CommandSpec {
  const { prefix, placeholder } = FAMILIES[kind];
  return {
    name: `${prefix}publish`,
    summary: `Sends a message on one of the ${FAMILIES[kind].noun}, and counts its receivers.`,
    syntax: `${placeholder} message`,
    arity: 3,
    flags: ["pubsub", "loading", "stale", "fast", "may_replicate"],
    shardChannels: kind === "shard" ? "first" : undefined,
    isReversible: true,
    run({ lane }, args) {
      lane.pubsub.relay?.(`${prefix}publish`, args);
      return lane.pubsub.publish(kind, args[0], args[1]);
    },
  };
}

const INQUIRY = { flags: ["pubsub", "loading", "stale"], isReversible: true } as const;

function inquiries(kind: "channel" | "shard"): CommandSpec[] {
  const { placeholder, noun } = FAMILIES[kind];
  const prefix = kind === "shard" ? "shard" : "";
  return [
    {
      ...INQUIRY,
      name: `pubsub|${prefix}channels`,
      summary: `Lists the ${noun} that have subscribers.`,
      syntax: "[pattern]",
      arity: -2,
      run({ lane }, args) {
        if (args.length > 1) throw SUBCOMMAND_MISUSED;
        const names = [...lane.pubsub.subscribers[kind].names()];
        return args.length === 0 ? names : names.filter((name) => matchesGlob(args[0], name));
      },
    },
    {
      ...INQUIRY,
      name: `pubsub|${prefix}numsub`,
      summary: `Counts the subscribers of ${noun}.`,
      syntax: `[${placeholder}...]`,
      arity: -2,
      run: ({ lane }, names) => names.flatMap((name) => [name, lane.pubsub.subscribers[kind].get(name)?.size ?? 0]),
    },
  ];
}

export const pubsubCommands = defineCommands("pubsub", [
  ...(["channel", "pattern", "shard"] as const).flatMap((kind) => [subscribe(kind), unsubscribe(kind)]),
  ...(["channel", "shard"] as const).flatMap((kind) => [publish(kind), ...inquiries(kind)]),
  {
    ...INQUIRY,
    name: "pubsub|numpat",
    summary: "Counts the patterns that have subscribers.",
    arity: 2,
    run: ({ lane }) => lane.pubsub.subscribers.pattern.size,
  },
]);
