import type { RedisOptions } from "ioredis";
import type { Driver } from "../engine/driver.js";
import { LocalSocket } from "./socket.js";

/** The class for ioredis's `Connector` option. ioredis makes one for each client, and asks it for sockets. */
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
    // A waiting request would keep the connection open for ever, whereas a real client gives up after a while.
    if (socket?.connection.client.isWaiting) socket.connection.client.disconnect();
  }

  /** ioredis calls this so that Sentinel's connector can check the server's role. Any role will do here. */
  check(): boolean {
    return true;
  }
}
