// Jest runs many test files in one process, each in a realm of its own, and Node's modules are shared between them. So a
// hook on such a module must find out which file's engines a client belongs to, and whether that file has `register`.
import net from "node:net";
import type { Target } from "../../base/addresses.js";

/** What one realm's copy of `onelane/register` offers. */
export interface Registration {
  /** Whether the realm's test file has finished. */
  isOver(): boolean;
  dial(target: Target, isClusterNode: boolean): unknown;
  hasStandIn(target: Target): boolean;
  isAllowed(target: Target): boolean;
}

interface Registrations {
  /** The key is the realm's `Object.prototype`. */
  readonly byRealm: WeakMap<object, Registration>;
  latest?: Registration;
}

const KEY = Symbol.for("onelane.registrations");

function registrations(): Registrations {
  if (!(KEY in net)) Object.defineProperty(net, KEY, { value: { byRealm: new WeakMap() } });
  return Reflect.get(net, KEY);
}

/** It is not kept on the global object, because Jest takes apart what it finds there when a test file has finished. */
export function addRegistration(make: () => Registration): void {
  const all = registrations();
  all.latest = all.byRealm.get(Object.prototype) ?? make();
  all.byRealm.set(Object.prototype, all.latest);
}

/** The registration that holds for the test that is running, if any. */
export function currentRegistration(): Registration | undefined {
  const { latest } = registrations();
  return latest?.isOver() === false ? latest : undefined;
}

/** The registration for a client that made these options. A client can outlive its test file, and stays with it. */
export function registrationFor(options: unknown): Registration | undefined {
  return registrations().byRealm.get(Object.getPrototypeOf(Object(options))) ?? currentRegistration();
}
