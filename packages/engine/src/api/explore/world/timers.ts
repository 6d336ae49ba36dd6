import { AsyncResource } from "node:async_hooks";
import { type Clock, withGlobal } from "@sinonjs/fake-timers";
import type { Ledger } from "./ledger.js";

/** The library imitates what it finds here. Given little, it makes clocks quickly, and with timers like Node's. */
const library = withGlobal({
  Date,
  setTimeout: () => ({}),
  clearTimeout() {},
  process: { hrtime: process.hrtime },
});

export const newClock = (): Clock => library.createClock(0);

type Handle = ReturnType<typeof setTimeout>;

export interface Timer {
  readonly name: string;
  readonly atMs: number;
  readonly delayMs: number;
  /** Whether it fires once, and would keep a process alive. */
  readonly isAwaited: boolean;
  /** Whether a Redis client has set it for itself, as for `commandTimeout`. */
  readonly isClients: boolean;
  /** The step that has set it. */
  readonly cause: number;
}

export interface TimerKind {
  readonly repeats?: boolean;
  readonly isClients?: boolean;
}

interface Origin extends TimerKind {
  readonly name: string;
  readonly handle: Handle;
  cause: number;
}

const owners = new WeakMap<object, Timers>();

/** Clears a virtual timer, whoever has set it. Returns false for any other timer. */
export function clearVirtualTimer(handle: unknown, caller: Timers | undefined): boolean {
  return (typeof handle === "object" ? owners.get(handle ?? {}) : caller)?.clear(Number(handle)) ?? false;
}

/** One actor's timers. They fire in the order of their times, but the search decides between those of two actors. */
export class Timers {
  private clock: Clock | undefined;
  private readonly origins = new Map<number, Origin>();

  constructor(
    private readonly ledger: Ledger,
    private readonly actorName: string,
  ) {}

  get next(): Timer | undefined {
    const timer = this.clock?.timerHeap?.peek();
    const origin = timer && this.origins.get(timer.id as number);
    if (origin === undefined) return undefined;
    const { name, cause, handle, repeats, isClients = false } = origin;
    const isAwaited = !repeats && handle.hasRef();
    return { name, cause, isAwaited, isClients, atMs: timer?.callAt as number, delayMs: timer?.delay ?? 0 };
  }

  set(task: (...args: unknown[]) => void, delayMs: number, args: unknown[], kind: TimerKind = {}): Handle {
    const { ledger } = this;
    const clock = this.ownClock();
    const { repeats } = kind;
    // The callback gets the context of its maker, as that of a real timer does.
    const bound = AsyncResource.bind(task);
    const fire = () => {
      origin.cause = ledger.position;
      // An interval starts afresh. Otherwise it would catch up after a jump in time, which Node's do not.
      if (repeats) handle.refresh();
      bound.apply(handle, args);
    };
    const handle = clock[repeats ? "setInterval" : "setTimeout"](fire, delayMs) as unknown as Handle;
    const origin = { ...kind, name: `${this.actorName}w${this.origins.size + 1}`, handle, cause: ledger.position };
    ledger.noteActivity(this.actorName);
    this.origins.set(Number(handle), origin);
    owners.set(handle, this);
    return handle;
  }

  clear(id: number): boolean {
    if (!this.origins.has(id)) return false;
    this.ledger.use(`actor ${this.actorName}`, true);
    this.clock?.clearTimeout(id);
    return true;
  }

  /** Call it once the order's clock has reached the time of `next`. */
  fireNext(): void {
    this.clock?.next();
  }

  private ownClock(): Clock {
    // All the actors have one time, which only the search moves.
    this.clock ??= Object.defineProperty(newClock(), "now", { get: () => this.ledger.readClock(), set() {} });
    return this.clock;
  }
}
