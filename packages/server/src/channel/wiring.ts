import { once } from "node:events";
import type { MessagePort } from "node:worker_threads";
import { LentDescriptors } from "./descriptors.js";
import { Doorbell } from "./doorbell.js";
import { createGateMemory } from "./reply-gate.js";
import { createRingMemory } from "./ring.js";

/** The few bytes that the main thread makes for all the others. */
export interface CommonWiring {
  readonly engineDoorbell: SharedArrayBuffer;
  readonly replyGate: SharedArrayBuffer;
}

export interface IoWiring {
  readonly doorbell: SharedArrayBuffer;
  readonly toEngine: SharedArrayBuffer;
  readonly toIo: SharedArrayBuffer;
  readonly descriptors: SharedArrayBuffer;
}

/** All the memory that one server's threads share. */
export interface Wiring extends CommonWiring {
  readonly io: readonly IoWiring[];
}

export function createCommonWiring(): CommonWiring {
  return { engineDoorbell: new Doorbell().memory, replyGate: createGateMemory() };
}

/**
 * An I/O thread makes its own rings, and sends them straight to the engine, so that they go when the threads do.
 * The main thread would keep them until its next full collection, through hundreds of a test suite's servers.
 */
export function offerIoWiring(engine: MessagePort): IoWiring {
  const wiring = {
    doorbell: new Doorbell().memory,
    toEngine: createRingMemory(),
    toIo: createRingMemory(),
    descriptors: new LentDescriptors().memory,
  };
  engine.postMessage(wiring);
  return wiring;
}

/** For a thread that will not be started after all. */
export const declineIoWiring = (engine: MessagePort) => engine.postMessage(false);

export async function receiveWiring(common: CommonWiring, ioThreads: readonly MessagePort[]): Promise<Wiring> {
  const offers = await Promise.all(ioThreads.map((port) => once(port, "message")));
  return { ...common, io: offers.map(([wiring]) => wiring).filter(Boolean) };
}
