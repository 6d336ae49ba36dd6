import { Socket } from "node:net";
import { addressOf, type Target } from "../../base/addresses.js";
import { isAllowed } from "../../base/allowed-addresses.js";
import { perRealm } from "../../base/per-realm.js";
import { isOpenedByClient } from "../hooks/callers.js";
import { spareClientsFromFakeTimers } from "../hooks/fake-timers.js";
import { dialIn, hookSockets } from "../hooks/sockets.js";
import { LocalSocket } from "../socket/local-socket.js";
import { guardRealServers } from "./guard.js";
import { answerLookups } from "./names.js";
import { addRegistration, type Registration, registrationFor } from "./realms.js";

/** Jest passes this to every module that it loads. */
declare const jest: { isEnvironmentTornDown?(): boolean } | undefined;

function newRegistration(): Registration {
  const dialled = new Set<string>();
  const isOver = () => typeof jest !== "undefined" && jest.isEnvironmentTornDown?.() === true;
  return {
    isOver,
    isAllowed,
    hasStandIn: (target) => dialled.has(addressOf(target)),
    dial(target: Target) {
      // A client that its test has left behind gets a socket that never connects, so that it falls silent.
      if (isOver()) return Object.assign(new Socket(), { connecting: true });
      dialled.add(addressOf(target));
      // The engine is loaded only now, so that a test file that uses no Redis does not pay for it.
      const accept = import("../stand-ins/registry.js").then(({ standIns }) => standIns().acceptAt(target));
      return new LocalSocket(target, accept);
    },
  };
}

/** Connects every Redis client in this realm to a stand-in, and stops those that cannot be connected. */
export function register(): void {
  addRegistration(perRealm("registration", newRegistration));
  hookSockets("register", ({ args: [options], proceed, callee }) => {
    const [registration, target] = [registrationFor(options), options as Target];
    const isOurs = registration && !dialIn(options) && isOpenedByClient(callee) && !registration.isAllowed(target);
    return isOurs ? registration.dial(target) : proceed();
  });
  guardRealServers();
  answerLookups();
  spareClientsFromFakeTimers();
}
