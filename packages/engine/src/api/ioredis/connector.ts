import type { RedisOptions } from "ioredis";
import type { Driver } from "../engine/driver.js";
import { LocalSocket } from "./socket.js";

/** What ioredis takes as its `Connector` option. It makes one for each client, and asks it for each of its sockets. */
export abstract class LocalConnector {
  socket: LocalSocket | undefined;
  private isWanted = false;

  constructor(protected readonly options: RedisOptions) {}

  /** The engine that the client talks to. */
  abstract readonly driver: Driver;

  protected open = () => new LocalSocket(this.driver, `${this.options.host}:${this.options.port}`);

  async connect(): Promise<LocalSocket> {
    this.isWanted = true;
    // As with a real socket, a client that disconnects in the turn in which it was made never connects.
    await undefined;
    if (!this.isWanted) throw new Error("Connection is closed.");
    this.socket = this.open();
    return this.socket;
  }

  disconnect(): void {
    this.isWanted = false;
    const { socket } = this;
    socket?.end();
    // A request that is held back would keep the connection open, where a real client gives up after a while.
    if (socket?.connection.client.isWaiting) socket.connection.client.disconnect();
  }

  /** Sentinel's connector looks at the server's role here. */
  check(): boolean {
    return true;
  }
}
