// Inside a coroutine, Lua functions run as generators that ask a driver to make their calls. Lua 5.1 cannot yield
// across native code, so whatever a library function or a metamethod calls runs in the plain form.
import { COROUTINE_DEPTH_MAX } from "../limits.js";
import { callHandler, callWithList, enter } from "./calls.js";
import { LuaError, runtimeError } from "./error.js";
import { machine, NATIVE, positions, type Routine } from "./stack.js";
import { type LuaFunction, LuaOpaque, type LuaResult, type LuaValue } from "./values.js";

/** With this as its `this`, a Lua function returns an `Activation` instead of running. Native functions ignore it. */
export const RESUMABLE = {};

/** Yielded by a generator to make a call, and returned to make a tail call. */
export class CallRequest {
  constructor(
    readonly pc: number,
    /** The function, and then its arguments. */
    readonly call: readonly LuaValue[],
  ) {}
}

/** A call in progress inside a coroutine. */
export class Activation {
  pc = 0;

  constructor(
    readonly routine: Routine,
    readonly steps: Generator<CallRequest, LuaResult | CallRequest, LuaResult>,
  ) {}
}

/** `coroutine.yield`. The driver never calls it, so whoever does is somewhere that cannot yield. */
export function yieldValues(): never {
  throw new LuaError("attempt to yield across metamethod/C-call boundary");
}

/** The innermost calls that get frames, which is as far up as `error` can see positions in a coroutine. */
const VISIBLE_ACTIVATIONS = 3;

export class Coroutine extends LuaOpaque {
  static running: Coroutine | undefined;
  status: "suspended" | "running" | "normal" | "dead" = "suspended";
  private readonly activations: Activation[] = [];

  constructor(private body: LuaFunction | undefined) {
    super("thread");
  }

  /** Runs a suspended coroutine until it yields or returns. Throws the error that ends it. */
  resume(args: readonly LuaValue[]): LuaResult {
    const depth = enter(NATIVE);
    const resumer = Coroutine.running;
    if (resumer) resumer.status = "normal";
    Coroutine.running = this;
    this.status = "running";
    try {
      const result = this.drive(machine.depth, args);
      machine.depth = depth;
      return result;
    } finally {
      if (this.status === "running") {
        this.status = "dead";
        this.activations.length = 0;
      }
      if (resumer) resumer.status = "running";
      Coroutine.running = resumer;
    }
  }

  private drive(base: number, args: readonly LuaValue[]): LuaResult {
    const { activations, body } = this;
    this.body = undefined;
    let result = body ? this.start(body, args) : args;
    while (activations.length > 0) {
      const activation = activations[activations.length - 1];
      const depth = this.showFrames(base);
      const { done, value } = activation.steps.next(result);
      if (done) activations.pop();
      if (!(value instanceof CallRequest)) {
        result = value;
        continue;
      }
      activation.pc = positions[depth] = value.pc;
      const target = value.call[0];
      const callee = typeof target === "function" ? target : callHandler(target);
      const calleeArgs = callee === target ? value.call.slice(1) : value.call;
      if (callee === yieldValues) {
        this.status = "suspended";
        return calleeArgs;
      }
      result = this.start(callee, calleeArgs);
    }
    return result;
  }

  /** Runs a native function, or makes a Lua function the innermost activation. */
  private start(callee: LuaFunction, args: readonly LuaValue[]): LuaResult {
    const result: LuaResult | Activation = callWithList(callee, args, RESUMABLE);
    if (!(result instanceof Activation)) return result;
    machine.fuel -= result.routine.prototype?.code.length ?? 0;
    if (this.activations.push(result) > COROUTINE_DEPTH_MAX) throw runtimeError("stack overflow");
    return undefined;
  }

  private showFrames(base: number): number {
    const { activations } = this;
    machine.depth = base;
    for (let at = Math.max(0, activations.length - VISIBLE_ACTIVATIONS); at < activations.length; at++) {
      enter(activations[at].routine, activations[at].pc);
    }
    return machine.depth;
  }
}
