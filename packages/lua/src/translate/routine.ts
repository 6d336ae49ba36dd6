import type { Prototype } from "../compiler/bytecode.js";
import { LuaSyntaxError, parseChunk } from "../compiler/parse.js";
import { reserve } from "../runtime/budget.js";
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

/** A Lua function's code. It is translated when first needed, and again if a coroutine calls it. */
class LuaRoutine implements Routine {
  readonly size: number;
  private children: LuaRoutine[] | undefined;
  private factory: ClosureFactory | undefined;

  /** Replaced by the translated factory. Until then, a deferred routine's closures are stand-ins that forward calls. */
  instantiate: ClosureFactory = (...upvalues) => {
    const create = () => {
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
    private readonly isDeferred: boolean,
  ) {
    this.size = frameSize(prototype);
  }

  private translate(isResumable: boolean): ClosureFactory {
    const { prototype, chunkName } = this;
    reserve(prototype.code.length * TRANSLATION_BYTES_PER_INSTRUCTION);
    const scope = new Scope(prototype, this.boxedUpvalues, isResumable);
    const source = translateFunction(scope);
    this.children ??= prototype.p.map(
      (child, at) =>
        new LuaRoutine(child, chunkName, scope.boxedUpvaluesOfChildren[at], prototype.p.length > EAGER_CHILDREN_MAX),
    );
    const named = scope.namedValues();
    const link = new Function(`${PARAMETER_NAMES},${named.map((_, index) => `k${index}`)}`, source);
    return link(this, scope.values, this.children, ...SUPPORT_VALUES, ...named);
  }
}

/**
 * Compiles a chunk, or throws a `LuaSyntaxError`. A `chunkName` of "@user_script" gives messages that start with
 * "user_script:1:". The function can be run any number of times, in any environment. If `isDeferred`, its first run
 * pays for the translation.
 */
export function compile(source: string, chunkName: string, isDeferred = false): LuaFunction {
  if (!MAY_GENERATE_CODE) throw new LuaSyntaxError(NO_CODE_GENERATION);
  return new LuaRoutine(parseChunk(source, chunkName), chunkName, [], isDeferred).instantiate();
}
