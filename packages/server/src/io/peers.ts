// Connections that this server opens to other servers.
import { connect, isIP, type Socket } from "node:net";
import type { SecureContextOptions } from "node:tls";
import type { Address } from "@onelane/engine/border";
import { loadTls } from "./tls-options.js";

/** An error on the socket is met by whoever next reads or writes it. */
export function connectToPeer({ host, port }: Address, tls: SecureContextOptions | undefined): Socket {
  if (port === 0) throw new Error("nothing can listen on port 0");
  const socket = tls === undefined ? connect({ host, port }) : connectSecurely({ host, port }, tls);
  socket.on("error", () => {}).setNoDelay(true);
  return socket;
}

function connectSecurely({ host, port }: Address, tls: SecureContextOptions): Socket {
  return loadTls().connect({
    ...tls,
    host,
    port,
    // Proxies choose a server by this name. Node sends none unless told to, and TLS forbids an address here.
    servername: isIP(host) === 0 ? host : undefined,
    // Left out, this could be turned off by NODE_TLS_REJECT_UNAUTHORIZED.
    rejectUnauthorized: true,
    // As in Redis, the authority vouches for the peer, whatever its name: Sentinel knows nodes by their addresses.
    checkServerIdentity: () => undefined,
  });
}
