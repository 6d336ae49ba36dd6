// Keeps the Redis clients that we cannot connect to an engine from reaching a real server.
import { Socket } from "node:net";
import { addressOf, REDIS_PORT, type Target } from "../../base/addresses.js";
import { afterCall } from "../../base/after-call.js";
import { codedError } from "../../base/coded-error.js";
import { hook } from "../hooks/sockets.js";
import { currentRegistration } from "./realms.js";

/** How every request in Redis's protocol starts. */
const RESP_REQUEST = /^\*\d+(\r|$)/;
const START_BYTES = 16;

function refusal(target: Target): Error {
  const address = addressOf(target);
  return codedError(
    "real-redis",
    `onelane/register has stopped a Redis client from reaching ${address}. It can connect only ioredis, iovalkey and ` +
      "node-redis 4 or later to Onelane, and only if they are not bundled. Give this client a server from startServer, " +
      `or call allow("${address}") from onelane/testing to let it reach the real one`,
  );
}

/** `socket.connect` takes options, a port and a host, or a path. `net.connect` passes it the options in an array. */
function targetOf([first, host]: unknown[]): Target {
  if (typeof first === "object" && first !== null) return Array.isArray(first) ? first[0] : first;
  if (Number.isNaN(Number(first))) return { path: String(first) };
  return { port: Number(first), host: typeof host === "string" ? host : undefined };
}

const startOf = (chunk: string | Buffer) =>
  typeof chunk === "string" ? chunk.slice(0, START_BYTES) : chunk.toString("latin1", 0, START_BYTES);

/** A Redis can be on any port, and some other protocols wait for the server to speak. So the first write must tell. */
function checkFirstWrite(socket: Socket, target: Target): void {
  const { _write, _writev } = socket;
  const isRefused = (chunks: (string | Buffer)[], done: (error: Error) => void) => {
    Object.assign(socket, { _write, _writev });
    const isRedis = RESP_REQUEST.test(chunks.slice(0, START_BYTES).map(startOf).join(""));
    if (isRedis) done(refusal(target));
    return isRedis;
  };
  socket._write = (chunk, encoding, done) => isRefused([chunk], done) || _write.call(socket, chunk, encoding, done);
  socket._writev = (writes, done) => {
    const chunks = writes.map(({ chunk }) => chunk);
    if (!isRefused(chunks, done)) _writev?.call(socket, writes, done);
  };
}

/** Fails later, as a connection does. The caller may still set the socket up, and its writes wait meanwhile. */
function refuse(socket: Socket, target: Target): Socket {
  afterCall(() => socket.destroy(refusal(target)));
  return Object.assign(socket, { connecting: true });
}

export function guardRealServers(): void {
  hook(Socket.prototype, "connect", "register", ({ args, self }) => {
    const [registration, socket, target] = [currentRegistration(), self as Socket, targetOf(args)];
    if (registration === undefined || registration.isAllowed(target)) return undefined;
    if (Number(target.port) === REDIS_PORT || registration.hasStandIn(target)) return refuse(socket, target);
    checkFirstWrite(socket, target);
    return undefined;
  });
}
