import { wrongArity } from "../../base/protocol/errors.js";
import { OK, Status } from "../../base/protocol/reply.js";
import { forbidInCluster } from "../../lane/cluster/rules.js";
import { databaseAt, databaseIndexArg } from "../arguments.js";
import { defineCommands } from "../define.js";

const PONG = new Status("PONG");

export const sessionCommands = defineCommands("connection", [
  {
    name: "ping",
    summary: "Answers PONG, or repeats a message.",
    syntax: "[message]",
    arity: -1,
    flags: ["fast"],
    needsConnection: false,
    isReversible: true,
    isAllowedWhileSubscribed: true,
    run(client, args) {
      if (args.length > 1) throw wrongArity("ping");
      if (client.isListeningOnly) return ["pong", args[0] ?? ""];
      return args.length === 0 ? PONG : args[0];
    },
  },
  {
    name: "echo",
    summary: "Repeats a message.",
    syntax: "message",
    arity: 2,
    flags: ["loading", "stale", "fast"],
    needsConnection: false,
    isReversible: true,
    run: (_client, [message]) => message,
  },
  {
    name: "select",
    summary: "Switches to another database.",
    syntax: "db",
    arity: 2,
    flags: ["loading", "stale", "fast"],
    isReversible: true,
    run(client, [index]) {
      const dbIndex = databaseIndexArg(index);
      if (dbIndex !== 0) forbidInCluster(client.lane, "SELECT");
      client.db = databaseAt(client, dbIndex);
      return OK;
    },
  },
  {
    name: "reset",
    summary: "Returns the connection to the state of a new one.",
    arity: 1,
    flags: ["noscript", "loading", "stale", "fast", "no_auth", "allow_busy"],
    isNeverQueued: true,
    isAllowedWhileSubscribed: true,
    run(client) {
      client.reset();
      return new Status("RESET");
    },
  },
  {
    name: "quit",
    summary: "Closes the connection.",
    arity: -1,
    flags: ["noscript", "loading", "stale", "fast", "no_auth", "allow_busy"],
    isNeverQueued: true,
    isAllowedWhileSubscribed: true,
    run(client) {
      client.lane.afterReply(() => client.lane.disconnect(client));
      return OK;
    },
  },
]);
