import type { RedisOptions as RealOptions } from "ioredis";
import { invalidOption } from "../../base/coded-error.js";
import type { CommandFilter, Fault, FaultOptions, Recording } from "../../border/testing/types.js";
import type { Engine } from "../engine/engine.js";
import { spareClientsFromFakeTimers } from "../hooks/fake-timers.js";
import { acceptOf } from "../socket/own-engine.js";
import type { SeedData } from "../stand-ins/seed.js";
import { LocalConnector } from "./connector.js";
import { queueFirstCommands } from "./first-commands.js";
import { RealRedis } from "./real.js";

export type RedisOptions = RealOptions & {
  /** Your own engine, in place of a stand-in. The client then behaves as it would with a server. */
  readonly engine?: Engine;
  /** Keys to put into the client's database, under its `keyPrefix`. */
  readonly data?: SeedData;
  /** Sets the engine's `notify-keyspace-events`. */
  readonly notifyKeyspaceEvents?: string;
};

type Address = number | string | undefined;

/** A stand-in never loads or moves, so these checks would only slow each test file. */
const SHORT_HANDSHAKE = { enableReadyCheck: false, maintNotifications: "disabled" };

const isOptions = (arg: unknown): arg is RedisOptions => typeof arg === "object" && arg !== null;

function defaultsFor(options: RedisOptions): object {
  // An engine that is undefined is a mistake, and a stand-in in its place would store nothing.
  if (!("engine" in options)) {
    spareClientsFromFakeTimers();
    return SHORT_HANDSHAKE;
  }
  acceptOf(options.engine);
  const forTests = (["data", "notifyKeyspaceEvents"] as const).find((name) => options[name] !== undefined);
  if (forTests) throw invalidOption(`The option '${forTests}' is for tests, and cannot be used with 'engine'`);
  // The ready check stays, because it makes the client wait while `attach` is loading the data.
  return { maintNotifications: "disabled" };
}

/** Overrides any option that would open a real socket, and auto-pipelining, which would only add a wait. */
function withLocalConnector(args: readonly (Address | RedisOptions)[]): unknown[] {
  const options: RedisOptions = Object.assign({}, ...args.filter(isOptions).reverse());
  const Connector = options.Connector?.prototype instanceof LocalConnector ? options.Connector : LocalConnector;
  const local = { ...defaultsFor(options), ...options, Connector, enableAutoPipelining: false };
  // ioredis prefers the first argument that gives an option, so the options must stay in their position.
  return args.some(isOptions) ? args.map((arg) => (isOptions(arg) ? local : arg)) : [...args.slice(0, 2), local];
}

const standInOf = (redis: Redis) => (redis as unknown as { connector: LocalConnector }).connector.standIn;
const engineOf = (redis: Redis) => (redis.options as RedisOptions).engine ?? standInOf(redis);

/** Your own ioredis, talking to an engine in this process. Clients with the same address share a stand-in engine. */
export class Redis extends RealRedis {
  static override createClient(...args: (Address | RedisOptions)[]): Redis {
    return new Redis(...args);
  }

  constructor(...args: (Address | RedisOptions)[]) {
    super(...(withLocalConnector(args) as []));
    const options = this.options as RedisOptions;
    if (options.engine !== undefined) return;
    const { data } = options;
    // Otherwise `duplicate` would write the data again, over any later changes.
    Reflect.deleteProperty(options, "data");
    standInOf(this).prepare({ ...options, data });
    queueFirstCommands(this);
  }

  /** Makes commands fail, wait or lose their connection, for every client that shares this client's engine. */
  inject(fault: FaultOptions): Fault {
    return engineOf(this).inject(fault);
  }

  /** Records the commands that this client's engine runs from now on, also inside transactions and scripts. */
  record(filter: CommandFilter = {}): Recording {
    return engineOf(this).record(filter);
  }
}

// This method has different types in ioredis 5 and 6, so the class does not declare it.
Object.assign(Redis.prototype, {
  duplicate(this: Redis, override?: RedisOptions) {
    return new Redis({ ...this.options, ...override });
  },
});
