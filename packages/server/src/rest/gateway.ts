// Upstash's REST protocol. Each request becomes RESP on a connection of its own, so the rules for clients apply.
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { readBody } from "./body.js";
import { Exchange } from "./exchange.js";
import { MemorySocket } from "./memory-socket.js";
import { Refusal } from "./refusal.js";
import { errorJson } from "./replies.js";
import { METHODS, RequestHead } from "./request.js";
import { Response } from "./response.js";

/** A shorter body is read before its token has been accepted, which saves a round trip to the engine. */
const UNTRUSTED_BODY_BYTES_MAX = 16 * 1024;
/** The most memory that all requests under way may hold. Requests of up to 16 KiB are served even beyond it. */
const HELD_BYTES_MAX = 256 * 2 ** 20;
/** Limits the requests that a client may send on one connection without waiting for responses. */
const QUEUED_REQUESTS_MAX = 32;

const HTTP_OPTIONS = {
  maxHeaderSize: 16 * 1024,
  headersTimeout: 10_000,
  requestTimeout: 60_000,
  keepAliveTimeout: 60_000,
  connectionsCheckingInterval: 1000,
  keepAlive: true,
  keepAliveInitialDelay: 60_000,
};

const declaredBytes = ({ headers }: IncomingMessage) =>
  headers["transfer-encoding"] === undefined ? Number(headers["content-length"] ?? 0) : Infinity;

/** Connects a socket to the engine as a client that has the address of `origin` and logs in with the token. */
export type Connect = (socket: MemorySocket, origin: Socket, token: string) => void;

/** Serves every address that REST listens on, so that the limits hold for them together. */
export class RestGateway {
  private readonly queues = new WeakMap<Socket, { length: number; last: Promise<unknown> }>();
  private connectionCount = 0;
  private heldBytes = 0;

  constructor(
    private readonly connect: Connect,
    private readonly connectionsMax: number,
  ) {}

  createServer(): Server {
    const { createServer } = process.getBuiltinModule("node:http"); // Loading it would slow every start.
    const server = createServer(HTTP_OPTIONS, (request, response) => this.enqueue(request, response));
    return server.on("connection", (socket) => {
      socket.once("close", () => this.connectionCount--);
      if (++this.connectionCount > this.connectionsMax) socket.destroy();
    });
  }

  /** The requests of one HTTP connection run in turn, each once the response before it has gone. */
  private enqueue(request: IncomingMessage, response: ServerResponse): void {
    const { socket } = request;
    const queue = this.queues.get(socket) ?? { length: 0, last: Promise.resolve() };
    this.queues.set(socket, queue);
    if (++queue.length > QUEUED_REQUESTS_MAX) socket.destroy();
    queue.last = queue.last.then(async () => {
      if (!socket.destroyed) await this.respond(request, response);
      queue.length--;
    });
  }

  private async respond(request: IncomingMessage, http: ServerResponse): Promise<void> {
    const response = new Response(http, request.socket);
    try {
      await this.serve(request, response);
    } catch (error) {
      // One of the two connections has been lost. The client must see that, as a client of RESP would.
      if (!(error instanceof Refusal)) return void http.destroy();
      if (error.status === 405) http.setHeader("Allow", METHODS.join(", "));
      response.begin(error.status, "json");
      response.write(errorJson(error.message));
      // The rest of the body is discarded, or a client that is still sending would never read the refusal.
      request.resume();
    }
    await response.end();
  }

  private async serve(request: IncomingMessage, response: Response): Promise<void> {
    const head = new RequestHead(request);
    const origin = request.socket;
    const socket = new MemorySocket();
    const [closeSocket, closeOrigin] = [() => socket.destroy(), () => origin.destroy()];
    origin.once("close", closeSocket);
    socket.once("close", closeOrigin);
    let ownBytes = 0;
    const hold = (bytes: number) => {
      ownBytes += bytes;
      this.heldBytes += bytes;
      if (this.heldBytes > HELD_BYTES_MAX && ownBytes > UNTRUSTED_BODY_BYTES_MAX)
        throw new Refusal("ERR Too many large requests are under way", 503);
    };
    const exchange = new Exchange(socket, response, head.format);
    try {
      this.connect(socket, origin, head.token);
      if (declaredBytes(request) > UNTRUSTED_BODY_BYTES_MAX) await exchange.awaitLogin();
      await exchange.answer(head.callWith(await readBody(request, hold), hold));
    } catch (error) {
      // A bad token is reported in preference to any other error.
      if (error instanceof Refusal) await exchange.awaitLogin();
      throw error;
    } finally {
      this.heldBytes -= ownBytes;
      origin.off("close", closeSocket);
      socket.off("close", closeOrigin).destroy();
    }
  }
}
