// Each kind of node-redis client keeps the options for its sockets in another place. These functions add `DIAL` there.
import { parseTarget, type Target } from "../../base/addresses.js";
import { invalidOption } from "../../base/coded-error.js";
import { spareClientsFromFakeTimers } from "../hooks/fake-timers.js";
import { DIAL, type Dial, honourDialOption } from "../hooks/sockets.js";
import { LocalSocket } from "../socket/local-socket.js";
import { acceptOf } from "../socket/own-engine.js";
import { standIns } from "../stand-ins/registry.js";

/** The options that we read or change, as node-redis 4 to 6 have them. */
export interface Options {
  readonly engine?: unknown;
  readonly url?: string;
  readonly socket?: Target;
  readonly rootNodes?: readonly Options[];
  readonly defaults?: Options;
  readonly nodeClientOptions?: Options;
  readonly sentinelClientOptions?: Options;
  readonly databases?: readonly { readonly options?: Options }[];
}

export type Localize = (options: Options) => Options;

const RECONNECT_DELAY_MS = 50;

const dialStandIn: Dial = (target) => new LocalSocket(target, standIns().acceptAt(target));

function socketOptionsFor(options: Options): object {
  const { engine, socket } = options;
  if (!("engine" in options)) {
    spareClientsFromFakeTimers();
    return { ...socket, [DIAL]: dialStandIn };
  }
  acceptOf(engine);
  const dial: Dial = (target) => new LocalSocket(target, (peer) => acceptOf(engine)(peer));
  // An engine that is closed never comes back, and trying for ever would keep the program from ending.
  const reconnectStrategy = (_retries: number, cause?: NodeJS.ErrnoException) =>
    cause?.code === "closed" ? cause : RECONNECT_DELAY_MS;
  return { reconnectStrategy, ...socket, [DIAL]: dial };
}

export function localClient(options: Options = {}): Options {
  honourDialOption();
  // These notifications are for a server that moves. To ask for them, node-redis would look the host up.
  return { ...options, maintNotifications: "disabled", socket: socketOptionsFor(options) } as Options;
}

function refuseEngine({ engine }: Options): void {
  if (engine !== undefined) throw invalidOption("Only createClient and createClientPool take the option 'engine'");
}

export function localCluster(options: Options): Options {
  refuseEngine(options);
  const nodes = options.rootNodes?.map(({ url, socket }) => (url && parseTarget(url)) || { ...socket }) ?? [];
  standIns().cluster(nodes);
  return { ...options, nodeAddressMap: undefined, defaults: localClient(options.defaults) } as Options;
}

export function localSentinel(options: Options): Options {
  refuseEngine(options);
  return {
    ...options,
    nodeAddressMap: undefined,
    nodeClientOptions: localClient(options.nodeClientOptions),
    sentinelClientOptions: localClient(options.sentinelClientOptions),
  } as Options;
}
