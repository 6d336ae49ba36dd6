import type net from "node:net";
import type { SecureContextOptions, Server, TLSSocket } from "node:tls";
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { SettingValues } from "@onelane/engine/border";
import { OperatorError } from "../operator-error.js";
import { listenerTlsOptions, loadTls } from "./tls-options.js";

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** One I/O thread's TLS servers, one for each address. They follow the certificates that `TlsReloader` sends. */
export class TlsListeners {
  private readonly servers: Server[] = [];
  private readonly firstOptions: SecureContextOptions;

  constructor(
    private readonly settings: SettingValues,
    private readonly renewals: MessagePort,
  ) {
    if (settings["tls-auth-clients-user"] !== "off") {
      const danger = "clients would get the default user's rights in place of their own";
      throw new OperatorError(
        `tls-auth-clients-user is not supported, and ${danger}. Turn it off, and have them use AUTH`,
      );
    }
    this.firstOptions = listenerTlsOptions(settings);
    renewals.on("message", (options: SecureContextOptions) => this.renew(options));
  }

  createServer(socketOptions: net.ServerOpts, accept: (socket: net.Socket) => void): net.Server {
    const policy = this.settings["tls-auth-clients"];
    const options = {
      ...socketOptions,
      ...this.firstOptions,
      requestCert: policy !== "no",
      rejectUnauthorized: policy === "yes",
      handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    };
    const server = loadTls().createServer(options, (socket: TLSSocket) => {
      // Under "optional" a client may show no certificate, but not a bad one.
      if (socket.authorized || socket.getPeerX509Certificate() === undefined) accept(socket);
      else socket.destroy();
    });
    this.servers.push(server);
    // A client that has had its OK from CONFIG SET may connect before this thread's event loop has come to the message.
    server.prependListener("connection", () => this.catchUp());
    return server.on("tlsClientError", (_error, socket) => socket.destroy());
  }

  private catchUp(): void {
    for (let next = receiveMessageOnPort(this.renewals); next; next = receiveMessageOnPort(this.renewals))
      this.renew(next.message);
  }

  private renew(options: SecureContextOptions): void {
    for (const server of this.servers) server.setSecureContext(options);
  }
}
