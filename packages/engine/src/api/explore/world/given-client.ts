import type { RedisOptions } from "ioredis";
import type { RealRedis } from "../../ioredis/real.js";
import type { Accept } from "../../socket/local-socket.js";
import { Relay } from "../../stand-ins/relay.js";
import type { StandIn } from "../../stand-ins/stand-in.js";

export type NewClient = (standIn: StandIn, options: RedisOptions | undefined) => RealRedis;

/** An app that has only node-redis can still race its own clients. Only a use of the given connection is an error. */
const missing = (cause: unknown): NewClient => {
  const get = () => {
    throw new Error(
      "The connection that explore gives to a function needs ioredis. Install it, or use your own client",
      { cause },
    );
  };
  return () => new Proxy({}, { get }) as RealRedis;
};

/** Returns a maker of the connections that the functions are given. */
export async function loadClient(): Promise<NewClient> {
  try {
    const [{ Redis }, { LocalConnector }] = [
      await import("../../ioredis/client.js"),
      await import("../../ioredis/connector.js"),
    ];
    class Connector extends LocalConnector {
      override get standIn(): StandIn {
        return Reflect.get(this.options, STAND_IN)();
      }

      protected override accept(): Accept {
        return (peer) => new Relay(this.standIn, peer, undefined);
      }
    }
    const quick = { disableClientInfo: true, retryStrategy: () => 0 };
    return (standIn, options) => new Redis({ ...quick, ...options, Connector, [STAND_IN]: () => standIn } as object);
  } catch (error) {
    return missing(error);
  }
}

/** The option that leads a client, and each `duplicate` of it, to its engine. */
const STAND_IN = "onelaneStandIn";
