import type { RedisOptions } from "ioredis";
import type { Target } from "../../base/addresses.js";
import { type Accept, LocalSocket } from "../socket/local-socket.js";
import { acceptOf } from "../socket/own-engine.js";
import { standIns } from "../stand-ins/registry.js";
import { primaryOf } from "../stand-ins/sentinel.js";
import type { StandIn } from "../stand-ins/stand-in.js";

export const targetOf = (options: RedisOptions): Target =>
  options.sentinels ? primaryOf(options.name ?? "") : options;

/** The class for ioredis's `Connector` option. ioredis makes one for each client, and asks it for sockets. */
export class LocalConnector {
  /** ioredis reads this if the socket has failed before it could add its own listeners. */
  firstError: Error | undefined;
  private socket: LocalSocket | undefined;
  private isWanted = false;

  constructor(protected readonly options: RedisOptions & { readonly engine?: unknown }) {}

  get standIn(): StandIn {
    return standIns().at(targetOf(this.options));
  }

  async connect(): Promise<LocalSocket> {
    this.isWanted = true;
    // As with a real socket, a client that disconnects in the turn in which it was made never connects.
    await undefined;
    if (!this.isWanted) throw new Error("Connection is closed.");
    this.socket = new LocalSocket(targetOf(this.options), this.accept());
    return this.socket.once("error", (error) => {
      this.firstError = error;
    });
  }

  disconnect(): void {
    this.isWanted = false;
    this.socket?.end();
  }

  /** ioredis calls this so that Sentinel's connector can check the server's role. Any role will do here. */
  check(): boolean {
    return true;
  }

  /** If this throws, as for an engine that is closed, ioredis gives up and fails its commands with the error. */
  protected accept(): Accept {
    const { options } = this;
    return options.engine === undefined ? standIns().acceptAt(targetOf(options)) : acceptOf(options.engine);
  }
}
