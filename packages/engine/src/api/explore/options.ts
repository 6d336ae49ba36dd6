import type { RedisOptions } from "ioredis";
import { invalidOption } from "../../base/coded-error.js";
import { checkOptions } from "../../base/option-types.js";
import type { RealRedis as Redis } from "../ioredis/real.js";

export interface ExploreOptions<Result = unknown> {
  /** Runs before each order, on an empty engine. */
  readonly setup?: (redis: Redis) => unknown;
  /** The functions that race. Each gets its own connection and its index here. If one throws, the order fails. */
  readonly clients: readonly ((redis: Redis, index: number) => Result | Promise<Result>)[];
  /** Runs after each order, with what the clients have returned. It fails by throwing, or by returning false. */
  readonly check?: (redis: Redis, results: Result[]) => unknown;
  /**
   * Also tries dropping a connection before its reply arrives, which makes ioredis send the command again. A number is
   * the most replies to lose in one order, and `true` means 1.
   */
  readonly loseReplies?: boolean | number;
  /** Also tries letting time pass between any two commands, until a key expires or a blocked command times out. */
  readonly passTime?: boolean;
  /** The `token` of a failure, to run that order alone. */
  readonly replay?: string;
  /** The most orders to try. The default is 1,000. */
  readonly ordersMax?: number;
  /** No new order starts after this long. The default of 4,000 is within most test runners' time limit. */
  readonly durationMsMax?: number;
  /** How long the others wait for a client that awaits something other than Redis. The default is 500. */
  readonly patienceMs?: number;
  /** ioredis options for every connection, such as `keyPrefix` or `scripts`. */
  readonly redisOptions?: RedisOptions;
}

export interface Exploration {
  /** How many orders were tried. */
  readonly orders: number;
  /** Whether every possible order was tried. */
  readonly isExhaustive: boolean;
  /** A sentence that says how many orders were tried, and why any were left out. */
  readonly summary: string;
}

const DEFAULTS = { ordersMax: 1000, durationMsMax: 4000, patienceMs: 500 };

/** @internal */
export type Plan = Omit<ExploreOptions, "loseReplies"> & typeof DEFAULTS & { readonly lossesMax: number };

/** @internal */
export function planFor(options: ExploreOptions): Plan {
  checkOptions(options, {
    setup: "function",
    clients: "array",
    check: "function",
    loseReplies: typeof options?.loseReplies === "number" ? "number" : "boolean",
    passTime: "boolean",
    replay: "string",
    ordersMax: "number",
    durationMsMax: "number",
    patienceMs: "number",
    redisOptions: "object",
  });
  const { clients, loseReplies = false } = options;
  if (!clients?.length || !clients.every((client) => typeof client === "function")) {
    throw invalidOption("The option 'clients' must be a list of functions, each of which takes a connection");
  }
  const bounds = { ...DEFAULTS };
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    bounds[name] = options[name] ?? DEFAULTS[name];
    if (!(bounds[name] > 0)) throw invalidOption(`The option '${name}' must be above 0`);
  }
  if (!(Number(loseReplies) >= 0)) throw invalidOption("The option 'loseReplies' must be 0 or more");
  return { ...options, ...bounds, lossesMax: Number(loseReplies) };
}
