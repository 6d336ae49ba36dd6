import { showAddress } from "@onelane/engine/border";

const LOOPBACK_FOR = new Map(Object.entries({ "0.0.0.0": "127.0.0.1", "::": "::1" }));

/** Where a client on this machine finds a listener. */
export const reachableHost = (host: string) => LOOPBACK_FOR.get(host) ?? host;

export const reachableAddress = (host: string, port: number) => showAddress(reachableHost(host), port);
