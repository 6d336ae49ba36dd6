// ioredis connects in `process.nextTick`, and node-redis writes in `setImmediate`. Fake timers hold both back, so every
// command would hang until the test moved the time. Neither is about time, so the clients are spared the fakes.
import { afterCall } from "../../base/after-call.js";
import { isCalledByClient } from "./callers.js";

const SCHEDULERS = [
  { owner: process, name: "nextTick", atLoad: process.nextTick },
  { owner: globalThis, name: "setImmediate", atLoad: globalThis.setImmediate },
];

const soon = (task: (...args: unknown[]) => void, ...args: unknown[]) => afterCall(() => task(...args));

/**
 * Turns a property into an accessor that looks at who is asking, once a fake has been assigned. Everyone but the clients
 * gets the fake itself. Each value has its own accessor, because node:test undoes its fakes by restoring descriptors.
 */
function watch(owner: object, name: string, value: unknown, atLoad: unknown): void {
  // Jest and Vitest mark their fakes, which matters if those were in place before this module was loaded.
  const isFake = value !== atLoad || "clock" in Object(value);
  const get = (): unknown => (isFake && isCalledByClient(get) ? soon : value);
  // Jest copies `process` with its accessors, so the setter may be on another object. On a sandbox's global it gets none.
  function set(this: object | undefined, next: unknown): void {
    watch(this ?? owner, name, next, atLoad);
  }
  Object.defineProperty(owner, name, { get, set, configurable: true, enumerable: true });
}

export function spareClientsFromFakeTimers(): void {
  for (const { owner, name, atLoad } of SCHEDULERS) {
    const value = Object.getOwnPropertyDescriptor(owner, name)?.value;
    if (value !== undefined) watch(owner, name, value, atLoad);
  }
}
