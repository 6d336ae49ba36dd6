import { ONELANE_VERSION } from "./version.js";

/**
 * Returns state that is kept on the global object, and makes it on first use. A variable would not do: each of our
 * bundles has its own copy of a module, and `jest.resetModules` loads yet another. Under Jest every test file has its own
 * global object, and so its own state.
 */
export function perRealm<State>(name: string, make: () => State): State {
  const key = Symbol.for(`onelane@${ONELANE_VERSION}.${name}`);
  if (!(key in globalThis)) Object.defineProperty(globalThis, key, { value: make(), configurable: true });
  return Reflect.get(globalThis, key);
}
