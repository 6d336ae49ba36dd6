import type { RespConnection } from "../engine/resp-connection.js";
import type { Link, Peer } from "../socket/local-socket.js";
import { raceHook } from "../socket/race-hook.js";
import type { StandIn } from "./stand-in.js";

/** Gets all that passes through a relay, in both directions, and decides when to pass it on. */
export type Tap = Link & Omit<Peer, "unreadBytes">;

/** Joins a client to a stand-in. The race finder can put a tap between the two at any time. */
export class Relay implements Link, Peer {
  /** The engine's end. */
  connection: RespConnection;
  tap: Tap | undefined;

  constructor(
    readonly standIn: StandIn,
    /** The client's end. */
    readonly peer: Peer,
    private readonly address: string | undefined,
  ) {
    this.connection = standIn.accept(this, address);
    raceHook.get("current")?.claim(this, true);
  }

  /** Replaces the engine's end, without the client noticing. */
  reconnect(): void {
    this.connection = this.standIn.accept(this, this.address);
  }

  write(bytes: Buffer): void {
    if (this.tap === undefined) raceHook.get("current")?.claim(this);
    (this.tap ?? this.connection).write(bytes);
  }

  end(): void {
    (this.tap ?? this.connection).end();
  }

  drop(): void {
    (this.tap ?? this.connection).drop();
  }

  unreadBytes(): number {
    return this.peer.unreadBytes();
  }

  receive(bytes: Buffer): void {
    (this.tap ?? this.peer).receive(bytes);
  }

  hangUp(error: Error | undefined): void {
    (this.tap ?? this.peer).hangUp(error);
  }
}
