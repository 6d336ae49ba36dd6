import type { Prototype } from "../compiler/bytecode.js";
import { LuaSyntaxError, parseChunk } from "../compiler/parse.js";
import { reserve } from "../runtime/budget.js";
import { globals } from "../runtime/environment.js";
import type { Routine } from "../runtime/stack.js";
import type { LuaFunction } from "../runtime/values.js";
import { frameSize, translateFunction } from "./function.js";
import { Scope } from "./scope.js";
import { SUPPORT } from "./support.js";

type ClosureFactory = (...upvalues: unknown[]) => LuaFunction;

const PARAMETER_NAMES = `routine,constants,children,${Object.keys(SUPPORT)}`;
const SUPPORT_VALUES = Object.values(SUPPORT);
const TRANSLATION_BYTES_PER_INSTRUCTION = 400;

/** A function with more inner functions than this is a collection of helpers, of which a run may need few. */
const EAGER_CHILDREN_MAX = 4;

const NO_CODE_GENERATION =
  "Lua is translated to JavaScript, which this process forbids, as --disallow-code-generation-from-strings does";

function mayGenerateCode(): boolean {
  try {
    return new Function("return true")();
  } catch {
    return false;
  }
}

/** Asked beforehand, since a deferred translation would find out in the middle of a script. */
const MAY_GENERATE_CODE = mayGenerateCode();

/** A script's body is only ever what a run starts with. Any other chunk can be called many times within one. */
type Origin = "script" | "chunk" | LuaRoutine;

/** A Lua function's code. It is translated when first needed, and again if a coroutine calls it. */
class LuaRoutine implements Routine {
  readonly size: number;
  private children: LuaRoutine[] | undefined;
  private factory: ClosureFactory | undefined;
  private readonly isDeferred: boolean;
  /** A script's constant closures, by the index of their inner function, and the globals that they were made with. */
  private kept: unknown[] = [];
  private keptFor: typeof globals.slots | undefined;

  /** Replaced by the translated factory. Until then, a deferred routine's closures are stand-ins that forward calls. */
  instantiate: ClosureFactory = (...upvalues) => {
    const create = () => {
      // What has been kept may hold a stand-in for this routine, which would cost every later call a detour.
      if (this.factory === undefined && this.isDeferred && this.origin instanceof LuaRoutine) {
        this.origin.keptFor = undefined;
      }
      this.factory ??= this.translate(false);
      this.instantiate = this.factory;
      return this.factory(...upvalues);
    };
    if (!this.isDeferred) return create();
    let closure: LuaFunction | undefined;
    return function (this: unknown, ...args) {
      closure ??= create();
      return closure.apply(this, args);
    };
  };

  instantiateResumable: ClosureFactory = (...upvalues) => {
    this.instantiateResumable = this.translate(true);
    return this.instantiateResumable(...upvalues);
  };

  constructor(
    readonly prototype: Prototype,
    readonly chunkName: string,
    private readonly boxedUpvalues: readonly boolean[],
    private readonly origin: Origin,
  ) {
    this.size = frameSize(prototype);
    this.isDeferred = typeof origin === "string" ? origin === "script" : origin.prototype.p.length > EAGER_CHILDREN_MAX;
  }

  /** Translated code calls this as a run starts, and fills in what is missing. */
  keptClosures(): unknown[] {
    if (this.keptFor !== globals.slots) this.kept = this.prototype.p.map(() => undefined);
    this.keptFor = globals.slots;
    return this.kept;
  }

  private translate(isResumable: boolean): ClosureFactory {
    const { prototype, chunkName } = this;
    reserve(prototype.code.length * TRANSLATION_BYTES_PER_INSTRUCTION);
    const scope = new Scope(prototype, this.boxedUpvalues, isResumable, this.origin === "script" && !isResumable);
    const source = translateFunction(scope);
    this.children ??= prototype.p.map(
      (child, at) => new LuaRoutine(child, chunkName, scope.boxedUpvaluesOfChildren[at], this),
    );
    const named = scope.namedValues();
    const link = new Function(`${PARAMETER_NAMES},${named.map((_, index) => `k${index}`)}`, source);
    return link(this, scope.values, this.children, ...SUPPORT_VALUES, ...named);
  }
}

/**
 * Compiles a chunk, or throws a `LuaSyntaxError`. A `chunkName` of "@user_script" gives messages that start with
 * "user_script:1:". The function can be run any number of times, in any environment. A "script" may only be given to
 * `run`, and must leave nothing behind for a later run. Its first run pays for the translation.
 */
export function compile(source: string, chunkName: string, kind: "script" | "chunk" = "chunk"): LuaFunction {
  if (!MAY_GENERATE_CODE) throw new LuaSyntaxError(NO_CODE_GENERATION);
  return new LuaRoutine(parseChunk(source, chunkName), chunkName, [], kind).instantiate();
}
