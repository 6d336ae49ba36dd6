// Watches what the actors ask of Node itself: timers that do not go through the global functions, and input and output.
import { createHook } from "node:async_hooks";
import { clearImmediate, clearTimeout } from "node:timers";
import { afterCall } from "../../../base/after-call.js";
import { filesAbove } from "../../hooks/callers.js";
import { type Actor, acting, asNobody } from "./actor.js";
import { clearVirtualTimer } from "./timers.js";

const clearReal = { Timeout: clearTimeout, Immediate: clearImmediate };

/** Node's own functions that set a timer for their caller. */
const TIMER_MODULES = /^node:(timers\/promises|internal\/abort_controller)$/;
const TIMER_INTERNALS = /^node:(timers|internal\/(timers|async_hooks))$/;
/** A runner sets timers while an actor's code is running if that code writes to the console. */
const NOT_THE_ACTORS = /^node:|\/node_modules\/(@?vitest|@?jest|mocha|ava)[/-]/;
const FRAMES_MAX = 8;

/** The kinds of resource that call back, as Node names them. */
const IO = /^(FSREQ|FILEHANDLECLOSE|TCPCONNECT|PIPECONNECT|GETADDRINFO|QUERYWRAP|HTTPCLIENTREQUEST|PROCESSWRAP|ZLIB)/;

/** What Node keeps private in its timers and requests. It has not changed since version 11. */
interface Resource {
  _onTimeout?: ((...args: unknown[]) => void) | null;
  _destroyed?: boolean;
  hasRef?(): boolean;
  unref?(): void;
  _onImmediate?: ((...args: unknown[]) => void) | null;
  readonly _timerArgs?: unknown[];
  readonly _argv?: unknown[];
  readonly _idleTimeout?: number;
  readonly _repeat?: number | null;
  readonly ondone?: unknown;
  readonly handle?: object;
}

/** Replaces a real timer with a virtual one. Programs keep references to the real functions, which we cannot replace. */
function adopt(actor: Actor, type: keyof typeof clearReal, timer: Resource): void {
  const field = `_on${type}` as const;
  const { [field]: task, _idleTimeout: delayMs = 0, _repeat: repeat } = timer;
  if (!task) return;
  const handle = actor.timers.set(task, delayMs, timer._timerArgs ?? timer._argv ?? [], { repeats: Boolean(repeat) });
  if (timer.hasRef?.() === false) handle.unref();
  timer.unref?.();
  asNobody(() => clearReal[type](timer as never));
  if (type === "Immediate") return;
  // To its holder the timer must still look alive. Clearing it removes its callback, which is how we hear of that.
  Object.assign(timer, { _destroyed: false, refresh: () => handle.refresh() && timer, ref: () => timer });
  Object.defineProperty(timer, field, { get: () => task, set: () => clearVirtualTimer(handle, undefined) });
}

/** A write counts if it goes to the network, and a job for the thread pool if it has a callback. */
function expectsAnswer(type: string, { handle, ondone }: Resource): boolean {
  return (
    IO.test(type) || ondone !== undefined || (type === "WRITEWRAP" && /^(TCP|TLS)/.test(handle?.constructor.name ?? ""))
  );
}

/** Returns the function that ends the watching. */
export function watchRealWork(): () => void {
  const requesters = new Map<number, Actor>();
  function init(id: number, type: string, _trigger: number, resource: object): void {
    const actor = type === "PROMISE" ? undefined : acting.getStore();
    if (actor === undefined) return;
    if (type === "TickObject") {
      actor.ledger.activity++;
    } else if (type === "Timeout" || type === "Immediate") {
      const caller = filesAbove(init, FRAMES_MAX).find((file) => !TIMER_INTERNALS.test(file)) ?? "node:";
      const isActors = !NOT_THE_ACTORS.test(caller);
      // A library may share one immediate between the actors, as Bluebird does, and it must not die with any of them.
      if (isActors && type === "Immediate" && caller.includes("/node_modules/")) actor.ledger.hasImmediate = true;
      else if (isActors || TIMER_MODULES.test(caller)) afterCall(() => adopt(actor, type, resource));
    } else if (type === type.toUpperCase()) {
      // Node fills the resource in after this hook.
      afterCall(() => {
        if (!expectsAnswer(type, resource)) return;
        actor.pendingIo.add(id);
        // The end of a write says nothing of the answer to it.
        if (type !== "WRITEWRAP") requesters.set(id, actor);
      });
    }
  }
  function after(id: number): void {
    if (requesters.size > 0 && requesters.get(id)?.pendingIo.delete(id)) requesters.delete(id);
  }
  const hook = createHook({ init, after }).enable();
  return () => hook.disable();
}
