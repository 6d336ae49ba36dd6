import { Doorbell } from "./doorbell.js";
import { ReplyGate } from "./reply-gate.js";
import { createRingMemory } from "./ring.js";

export interface IoWiring {
  readonly doorbell: SharedArrayBuffer;
  readonly toEngine: SharedArrayBuffer;
  readonly toIo: SharedArrayBuffer;
}

/** All the memory that one server's threads share. */
export interface Wiring {
  readonly engineDoorbell: SharedArrayBuffer;
  readonly replyGate: SharedArrayBuffer;
  readonly io: readonly IoWiring[];
}

export function createWiring(ioThreadCount: number): Wiring {
  return {
    engineDoorbell: new Doorbell().memory,
    replyGate: new ReplyGate().memory,
    io: Array.from({ length: ioThreadCount }, () => ({
      doorbell: new Doorbell().memory,
      toEngine: createRingMemory(),
      toIo: createRingMemory(),
    })),
  };
}
