import type { Client } from "../../lane/client.js";
import { SYNTAX } from "../../protocol/errors.js";
import { NULL_ARRAY, type Reply } from "../../protocol/reply.js";
import { oneKey } from "../../table/key-specs.js";
import { StreamEditor } from "../../types/stream/editor.js";
import type { ReadonlyGroup } from "../../types/stream/group.js";
import { formatId } from "../../types/stream/id.js";
import { readStream } from "../../types/stream/stream.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { endArg, idArg, startArg } from "./arguments.js";
import { noSuchKeyOrGroup, reserveEntries, take } from "./replies.js";

function readGroup({ db }: Client, [key, name]: string[]): ReadonlyGroup {
  const group = readStream(db, key)?.groups.get(name);
  if (group === undefined) throw noSuchKeyOrGroup(key, name);
  return group;
}

function summary({ pending, consumers }: ReadonlyGroup): Reply {
  const { first, last } = pending;
  if (first === undefined || last === undefined) return [0, null, null, NULL_ARRAY];
  const owners = take(consumers.ascending(), Infinity, (consumer) => consumer.pending.size > 0);
  const counts = owners.map((consumer) => [consumer.name, String(consumer.pending.size)]);
  return [pending.size, formatId(first.id), formatId(last.id), counts];
}

function details(client: Client, args: string[]): Reply {
  if (args.length < 5 || args.length > 8) throw SYNTAX;
  const options = new Options(args, 2);
  const minIdleMs = options.accept("idle") ? integerArg(options.next()) : 0;
  if (options.remaining < 3) throw SYNTAX;
  const [startText, endText, countText, owner] = options.rest();
  const count = integerArg(countText);
  const start = startArg(startText);
  const end = endArg(endText);

  const group = readGroup(client, args);
  const { nowMs } = client.lane;
  const candidates = (owner === undefined ? group : group.consumers.get(owner))?.pending.ascending(start) ?? [];
  const found = take(candidates, count, ({ id, deliveredAtMs }) =>
    id > end ? "stop" : minIdleMs === 0 || nowMs - deliveredAtMs >= minIdleMs,
  );
  reserveEntries(client.lane, found.length);
  return found.map(({ id, consumerName, deliveredAtMs, deliveryCount }) => [
    formatId(id),
    consumerName,
    Math.max(nowMs - deliveredAtMs, 0),
    deliveryCount,
  ]);
}

export const streamPendingCommands = defineCommands("stream", [
  {
    name: "xpending",
    summary: "Sums up or lists the entries that a group has delivered and that are not yet acknowledged.",
    syntax: "key group [[IDLE min-idle-time] start end count [consumer]]",
    arity: -3,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: (client, args) => (args.length === 2 ? summary(readGroup(client, args)) : details(client, args)),
  },
  {
    name: "xack",
    summary: "Takes entries off a group's pending list.",
    syntax: "key group id...",
    arity: -4,
    flags: ["write", "fast"],
    keys: oneKey("RW update"),
    run({ db }, args) {
      db.countRead(args[0]);
      const stream = new StreamEditor(db, args[0]);
      const group = stream.current?.groups.get(args[1]);
      if (group === undefined) return 0;
      const ids = args.slice(2).map((text) => idArg(text));
      return ids.filter((id) => stream.acknowledge(group, id)).length;
    },
  },
]);
