import { writeSync } from "node:fs";

/** Sockets with higher descriptors are not lent. A server with that many clients leaves all writing to its I/O threads. */
const DESCRIPTORS_MAX = 4096;
const RECHECK_MS = 0.1;
const NOBODY = 0;
const BEING_WRITTEN = -1;

/** Returns how many bytes the system took. The rest go through the stream, which waits for room and reports errors. */
export function writeAtOnce(fd: number, bytes: Buffer, start: number, end: number): number {
  try {
    return writeSync(fd, bytes, start, end - start);
  } catch {
    return 0;
  }
}

/**
 * Lets the engine write to sockets that an I/O thread owns. The system gives a closed descriptor's number to the next
 * socket or file, so a late write could reach anything. The engine therefore locks a descriptor for each write, and
 * the I/O thread takes it back before closing it.
 */
export class LentDescriptors {
  /** For each descriptor, the ID of its connection. */
  private readonly holders: Int32Array;

  constructor(readonly memory = new SharedArrayBuffer(4 * DESCRIPTORS_MAX)) {
    this.holders = new Int32Array(memory);
  }

  /** For the I/O thread. False if the descriptor cannot be lent. */
  lend(fd: number, id: number): boolean {
    if (fd >= DESCRIPTORS_MAX || id === NOBODY) return false;
    Atomics.store(this.holders, fd, id);
    return true;
  }

  /** For the I/O thread. It waits for a write that is under way, which is one call that never blocks. */
  takeBack(fd: number, id: number): void {
    while (Atomics.compareExchange(this.holders, fd, id, NOBODY) === BEING_WRITTEN) {
      Atomics.wait(this.holders, fd, BEING_WRITTEN, RECHECK_MS);
    }
  }

  /** For the engine. Returns how many bytes the socket took: none if it has been taken back. */
  write(fd: number, id: number, bytes: Buffer, length: number): number {
    if (Atomics.compareExchange(this.holders, fd, id, BEING_WRITTEN) !== id) return 0;
    const written = writeAtOnce(fd, bytes, 0, length);
    Atomics.store(this.holders, fd, id);
    return written;
  }
}
