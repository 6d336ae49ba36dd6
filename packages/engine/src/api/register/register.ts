import { Socket } from "node:net";
import { addressOf, type Target } from "../../base/addresses.js";
import { isAllowed } from "../../base/allowed-addresses.js";
import { isClientFile, isOpenedByClient, isOpenedByCluster } from "../hooks/callers.js";
import { spareClientsFromFakeTimers } from "../hooks/fake-timers.js";
import { dialIn, hookSockets, whenTlsIsRequired } from "../hooks/sockets.js";
import { LocalSocket } from "../socket/local-socket.js";
import { guardRealServers } from "./guard.js";
import { answerLookups } from "./names.js";
import { addRegistration, type Registration, registrationFor } from "./realms.js";

function jestObject(): { isEnvironmentTornDown?(): boolean } | undefined {
  try {
    // biome-ignore lint/correctness/noUndeclaredDependencies: Jest supplies this module itself.
    return process.env.JEST_WORKER_ID === undefined ? undefined : require("@jest/globals").jest;
  } catch {
    return undefined; // This process has only inherited the variable.
  }
}

function newRegistration(): Registration {
  const dialled = new Set<string>();
  const isTornDown = jestObject()?.isEnvironmentTornDown;
  const isOver = () => isTornDown?.() === true;
  return {
    isOver,
    isAllowed: (target) => !isOver() && isAllowed(target),
    hasStandIn: (target) => dialled.has(addressOf(target)),
    dial(target, isClusterNode) {
      // A client that its test has left behind gets a socket that never connects, so that it falls silent.
      if (isOver()) return Object.assign(new Socket(), { connecting: true });
      dialled.add(addressOf(target));
      spareClientsFromFakeTimers();
      // The engine is loaded only now, so that a test file that uses no Redis does not pay for it.
      const accept = import("../stand-ins/registry.js").then(({ standIns }) => {
        if (isClusterNode) standIns().addNode(target);
        return standIns().acceptAt(target);
      });
      return new LocalSocket(target, accept);
    },
  };
}

/** Connects every Redis client in this realm to a stand-in, and stops those that cannot be connected. */
export function register(): void {
  addRegistration(newRegistration);
  hookSockets("register", ({ args: [options], callee }) => {
    const [registration, target] = [registrationFor(options), options as Target];
    const isOurs = registration && !dialIn(options) && isOpenedByClient(callee) && !registration.isAllowed(target);
    return isOurs ? registration.dial(target, isOpenedByCluster(callee)) : undefined;
  });
  guardRealServers();
  answerLookups();
  // This gets in the way of some spies, so it waits for a client. ioredis needs it before it asks for a socket.
  whenTlsIsRequired("timers", (file) => (file === undefined || isClientFile(file)) && spareClientsFromFakeTimers());
}
