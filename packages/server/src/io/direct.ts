// Ways around Node's streams, which took more of an I/O thread's time than its system calls did.
// They rest on a socket's `_handle`, which is undocumented, and this is the only file that touches it. A socket whose
// handle is not as Node has it on Unix, as on Windows, Bun and Deno, is read and written as the stream that it is.
import net from "node:net";
import type { Duplex } from "node:stream";
import { PAYLOAD_BYTES_MAX } from "../channel/ring.js";
import { USES_PUBLIC_APIS_ONLY } from "../runtime.js";

/** Emitted just before a socket that `startReading` has made closes its descriptor. */
export const CLOSING = "closing";

/** A `net.Socket`, or what stands in for one. */
export type Socket = Duplex & Pick<net.Socket, "destroySoon">;

interface Handled {
  _handle?: { readonly fd?: number; readonly useUserBuffer?: unknown } | null;
}

/** Every socket of the thread reads into this. A request that comes in one read is parsed straight from the ring. */
const readBuffer = Buffer.allocUnsafeSlow(PAYLOAD_BYTES_MAX);

/** A stream closes its descriptor in `_destroy` alone, whether it was asked to or has failed. */
class DirectSocket extends net.Socket {
  override _destroy(error: Error | null, callback: (error?: Error | null) => void): void {
    this.emit(CLOSING);
    super._destroy(error, callback);
  }
}

/** The descriptor of an open listener or unencrypted socket, if it may be used directly. */
export function descriptorOf(owner: net.Server | Socket): number | undefined {
  if (USES_PUBLIC_APIS_ONLY || "encrypted" in owner) return undefined;
  const { fd = -1, useUserBuffer } = (owner as Handled)._handle ?? {};
  return fd >= 0 && typeof useUserBuffer === "function" ? fd : undefined;
}

/**
 * Starts reading a socket that was accepted paused, and returns the socket to use from now on. The bytes are valid
 * during the call only. Node offers `onread` only when a socket is made, so the connection moves to a new one.
 */
export function startReading(accepted: Socket, receive: (bytes: Buffer, length: number) => void): Socket {
  if (descriptorOf(accepted) === undefined) {
    return accepted.on("data", (chunk: Buffer) => receive(chunk, chunk.length)).resume();
  }
  const previous = accepted as Handled;
  const options = {
    handle: previous._handle,
    allowHalfOpen: true,
    onread: { buffer: readBuffer, callback: (length: number) => receive(readBuffer, length) },
  };
  previous._handle = null;
  accepted.destroy();
  return new DirectSocket(options as net.SocketConstructorOpts).resume();
}
