// Ways around Node's streams, which took more of an I/O thread's time than its system calls did.
// They rest on a socket's `_handle`, which is undocumented, and this is the only file that touches it.
import { writeSync } from "node:fs";
import net from "node:net";

interface Handled {
  _handle: { readonly fd: number } | null;
}

export const NO_DESCRIPTOR = -1;

/** Every socket of the thread reads into this. */
const readBuffer = Buffer.allocUnsafeSlow(64 * 1024);

const isEncrypted = (socket: net.Socket) => "encrypted" in socket;

/** NO_DESCRIPTOR once it is closed, and on Windows. */
export function descriptorOf(owner: net.Server | net.Socket): number {
  return (owner as unknown as Handled)._handle?.fd ?? NO_DESCRIPTOR;
}

/** The descriptor that `writeAtOnce` may use while the socket is open and has no write pending. */
export const writableDescriptorOf = (socket: net.Socket) =>
  isEncrypted(socket) ? NO_DESCRIPTOR : descriptorOf(socket);

/**
 * Starts reading a socket that was accepted paused, and returns the socket to use from now on. The bytes are valid
 * during the call only. Node offers `onread` only when a socket is made, so the connection moves to a new one.
 */
export function startReading(accepted: net.Socket, receive: (bytes: Buffer, length: number) => void): net.Socket {
  if (isEncrypted(accepted)) return accepted.on("data", (chunk: Buffer) => receive(chunk, chunk.length));
  const previous = accepted as unknown as Handled;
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
