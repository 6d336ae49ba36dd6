// The one place where a client's socket is swapped for ours. node-redis has no option for its socket, and copies of
// clients deep in node_modules take no options from us at all. But they all ask `net` or `tls` for one.
import Module from "node:module";
import net from "node:net";
import type { Target } from "../../base/addresses.js";
import type { LocalSocket } from "../socket/local-socket.js";

export type Dial = (target: Target) => LocalSocket;

/** A socket option that holds a `Dial`. node-redis passes on the options that it does not know. */
export const DIAL = Symbol.for("onelane.dial");

const HOOKS = Symbol.for("onelane.hooks");

/** Answers a call to a hooked function, or lets the function do so. `callee` marks where the caller's stack ends. */
export type Hook = (call: { args: unknown[]; self: unknown; proceed(): unknown; callee(): unknown }) => unknown;

/**
 * Puts a hook on a function of Node's. Under Jest this module is loaded again for each test file, but Node's modules are
 * not. So a hook replaces an earlier one of the same name, which would otherwise keep every file's memory alive.
 */
export function hook(owner: object, method: string, name: string, answer: Hook): void {
  if (!(HOOKS in owner)) Object.defineProperty(owner, HOOKS, { value: new Map() });
  const hooks: Map<string, Hook> = Reflect.get(owner, HOOKS);
  const key = `${name} ${method}`;
  if (!hooks.has(key)) {
    const apply = (original: () => unknown, self: unknown, args: unknown[]): unknown =>
      hooks.get(key)?.({ args, self, proceed: () => Reflect.apply(original, self, args), callee: apply as never });
    Reflect.set(owner, method, new Proxy(Reflect.get(owner, method), { apply }));
  }
  hooks.set(key, answer);
}

/**
 * On Node 26, loading `tls` takes longer than all the rest of `onelane/register`, and a test that uses no Redis should not
 * pay for it. So the task waits until a client requires the module. Jest's `Module` is a copy that would tell us nothing.
 */
function onceTlsIsNeeded(name: string, task: () => void): void {
  const loaded: string[] | undefined = Reflect.get(process, "moduleLoadList");
  if (
    Object.getPrototypeOf(Module) !== Function.prototype ||
    !loaded?.includes("NativeModule net") ||
    loaded.includes("NativeModule tls")
  )
    task();
  else
    hook(Module.prototype, "require", name, ({ args: [id], proceed }) => {
      if (id === "tls" || id === "node:tls") task();
      return proceed();
    });
}

export function hookSockets(name: string, answer: Hook): void {
  hook(net, "connect", name, answer);
  hook(net, "createConnection", name, answer);
  onceTlsIsNeeded(name, () => hook(process.getBuiltinModule("node:tls"), "connect", name, answer));
}

export const dialIn = (options: unknown): Dial | undefined => Reflect.get(Object(options), DIAL);

/** Makes the option `DIAL` work. A socket without it is opened as before. */
export function honourDialOption(): void {
  hookSockets("option", ({ args: [options], proceed }) => dialIn(options)?.(options as Target) ?? proceed());
}
