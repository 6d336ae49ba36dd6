import { afterCall } from "../../../base/after-call.js";
import { raceHook } from "../../socket/race-hook.js";
import type { Relay, Tap } from "../../stand-ins/relay.js";
import { asNobody } from "./actor.js";

/** The connections that were opened during a search, each with the requests that have set it up. */
export const lateConnections = new WeakMap<Relay, Buffer[]>();

/**
 * Holds a connection whose maker has died. The engine has forgotten it, and its client is told nothing, since the client
 * would try to reconnect. But an app may have made its one client on first use, and then others will use it later. So the
 * next write connects it again.
 */
export class Parked implements Tap {
  constructor(
    private readonly relay: Relay,
    /** The requests that have set the connection up, such as HELLO and SELECT. */
    private readonly setUp: readonly Buffer[],
    /** The replies that the client is still waiting for. */
    private readonly owed: readonly Buffer[],
  ) {}

  write(bytes: Buffer): void {
    const { relay } = this;
    asNobody(() => {
      relay.reconnect();
      for (const request of this.setUp) relay.connection.write(request);
      relay.connection.deliver();
    });
    for (const reply of this.owed) afterCall(() => relay.peer.receive(reply));
    relay.tap = undefined;
    if (raceHook.has("current")) lateConnections.set(relay, [...this.setUp]);
    relay.write(bytes);
  }

  end(): void {
    this.drop();
  }

  drop(): void {
    afterCall(() => this.relay.peer.hangUp(undefined));
  }

  receive(): void {}

  hangUp(): void {}
}
