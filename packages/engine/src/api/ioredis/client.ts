import { type RedisOptions as RealOptions, Redis as RealRedis } from "ioredis";
import { toByteString } from "../../base/text/bytes.js";
import { applySettings } from "../../border/options.js";
import type { CommandFilter, Fault, FaultOptions, Recording } from "../../border/testing/types.js";
import { afterCall, type Driver } from "../engine/driver.js";
import { LocalConnector } from "./connector.js";
import { AddressConnector } from "./engines.js";
import { type SeedData, seed } from "./seed.js";

export type RedisOptions = RealOptions & {
  /** Keys to put into the client's database, under its `keyPrefix`. */
  readonly data?: SeedData;
  /** Sets the engine's `notify-keyspace-events`. */
  readonly notifyKeyspaceEvents?: string;
};

type Address = number | string | undefined;

/** What ioredis keeps private, in versions 5 and 6 alike. */
interface Internals {
  connector: LocalConnector;
  status: string;
  emit(event: string, argument: unknown): boolean;
}

const driverOf = (redis: RealRedis): Driver => (redis as unknown as Internals).connector.driver;

/**
 * Replaces ioredis's method, which emits through `process.nextTick`. Jest fakes that along with the timers, so a client
 * would never say that it is ready.
 * @internal
 */
export function setStatus(this: Internals, status: string, argument: unknown): void {
  this.status = status;
  afterCall(() => this.emit(status, argument));
}

/** An engine in this process never loads or moves, so these checks would only slow each test file. */
const SHORT_HANDSHAKE = { enableReadyCheck: false, maintNotifications: "disabled" };

/** Overrides any option that would open a real socket, and auto-pipelining, which would only add a wait. */
function withLocalConnector(args: readonly (Address | RedisOptions)[]): unknown[] {
  const isOptions = (arg: unknown): arg is RedisOptions => typeof arg === "object" && arg !== null;
  const options: RedisOptions = Object.assign({}, ...args.filter(isOptions).reverse());
  const Connector = options.Connector?.prototype instanceof LocalConnector ? options.Connector : AddressConnector;
  const local = { ...SHORT_HANDSHAKE, ...options, Connector, enableAutoPipelining: false };
  // ioredis prefers the first argument that gives an option, so the options must stay in their position.
  return args.some(isOptions) ? args.map((arg) => (isOptions(arg) ? local : arg)) : [...args.slice(0, 2), local];
}

/** Your own ioredis, talking to an engine in this process. Clients with the same host and port share an engine. */
export class Redis extends RealRedis {
  static override createClient(...args: (Address | RedisOptions)[]): Redis {
    return new Redis(...args);
  }

  constructor(...args: (Address | RedisOptions)[]) {
    super(...(withLocalConnector(args) as []));
    const { data, notifyKeyspaceEvents, db = 0, keyPrefix = "" } = this.options as RedisOptions;
    // Otherwise `duplicate` would write the data again, over any later changes.
    delete (this.options as { data?: SeedData }).data;
    const driver = driverOf(this);
    if (data) seed(driver.core, data, db, keyPrefix);
    if (notifyKeyspaceEvents) applySettings(driver.core.settings, { "notify-keyspace-events": notifyKeyspaceEvents });
  }

  /** An app's credentials are for its real server, so they are ignored until the test sets a password or user. */
  override connect(callback?: (error?: Error | null) => void): Promise<void> {
    const connecting = super.connect(callback);
    const { access } = driverOf(this).core;
    const user = access.find(toByteString(this.options.username || "default")) ?? access.defaultUser;
    if (this.condition && user === access.defaultUser && access.isOpen) this.condition.auth = undefined;
    return connecting;
  }

  /** Makes commands fail, wait or lose their connection, for every client that shares this client's engine. */
  inject(fault: FaultOptions): Fault {
    return driverOf(this).inject(fault);
  }

  /** Records the commands that this client's engine runs from now on, also inside transactions and scripts. */
  record(filter: CommandFilter = {}): Recording {
    return driverOf(this).record(filter);
  }
}

// These methods have different types in ioredis 5 and 6, so the class does not declare them.
Object.assign(Redis.prototype, {
  setStatus,
  duplicate(this: Redis, override?: RedisOptions) {
    return new Redis({ ...this.options, ...override });
  },
});
