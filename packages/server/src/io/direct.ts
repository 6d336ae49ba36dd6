// Ways around Node's streams, which took more of an I/O thread's time than its system calls did.
// They rest on a socket's `_handle`, which is undocumented, and this is the only file that touches it. A socket whose
// handle is not as Node has it on Unix, as on Windows, Bun and Deno, is read and written as the stream that it is.
import { writeSync } from "node:fs";
import net from "node:net";
import { USES_PUBLIC_APIS_ONLY } from "../runtime.js";

interface Handled {
  _handle?: { readonly fd?: number; readonly useUserBuffer?: unknown } | null;
}

/** Every socket of the thread reads into this. */
const readBuffer = Buffer.allocUnsafeSlow(64 * 1024);

/** The descriptor of an open listener or unencrypted socket, if it may be used directly. */
export function descriptorOf(owner: net.Server | net.Socket): number | undefined {
  if (USES_PUBLIC_APIS_ONLY || "encrypted" in owner) return undefined;
  const { fd = -1, useUserBuffer } = (owner as Handled)._handle ?? {};
  return fd >= 0 && typeof useUserBuffer === "function" ? fd : undefined;
}

/**
 * Starts reading a socket that was accepted paused, and returns the socket to use from now on. The bytes are valid
 * during the call only. Node offers `onread` only when a socket is made, so the connection moves to a new one.
 */
export function startReading(accepted: net.Socket, receive: (bytes: Buffer, length: number) => void): net.Socket {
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
  return new net.Socket(options as net.SocketConstructorOpts).resume();
}

/** Returns how many bytes the system took. The rest go through the stream, which waits for room and reports errors. */
export function writeAtOnce(fd: number, bytes: Buffer, start: number, end: number): number {
  try {
    return writeSync(fd, bytes, start, end - start);
  } catch {
    return 0;
  }
}
