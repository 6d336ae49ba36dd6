import { constantAt, FIRST_CONSTANT, GLOBALS_UPVALUE, jumpTarget, type Prototype } from "../compiler/bytecode.js";
import type { LuaValue } from "../runtime/values.js";

const NAMED_VALUES_MAX = 256;
const INTERNALIZED_LENGTH_MAX = 64;

/** V8 keeps one copy of each property name, and compares two such strings by their addresses alone. */
function internalized(text: string): string {
  if (text.length > INTERNALIZED_LENGTH_MAX) return text;
  const holder: Record<string, true> = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0];
}

/** The indexes of a function's real upvalues. Globals need none. */
export const upvalueIndexes = ({ upvalues }: Prototype): number[] =>
  upvalues.flatMap(({ name }, index) => (name === GLOBALS_UPVALUE ? [] : [index]));

/**
 * Names a function's values in JavaScript: `r0` is a register, `u0` an upvalue and `k0` a constant. A string
 * is only ever referred to, so no byte of a script becomes source.
 */
export class Scope {
  /** The registers that hold a box at the instruction being translated. */
  readonly boxedRegisters = new Set<number>();
  /** What the generated code gets as `constants`. */
  readonly values: LuaValue[] = [];
  private readonly valueNames = new Map<LuaValue, string>();
  private hintCount = 0;
  /** Whether the instruction may run many times in one run, so that inline fast paths are worth their compilation. */
  isRepeated = false;
  /**
   * Code that runs once gains nothing from literals. Without them, scripts that differ only in the values written into
   * them get the same source, which V8 compiles once.
   */
  namesNumbers = false;
  /** For each inner function, which of its upvalues are boxes. */
  readonly boxedUpvaluesOfChildren: boolean[][] = [];
  /** The positions of the closures that are made once, and then taken from `kept`. */
  constantClosures: ReadonlySet<number> = new Set();
  readonly jumpTargets: ReadonlySet<number | undefined>;
  /** The depth of the running frame. A generator's differs each time that it resumes. */
  readonly depth: string;

  constructor(
    readonly prototype: Prototype,
    readonly boxedUpvalues: readonly boolean[],
    readonly isResumable: boolean,
    readonly isScriptBody: boolean,
  ) {
    this.jumpTargets = new Set(prototype.code.map(jumpTarget));
    this.depth = isResumable ? "machine.depth" : "depth";
  }

  register(index: number): string {
    return this.boxedRegisters.has(index) ? `r${index}.value` : `r${index}`;
  }

  /** The registers from `start` up to `end`. */
  registers(start: number, end: number): string[] {
    const names: string[] = [];
    for (let index = start; index < end; index++) names.push(this.register(index));
    return names;
  }

  upvalue(index: number): string {
    return this.boxedUpvalues[index] ? `u${index}.value` : `u${index}`;
  }

  constant(index: number): string {
    const value = constantAt(this.prototype, index);
    const isNamedNumber = typeof value === "number" && this.namesNumbers && this.values.length < NAMED_VALUES_MAX;
    if (typeof value === "string" || isNamedNumber) return this.value(value);
    return typeof value === "number" && value < 0 ? `(${value})` : `${value}`;
  }

  value(value: LuaValue): string {
    let name = this.valueNames.get(value);
    if (name === undefined) {
      const index = this.values.push(typeof value === "string" ? internalized(value) : value) - 1;
      name = index < NAMED_VALUES_MAX ? `k${index}` : `constants[${index}]`;
      this.valueNames.set(value, name);
    }
    return name;
  }

  /** A variable in which one field lookup remembers where it last found its key. A huge function runs out of them. */
  newHint(): string | undefined {
    return this.hintCount < NAMED_VALUES_MAX ? `h${this.hintCount++}` : undefined;
  }

  /** The values that have names of their own. They are parameters, which V8 compiles faster than declarations. */
  namedValues(): LuaValue[] {
    return this.values.slice(0, NAMED_VALUES_MAX);
  }

  hintDeclarations(): string {
    let source = "";
    for (let index = 0; index < this.hintCount; index++) source += `var h${index}=0;`;
    return source;
  }

  /** A register or a constant. */
  operand(operand: number): string {
    return operand < FIRST_CONSTANT ? this.register(operand) : this.constant(operand - FIRST_CONSTANT);
  }

  /** Chooses `fast` when all the operands are numbers, and `slow` otherwise. */
  whenNumbers(operands: readonly number[], fast: string, slow: string): string {
    const tests: string[] = [];
    for (const operand of operands) {
      if (operand < FIRST_CONSTANT) tests.push(`typeof ${this.register(operand)}==="number"`);
      else if (typeof constantAt(this.prototype, operand - FIRST_CONSTANT) !== "number") return slow;
    }
    return tests.length === 0 ? fast : `(${tests.join("&&")}?${fast}:${slow})`;
  }
}
