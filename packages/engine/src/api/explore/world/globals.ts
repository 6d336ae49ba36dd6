// Gives the actors virtual time and seeded chance. All other code, such as the test runner's, gets what it got before.
import { afterCall, afterTick } from "../../../base/after-call.js";
import { callingFile, isCalledByClient } from "../../hooks/callers.js";
import { spareClientsFromFakeTimers } from "../../hooks/fake-timers.js";
import { type Actor, acting, stepping } from "./actor.js";
import { COMMAND_FILE, CommandPromise } from "./commands.js";
import { clearVirtualTimer, newClock } from "./timers.js";

type Task = (...args: unknown[]) => void;
type Undo = () => void;

/** Undoing leaves alone what someone else has assigned meanwhile. */
function assign(owner: object, name: string, value: unknown): Undo {
  const original = Reflect.get(owner, name);
  Reflect.set(owner, name, value);
  return () => Reflect.get(owner, name) === value && Reflect.set(owner, name, original);
}

function replace(owner: object, name: string, handler: ProxyHandler<() => unknown>): Undo {
  const original = Reflect.get(owner, name);
  return original === undefined ? () => {} : assign(owner, name, new Proxy(original, handler));
}

/** `virtual` answers an actor's calls. A copy that is kept after the search goes on working for everyone else. */
function forActors(owner: object, name: string, virtual: (actor: Actor, ...args: never[]) => unknown): Undo {
  return replace(owner, name, {
    apply(original, self, args) {
      const actor = acting.getStore();
      return actor === undefined ? Reflect.apply(original, self, args) : virtual(actor, ...(args as never[]));
    },
  });
}

function replaceTimers(): Undo[] {
  const setting = (repeats: boolean): ProxyHandler<() => unknown> => {
    function apply(original: () => unknown, self: unknown, [task, ms, ...args]: [Task, number, ...unknown[]]): unknown {
      const actor = acting.getStore();
      if (actor === undefined) return Reflect.apply(original, self, [task, ms, ...args]);
      return actor.timers.set(task, ms >= 1 ? Math.floor(ms) : 1, args, {
        repeats,
        isClients: isCalledByClient(apply),
      });
    }
    return { apply };
  };
  const clearing: ProxyHandler<() => unknown> = {
    apply: (original, self, args) =>
      clearVirtualTimer(args[0], acting.getStore()?.timers) ? undefined : Reflect.apply(original, self, args),
  };
  // The clients' own ticks and immediates are part of the step in which they are made.
  spareClientsFromFakeTimers();
  return [
    replace(globalThis, "setTimeout", setting(false)),
    replace(globalThis, "setInterval", setting(true)),
    forActors(globalThis, "setImmediate", (actor, task: Task, ...args) => actor.timers.set(task, 0, args)),
    ...["clearTimeout", "clearInterval", "clearImmediate"].map((name) => replace(globalThis, name, clearing)),
    // The test runner may have faked these two, and nothing would move its clock.
    forActors(globalThis, "queueMicrotask", (_actor, task: Task) => afterCall(task)),
    forActors(process, "nextTick", ({ ledger }, task: Task, ...args) => {
      ledger.activity++;
      afterTick(() => task(...args));
    }),
  ];
}

function replaceClocks(startMs: number): Undo[] {
  const [uptimeAtStartMs, hrtimeAtStartMs] = [Math.floor(performance.now()), process.hrtime()[0] * 1000];
  const elapsedMs = ({ ledger }: Actor) => ledger.showClock() - startMs;
  const virtualNow = () => (acting.getStore()?.ledger ?? stepping.getStore())?.showClock();
  const clock = newClock();
  const hrtimeOf = (actor: Actor) => {
    clock.now = hrtimeAtStartMs + elapsedMs(actor);
    return clock.hrtime as NodeJS.HRTime;
  };
  return [
    replace(Date, "now", { apply: (original) => virtualNow() ?? original() }),
    replace(globalThis, "Date", {
      construct(original, args, target) {
        const nowMs = args.length === 0 ? virtualNow() : undefined;
        return Reflect.construct(original, nowMs === undefined ? args : [nowMs], target);
      },
    }),
    assign(Date.prototype, "constructor", Date),
    forActors(performance, "now", (actor) => uptimeAtStartMs + elapsedMs(actor)),
    forActors(process.hrtime, "bigint", (actor) => hrtimeOf(actor).bigint()),
    forActors(process, "hrtime", (actor, since?: [number, number]) => hrtimeOf(actor)(since)),
  ];
}

/** Only the file in which a client makes a command's promise gets another `Promise`. */
function replacePromise(): Undo {
  const descriptor = Object.getOwnPropertyDescriptor(globalThis, "Promise") as PropertyDescriptor;
  const original = Promise;
  const get = (): unknown => (acting.getStore() && COMMAND_FILE.test(callingFile(get)) ? CommandPromise : original);
  const undo = (value = original) => void Object.defineProperty(globalThis, "Promise", { ...descriptor, value });
  Object.defineProperty(globalThis, "Promise", { get, set: undo, configurable: true });
  return () => undo(Promise);
}

/** An error that an actor leaves unhandled fails its order. It would otherwise end the test, with no transcript. */
function catchErrors(): Undo {
  return replace(process, "emit", {
    apply(original, self, args) {
      const [event, reason] = args;
      const actor = event === "unhandledRejection" || event === "uncaughtException" ? acting.getStore() : undefined;
      if (actor === undefined) return Reflect.apply(original, self, args);
      actor.fail(reason);
      return true;
    },
  });
}

/** Returns the function that puts everything back. */
export function replaceGlobals(startMs: number): Undo {
  const undos = [
    ...replaceTimers(),
    ...replaceClocks(startMs),
    forActors(Math, "random", (actor) => actor.random("code")),
    replacePromise(),
    catchErrors(),
  ];
  return () => {
    for (const undo of undos.toReversed()) undo();
  };
}
