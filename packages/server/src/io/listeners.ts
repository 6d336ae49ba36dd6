import { once } from "node:events";
import { chmodSync, rmSync, statSync } from "node:fs";
import type { Server as HttpServer } from "node:http";
import net from "node:net";
import type { MessagePort } from "node:worker_threads";
import { fromByteString, type SettingValues, showAddress } from "@onelane/engine/border";
import type { Endpoint } from "../channel/messages.js";
import type { Peer } from "../channel/records.js";
import { OperatorError } from "../operator-error.js";
import { RestGateway } from "../rest/gateway.js";
import { descriptorOf, type Socket } from "./direct.js";
import { TlsListeners } from "./tls-listeners.js";

const WILDCARDS = new Map(Object.entries({ "*": "0.0.0.0", "::*": "::" }));
const ABSENT_ADDRESS_CODES = new Set(["EADDRNOTAVAIL", "EAFNOSUPPORT", "EPROTONOSUPPORT"]);
const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true };

function peerOf(socket: net.Socket, unixPath?: string): Peer {
  if (unixPath !== undefined) return { address: `${unixPath}:0`, localAddress: `${unixPath}:0`, isLocal: true };
  return {
    address: showAddress(socket.remoteAddress, socket.remotePort),
    localAddress: showAddress(socket.localAddress, socket.localPort),
    isLocal: /^(?:127\.|::1$|::ffff:127\.)/.test(socket.remoteAddress ?? ""),
  };
}

/** The system would cut a longer path short without a word, and listen on some other file. */
function checkSocketPath(path: string): void {
  const bytesMax = { linux: 107, win32: 256 }[process.platform as string] ?? 103;
  const bytes = Buffer.byteLength(path);
  if (bytes > bytesMax) throw new Error(`unixsocket is ${bytes} bytes long, and this system takes at most ${bytesMax}`);
}

/** A crash leaves the socket's file behind. One that still answers belongs to a running server, and stays. */
async function removeStaleSocket(path: string): Promise<void> {
  if (!statSync(path, { throwIfNoEntry: false })?.isSocket()) return;
  const probe = net.connect(path);
  await once(probe, "connect").catch(() => rmSync(path));
  probe.destroy();
}

interface Listener {
  readonly server: net.Server;
  /** With the port that was picked, if any. */
  readonly where: net.ListenOptions | Pick<Endpoint, "fd">;
}

/** Opens the TCP, TLS, Unix and REST listeners that the settings ask for. */
export class Listeners {
  private readonly rest: RestGateway;
  private tls: TlsListeners | undefined;
  private readonly listeners: Listener[] = [];
  private isClosed = false;

  constructor(
    private readonly settings: SettingValues,
    private readonly tlsRenewals: MessagePort,
    private readonly accept: (socket: Socket, peer: Peer) => void,
  ) {
    this.rest = new RestGateway(
      (socket, origin, token) => accept(socket, { ...peerOf(origin), token }),
      settings.maxclients,
    );
  }

  async open(picksFreePort: boolean): Promise<Endpoint[]> {
    const { port, "tls-port": tlsPort, unixsocket, "rest-port": restPort, "rest-token": restToken } = this.settings;
    if (restPort !== 0 && restToken === "") throw new OperatorError("rest-port needs a rest-token");
    const endpoints = [
      ...(port !== 0 || picksFreePort ? await this.openPort("tcp", port) : []),
      ...(tlsPort !== 0 ? await this.openPort("tls", tlsPort) : []),
      ...(unixsocket !== "" ? [await this.openUnix(fromByteString(unixsocket))] : []),
      ...(restPort !== 0 || (picksFreePort && restToken !== "") ? await this.openPort("rest", restPort) : []),
    ];
    if (endpoints.length === 0)
      throw new OperatorError("Nothing to listen on: set port, tls-port, unixsocket or rest-port");
    return endpoints;
  }

  /** Accepts on another thread's listeners too. They must stay open until the process ends, as each thread would close them. */
  async share(endpoints: readonly Endpoint[]): Promise<void> {
    for (const { kind, host, fd } of endpoints) await this.listen(kind, host, { fd });
  }

  /** Frees the ports, and ends the connections of HTTP clients. */
  close(): void {
    this.isClosed = true;
    for (const { server } of this.listeners) {
      if (server.listening) server.close();
      (server as Partial<HttpServer>).closeAllConnections?.();
    }
  }

  /** Undoes `close`. */
  async reopen(): Promise<void> {
    this.isClosed = false;
    for (const listener of this.listeners) if (!listener.server.listening) await this.bind(listener);
  }

  private async openPort(kind: Endpoint["kind"], wantedPort: number): Promise<Endpoint[]> {
    const endpoints: Endpoint[] = [];
    for (const word of this.settings.bind) {
      const name = word.replace(/^-/, "");
      const host = WILDCARDS.get(name) ?? name;
      const port = endpoints[0]?.port ?? wantedPort;
      try {
        const server = await this.listen(kind, host, { host, port, ipv6Only: true });
        endpoints.push({ kind, host, port: (server.address() as net.AddressInfo).port, fd: descriptorOf(server) });
      } catch (error) {
        const { code = "" } = error as NodeJS.ErrnoException;
        if (name === word || !ABSENT_ADDRESS_CODES.has(code)) throw cannotListen(showAddress(host, port), error);
      }
    }
    return endpoints;
  }

  private async openUnix(path: string): Promise<Endpoint> {
    try {
      checkSocketPath(path);
      await removeStaleSocket(path);
      const server = await this.listen("unix", path, { path });
      return { kind: "unix", host: path, port: 0, fd: descriptorOf(server) };
    } catch (error) {
      throw cannotListen(path, error);
    }
  }

  private async listen(kind: Endpoint["kind"], host: string, where: Listener["where"]): Promise<net.Server> {
    const server = this.createServer(kind, host);
    await this.bind({ server, where });
    const picked = "port" in where && { port: (server.address() as net.AddressInfo).port };
    this.listeners.push({ server, where: { ...where, ...picked } });
    // A failed accept, as when descriptors run out, costs that one connection.
    return server.on("error", () => {});
  }

  private async bind({ server, where }: Listener): Promise<void> {
    const { "tcp-backlog": backlog, unixsocketperm } = this.settings;
    await once(server.listen({ ...where, backlog }), "listening");
    if ("path" in where && where.path && unixsocketperm !== 0) chmodSync(where.path, unixsocketperm);
  }

  private createServer(kind: Endpoint["kind"], host: string): net.Server {
    // A TLS handshake can end after its listener has been closed.
    const accept = (socket: net.Socket) =>
      this.isClosed ? socket.destroy() : this.accept(socket, peerOf(socket, kind === "unix" ? host : undefined));
    if (kind === "tls") {
      this.tls ??= new TlsListeners(this.settings, this.tlsRenewals);
      return this.tls.createServer(SOCKET_OPTIONS, accept);
    }
    if (kind === "rest") return this.rest.createServer();
    return net.createServer({ ...SOCKET_OPTIONS, pauseOnConnect: true }, accept);
  }
}

function cannotListen(where: string, error: unknown): OperatorError {
  const { code, message } = error as NodeJS.ErrnoException;
  return new OperatorError(
    `Cannot listen on ${where}: ${code === "EADDRINUSE" ? "the address is already in use" : message}`,
    code === "EADDRINUSE" ? "address-in-use" : "cannot-listen",
  );
}
