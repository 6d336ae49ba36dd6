import { forbidInCluster } from "../../cluster/rules.js";
import { err } from "../../protocol/errors.js";
import { OK } from "../../protocol/reply.js";
import { databaseAt, databaseIndexArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";

/** Both modes take constant time, since the garbage collector frees the keys. */
function checkFlushMode(args: string[]): void {
  const options = new Options(args);
  if (!options.accept("async")) options.accept("sync");
  options.end();
}

export const databaseCommands = defineCommands("server", [
  {
    name: "dbsize",
    summary: "Counts the keys in the selected database.",
    syntax: "",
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
    run({ db, lane }, args) {
      checkFlushMode(args);
      lane.keyspace.flush([db]);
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
    run({ lane }, args) {
      checkFlushMode(args);
      lane.keyspace.flush();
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
