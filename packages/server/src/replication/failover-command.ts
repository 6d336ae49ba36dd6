import type { Address, EngineCore, Reply } from "@onelane/engine/border";
import { defineCommands, err, type GroupedSpec, integerArg, OK, Options, SYNTAX } from "@onelane/engine/kit";
import type { Failover, FailoverRequest } from "./failover.js";

function parseRequest(args: readonly string[]): FailoverRequest {
  let target: Address | undefined;
  let timeoutMs: number | undefined;
  let isForced = false;
  for (const options = new Options(args); options.remaining > 0; ) {
    if (timeoutMs === undefined && options.accept("timeout")) {
      timeoutMs = integerArg(options.next());
      if (timeoutMs <= 0) throw err("FAILOVER timeout must be greater than 0");
    } else if (target === undefined && options.accept("to")) {
      target = { host: options.next(), port: integerArg(options.next()) };
    } else if (!isForced && options.accept("force")) {
      isForced = true;
    } else {
      throw SYNTAX;
    }
  }
  return { target, timeoutMs, isForced };
}

function run(engine: EngineCore, failover: Failover, args: readonly string[]): Reply {
  if (engine.settings.values["cluster-enabled"]) throw err("FAILOVER not allowed in cluster mode.");
  if (args.length === 1 && new Options(args).accept("abort")) {
    if (!failover.isUnderWay) throw err("No failover in progress.");
    failover.abort("FAILOVER ABORT was sent");
  } else {
    failover.begin(parseRequest(args));
  }
  return OK;
}

export const failoverCommands = (engine: EngineCore, failover: Failover): GroupedSpec[] =>
  defineCommands("server", [
    {
      name: "failover",
      summary: "Holds writes back until a replica has caught up, and then swaps roles with it.",
      syntax: "[TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]",
      arity: -1,
      flags: ["admin", "noscript", "stale"],
      run: (_client, args) => run(engine, failover, args),
    },
  ]);
