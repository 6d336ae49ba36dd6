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

/** Answers a call, or returns undefined to let the hooked function do so. `callee` marks where the caller's stack ends. */
export type Hook = (call: { args: unknown[]; self: unknown; callee(): unknown }) => unknown;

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
      hooks.get(key)?.({ args, self, callee: apply as never }) ?? Reflect.apply(original, self, args);
    Reflect.set(owner, method, new Proxy(Reflect.get(owner, method), { apply }));
  }
  hooks.set(key, answer);
}

/** Jest gives a test a subclass of `Module`, through which nothing is loaded. */
const SEES_LOADING = Object.getPrototypeOf(Module) === Function.prototype;

/** Runs a task whenever a module requires `tls`, as every Redis client does. If we cannot see that, it runs at once. */
export function whenTlsIsRequired(name: string, task: (requiringFile?: string) => void): void {
  if (!SEES_LOADING) return void task();
  hook(Module.prototype, "require", name, ({ args: [id], self }) => {
    if (id === "tls" || id === "node:tls") task((self as Module | undefined)?.filename);
  });
}

/** Only Node lists the modules that it has loaded. */
function mayHaveLoadedTls(): boolean {
  const loaded: string[] = Reflect.get(process, "moduleLoadList") ?? [];
  return loaded.includes("NativeModule tls") || !loaded.includes("NativeModule net");
}

export function hookSockets(name: string, answer: Hook): void {
  hook(net, "connect", name, answer);
  hook(net, "createConnection", name, answer);
  const hookTls = () => hook(process.getBuiltinModule("node:tls"), "connect", name, answer);
  // On Node 26, loading `tls` takes longer than all the rest of `onelane/register`. A test without Redis need not pay.
  if (mayHaveLoadedTls()) hookTls();
  else whenTlsIsRequired(name, hookTls);
}

export const dialIn = (options: unknown): Dial | undefined => Reflect.get(Object(options), DIAL);

/** Makes the option `DIAL` work. A socket without it is opened as before. */
export function honourDialOption(): void {
  hookSockets("option", ({ args: [options] }) => dialIn(options)?.(options as Target));
}
