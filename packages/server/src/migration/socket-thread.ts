// The entry of the thread that holds MIGRATE's sockets. The engine's thread blocks during that command, so its own
// event loop could not serve them. This one takes single steps for it, and leaves time-outs to it.
import { once } from "node:events";
import type { Socket } from "node:net";
import { workerData } from "node:worker_threads";
import { Doorbell } from "../channel/doorbell.js";
import { connectToPeer } from "../io/peers.js";
import type { Answer, Order, Outcome, SocketThreadStart, Step } from "./protocol.js";

const { port, doorbell: doorbellMemory }: SocketThreadStart = workerData;
const doorbell = new Doorbell(doorbellMemory);
/** A socket is read only on demand, so a target that talks without being asked piles nothing up. */
const opened = new Map<number, { readonly socket: Socket; readonly chunks: AsyncIterator<Buffer> }>();

/** Resolves to the bytes that it has read, if any. */
async function take(step: Step): Promise<string | undefined> {
  if (step.type === "start") return;
  if (step.type === "open") {
    const socket = connectToPeer(step.address, step.tls);
    opened.set(step.socketId, { socket, chunks: socket[Symbol.asyncIterator]() });
    await once(socket, step.tls === undefined ? "connect" : "secureConnect");
    return;
  }
  const open = opened.get(step.socketId);
  if (open === undefined) throw new Error("The socket is not open");
  if (step.type === "write") {
    return new Promise((resolve, reject) => {
      open.socket.write(step.bytes, "latin1", (error) => (error ? reject(error) : resolve(undefined)));
    });
  }
  if (step.type === "read") {
    const { done, value } = await open.chunks.next();
    if (done) throw new Error("The target closed the connection");
    return value.toString("latin1");
  }
  open.socket.destroy();
  opened.delete(step.socketId);
}

port.on("message", async ({ serial, step }: Order) => {
  const outcome = await take(step).then(
    (bytes = ""): Outcome => ({ type: "done", bytes }),
    ({ code }: NodeJS.ErrnoException): Outcome => ({ type: "failed", code }),
  );
  port.postMessage({ serial, outcome } satisfies Answer);
  doorbell.ring();
});
