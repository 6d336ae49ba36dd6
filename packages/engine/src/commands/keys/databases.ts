import { err } from "../../base/protocol/errors.js";
import { OK } from "../../base/protocol/reply.js";
import type { Database } from "../../data/keyspace/database.js";
import { forbidInCluster } from "../../lane/cluster/rules.js";
import type { Client } from "../../lane/dispatch/client.js";
import { databaseAt, databaseIndexArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";

/** SYNC and ASYNC both take constant time, since the garbage collector frees the keys. */
function flush({ lane, role, isInExec }: Client, args: string[], databases: readonly Database[]): void {
  const options = new Options(args);
  const isAsync = options.accept("async");
  if (!isAsync) options.accept("sync");
  options.end();
  lane.modules.flushed(databases);
  // Redis 8.8 blocks the client of a SYNC flush where it can, so that client's invalidation comes before its reply.
  if (isAsync || isInExec || role !== "normal") lane.keyspace.flush(databases);
  else lane.beforeReply(() => lane.keyspace.flush(databases));
}

export const databaseCommands = defineCommands("server", [
  {
    name: "dbsize",
    summary: "Counts the keys in the selected database.",
    arity: 1,
    flags: ["readonly", "fast"],
    categories: ["keyspace"],
    run: ({ db }) => db.table.size,
  },
  {
    name: "flushdb",
    summary: "Deletes every key of the selected database.",
    syntax: "[ASYNC | SYNC]",
    arity: -1,
    flags: ["write"],
    categories: ["keyspace", "dangerous"],
    run(client, args) {
      flush(client, args, [client.db]);
      return OK;
    },
  },
  {
    name: "flushall",
    summary: "Deletes every key of every database.",
    syntax: "[ASYNC | SYNC]",
    arity: -1,
    flags: ["write"],
    categories: ["keyspace", "dangerous"],
    run(client, args) {
      const { lane } = client;
      flush(client, args, lane.keyspace.databases);
      const { current } = lane;
      lane.shared.undo.whenCommitted(() => lane.host.flushedAll?.(current?.connection));
      return OK;
    },
  },
  {
    name: "swapdb",
    summary: "Exchanges the keys of two databases.",
    syntax: "db db",
    arity: 3,
    flags: ["write", "fast"],
    categories: ["keyspace", "dangerous"],
    run(client, args) {
      forbidInCluster(client.lane, "SWAPDB");
      const first = databaseIndexArg(args[0], err("invalid first DB index"));
      const second = databaseIndexArg(args[1], err("invalid second DB index"));
      client.lane.keyspace.swap(databaseAt(client, first), databaseAt(client, second));
      return OK;
    },
  },
]);
