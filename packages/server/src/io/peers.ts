// Connections that this server opens to other servers.
import { connect, type Socket } from "node:net";
import { connect as connectTls, type SecureContextOptions } from "node:tls";
import type { Address, SettingValues } from "@onelane/engine/host";
import { tlsOptions } from "./tls-options.js";

/** This server shows its own certificate, and checks the peer's. */
export const peerTlsOptions = (values: SettingValues): SecureContextOptions =>
  tlsOptions({ ...values, "tls-auth-clients": "yes" });

/** An error on the socket is met by whoever next reads or writes it. */
export function connectToPeer({ host, port }: Address, tls: SecureContextOptions | undefined): Socket {
  if (port === 0) throw new Error("nothing can listen on port 0");
  // As in Redis, the authority vouches for the peer, whatever its name: Sentinel knows nodes by their addresses.
  const socket: Socket =
    tls === undefined
      ? connect({ host, port })
      : connectTls({ ...tls, host, port, checkServerIdentity: () => undefined });
  socket.on("error", () => {}).setNoDelay(true);
  return socket;
}
