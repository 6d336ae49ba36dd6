// What the patched compiler produces.

export interface Instruction {
  readonly opcode: number;
  readonly A: number;
  readonly B: number;
  readonly C: number;
  readonly Bx: number;
  readonly sBx: number;
  readonly Ax: number;
}

/** One compiled function, in the bytecode of Lua 5.3. */
export interface Prototype {
  readonly code: readonly Instruction[];
  readonly lineinfo: readonly number[];
  readonly k: readonly { readonly value: string | number | boolean | null }[];
  readonly p: readonly Prototype[];
  readonly upvalues: readonly { readonly name: string; readonly instack: boolean; readonly idx: number }[];
  readonly locvars: readonly { readonly varname: string; readonly startpc: number; readonly endpc: number }[];
  /** For the position of each NewTable, the positions of the SetTables in its constructor. */
  readonly constructors?: ReadonlyMap<number, readonly number[]>;
  readonly numparams: number;
  readonly is_vararg: boolean;
  readonly maxstacksize: number;
  readonly linedefined: number;
}

/** The opcodes that the patched compiler emits. */
export enum Op {
  Move = 0,
  LoadConstant = 1,
  LoadWideConstant = 2,
  LoadBoolean = 3,
  LoadNil = 4,
  GetUpvalue = 5,
  GetGlobal = 6,
  GetTable = 7,
  SetGlobal = 8,
  SetUpvalue = 9,
  SetTable = 10,
  NewTable = 11,
  Self = 12,
  Add = 13,
  Subtract = 14,
  Multiply = 15,
  Modulo = 16,
  Power = 17,
  Divide = 18,
  Negate = 25,
  Not = 27,
  Length = 28,
  Concat = 29,
  Jump = 30,
  Equal = 31,
  Less = 32,
  LessOrEqual = 33,
  Test = 34,
  TestSet = 35,
  Call = 36,
  TailCall = 37,
  Return = 38,
  ForLoop = 39,
  ForPrepare = 40,
  IteratorCall = 41,
  IteratorLoop = 42,
  SetList = 43,
  Closure = 44,
  Vararg = 45,
  ExtraArgument = 46,
}

/** An operand from this value up names a constant, and one below it a register. */
export const FIRST_CONSTANT = 256;

/** The name of the upvalue through which the compiler reaches globals. */
export const GLOBALS_UPVALUE = "(globals)";

export function constantAt(prototype: Prototype, index: number): string | number | boolean | undefined {
  return prototype.k[index].value ?? undefined;
}

/** The string constant that an operand names, if it names one. */
export function stringOperand(prototype: Prototype, operand: number): string | undefined {
  const value = operand >= FIRST_CONSTANT ? constantAt(prototype, operand - FIRST_CONSTANT) : undefined;
  return typeof value === "string" ? value : undefined;
}

/** Where the instruction at `pc` may jump to, other than the next one. Loop instructions are left out. */
export function jumpTarget({ opcode, sBx, C }: Instruction, pc: number): number | undefined {
  if (opcode === Op.Jump) return sBx === 0 ? undefined : pc + 1 + sBx;
  return opcode === Op.LoadBoolean && C !== 0 ? pc + 2 : undefined;
}

export function writesRegister({ opcode, A, B }: Instruction, register: number): boolean {
  switch (opcode) {
    case Op.LoadNil:
      return register >= A && register <= A + B;
    case Op.Call:
    case Op.TailCall:
    case Op.Vararg:
      return register >= A;
    case Op.SetGlobal:
    case Op.SetUpvalue:
    case Op.SetTable:
    case Op.SetList:
    case Op.Jump:
    case Op.Equal:
    case Op.Less:
    case Op.LessOrEqual:
    case Op.Test:
    case Op.Return:
    case Op.ExtraArgument:
      return false;
    default:
      return register === A;
  }
}
