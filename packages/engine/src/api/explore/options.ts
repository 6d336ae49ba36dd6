import type { RedisOptions } from "ioredis";
import { invalidOption } from "../../base/coded-error.js";
import { checkOptions } from "../../base/option-types.js";
import type { RealRedis as Redis } from "../ioredis/real.js";

export type Racer = (redis: Redis, index: number) => unknown;

/** What each function has returned. One that has crashed gives undefined. */
type ResultsOf<Clients extends readonly Racer[], Crashes extends boolean> = {
  -readonly [At in keyof Clients]: Awaited<ReturnType<Clients[At]>> | (Crashes extends true ? undefined : never);
};

export interface ExploreOptions<
  Clients extends readonly Racer[] = readonly Racer[],
  Crashes extends boolean = boolean,
> {
  /** Runs before each order, on empty data. */
  readonly setup?: (redis: Redis) => unknown;
  /** The functions that race. Each gets its own connection and its index here. If one throws, the order fails. */
  readonly clients: Clients;
  /**
   * Runs after each order, and fails by throwing or by returning false. `crashed` is the index of the client that has
   * died, if any. With "serial", the data and results must be those of running the functions one after another.
   */
  readonly check?:
    | "serial"
    | ((
        redis: Redis,
        results: ResultsOf<Clients, Crashes>,
        order: { readonly crashed: number | undefined },
      ) => unknown);
  /** Also tries letting one client die between any two steps. */
  readonly crashes?: Crashes;
  /**
   * Also tries dropping a connection before its reply arrives, which makes ioredis send the command again. A number is
   * the most replies to lose in one order, and `true` means 1.
   */
  readonly loseReplies?: boolean | number;
  /** Also tries letting a key expire, or a time-out end, between any two steps. */
  readonly passTime?: boolean;
  /** Pass false if the functions affect each other only through Redis and `step`. Far fewer orders are then needed. */
  readonly sharesMemory?: boolean;
  /** The `token` of a failure, to run that order alone. */
  readonly replay?: string;
  /** The most orders to try. The default is 1,000. */
  readonly ordersMax?: number;
  /** No new order starts after this long. The default of 4,000 is within most test runners' time limit. */
  readonly durationMsMax?: number;
  /** How long the others wait for a client that awaits real input or output. The default is 500. */
  readonly patienceMs?: number;
  /** ioredis options for the given connections, such as `keyPrefix`, `scripts` or an address. */
  readonly redisOptions?: RedisOptions;
}

/** "keys" means every order that Redis and the calls in `step` can tell apart. "all" adds shared variables. */
export type Coverage = "all" | "keys" | "partial";

export interface Exploration {
  /** How many orders were tried. */
  readonly orders: number;
  readonly coverage: Coverage;
  /** Whether `coverage` is "all". */
  readonly isExhaustive: boolean;
  /** Says how many orders were tried, and why any were left out. */
  readonly summary: string;
}

const DEFAULTS = { ordersMax: 1000, durationMsMax: 4000, patienceMs: 500 };

/** @internal */
export type Plan = Omit<ExploreOptions, "loseReplies"> &
  typeof DEFAULTS & {
    readonly lossesMax: number;
    /** Whether a function may start only when no other is running. These orders are what "serial" compares with. */
    readonly isSerial?: boolean;
  };

/** @internal */
export function planFor(options: ExploreOptions): Plan {
  checkOptions(options, {
    setup: "function",
    clients: "array",
    check: typeof options?.check === "string" ? ["serial"] : "function",
    crashes: "boolean",
    loseReplies: typeof options?.loseReplies === "number" ? "number" : "boolean",
    passTime: "boolean",
    sharesMemory: "boolean",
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
