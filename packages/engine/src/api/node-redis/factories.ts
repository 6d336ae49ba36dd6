import * as real from "redis";
import type { Engine } from "../engine/engine.js";
import { type Localize, localClient, localCluster, localSentinel, type Options } from "./options.js";

type Real = typeof real;
/** The type of a function that only later versions of node-redis have. */
type IfPresent<Name extends string> = Real extends Record<Name, infer Factory> ? Factory : undefined;

interface WithEngine {
  /** Your own engine, in place of a stand-in. The client then behaves as it would with a server. */
  readonly engine: Engine;
}

type None = Record<never, never>;

/** It uses only the type parameters that every version of node-redis has. */
type CreateOnEngine = <
  Modules extends real.RedisModules = None,
  Functions extends real.RedisFunctions = None,
  Scripts extends real.RedisScripts = None,
>(
  options: real.RedisClientOptions<Modules, Functions, Scripts> & WithEngine,
) => real.RedisClientType<real.RedisDefaultModules & Modules, Functions, Scripts>;

// biome-ignore lint/suspicious/noTsIgnore: Only with version 4 is there an error. Only a JSDoc stays in our types.
/** @ts-ignore Version 4 has no pools. */
type Pool = [real.RedisPoolOptions, real.RedisClientPoolType];
type PoolOnEngine = (options: real.RedisClientOptions & WithEngine, poolOptions?: Partial<Pool[0]>) => Pool[1];

interface Duplicable {
  duplicate?(overrides?: Options): Duplicable;
}

/** `duplicate({ socket })` replaces the socket's options as a whole, so the copy would connect to a real server. */
function keepCopiesLocal(client: Duplicable, options: Options, localize: Localize): Duplicable {
  const { duplicate } = client;
  if (duplicate === undefined) return client;
  client.duplicate = function (this: Duplicable, overrides = {}) {
    const merged = localize({ ...options, ...overrides });
    // Only what differs is passed on, since the client knows more of its own options than we do.
    const changed = Object.entries(merged).filter(([name]) => name in overrides || "engine" in overrides);
    return keepCopiesLocal(duplicate.call(this, Object.fromEntries(changed)), merged, localize);
  };
  return client;
}

type Factory = (options: Options, ...rest: unknown[]) => unknown;

function wrap<Wrapped>(name: string, make: (create: Factory) => Factory): Wrapped {
  const create: Factory | undefined = Reflect.get(real, name);
  return (create && make(create)) as Wrapped;
}

const single =
  (localize: Localize) =>
  (create: Factory): Factory =>
  (options = {}, ...rest) =>
    keepCopiesLocal(create(localize(options), ...rest) as Duplicable, options, localize);

type Member = NonNullable<Options["databases"]>[number];

interface Group {
  readonly controller: Record<"addDatabase" | "replaceDatabase", (...args: unknown[]) => unknown>;
}

/** For the clients that fail over between several databases, to which more can be added later. */
const several =
  (localize: Localize) =>
  (create: Factory): Factory =>
  (options) => {
    const local = (member: Member) => ({ ...member, options: localize(member.options ?? {}) });
    const group = create({ ...options, databases: options.databases?.map(local) }) as Group;
    for (const method of ["addDatabase", "replaceDatabase"] as const) {
      const original = group.controller[method].bind(group.controller);
      group.controller[method] = (...args) => original(...args.with(-1, local(args.at(-1) as Member)));
    }
    return group;
  };

export const createClient: Real["createClient"] & CreateOnEngine = wrap("createClient", single(localClient));
export const createClientPool: IfPresent<"createClientPool"> & PoolOnEngine = wrap(
  "createClientPool",
  single(localClient),
);
export const createCluster: Real["createCluster"] = wrap("createCluster", single(localCluster));
export const createSentinel: IfPresent<"createSentinel"> = wrap("createSentinel", single(localSentinel));

export const createMultiDbClient: IfPresent<"createMultiDbClient"> = wrap("createMultiDbClient", several(localClient));
export const createMultiDbClientPool: IfPresent<"createMultiDbClientPool"> = wrap(
  "createMultiDbClientPool",
  several(localClient),
);
export const createMultiDbCluster: IfPresent<"createMultiDbCluster"> = wrap(
  "createMultiDbCluster",
  several(localCluster),
);
export const createMultiDbSentinel: IfPresent<"createMultiDbSentinel"> = wrap(
  "createMultiDbSentinel",
  several(localSentinel),
);
