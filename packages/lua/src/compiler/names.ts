// Finds what the source calls the value in a register, for error messages.
import { constantAt, FIRST_CONSTANT, Op, type Prototype, stringOperand, writesRegister } from "./bytecode.js";

interface VariableName {
  readonly kind: "local" | "global" | "field" | "upvalue" | "method";
  readonly name: string;
}

function lastWriteBefore({ code }: Prototype, end: number, register: number): number | undefined {
  let last: number | undefined;
  for (let pc = 0; pc < end; pc++) {
    const { opcode, sBx } = code[pc];
    // Lua 5.1 takes every forward jump that does not overshoot, so `(a or b).x` is blamed on `a`.
    if (opcode === Op.Jump && sBx > 0 && pc + 1 + sBx <= end) pc += sBx;
    else if (writesRegister(code[pc], register) || (opcode === Op.Test && code[pc].A === register)) last = pc;
  }
  return last;
}

export function nameOfRegister(prototype: Prototype, pc: number, register: number): VariableName | undefined {
  if (register >= FIRST_CONSTANT) return undefined;
  const local = prototype.locvars.filter(({ startpc, endpc }) => startpc <= pc && pc < endpc)[register];
  if (local) return { kind: "local", name: local.varname };
  const writer = lastWriteBefore(prototype, pc, register);
  if (writer === undefined) return undefined;
  const { opcode, A, B, C } = prototype.code[writer];
  const key = () => stringOperand(prototype, C) ?? "?";
  switch (opcode) {
    case Op.Move:
      return B < A ? nameOfRegister(prototype, pc, B) : undefined;
    case Op.GetUpvalue:
      return { kind: "upvalue", name: prototype.upvalues[B].name };
    case Op.GetGlobal:
      // A name past the first 256 constants is loaded by the instruction before.
      return {
        kind: "global",
        name: C < FIRST_CONSTANT ? `${constantAt(prototype, prototype.code[writer - 1].Bx)}` : key(),
      };
    case Op.GetTable:
      return { kind: "field", name: key() };
    case Op.Self:
      return { kind: "method", name: key() };
    default:
      return undefined;
  }
}

/** The name of the function that the instruction at `pc` calls. */
export function nameOfCallee(prototype: Prototype, pc: number): VariableName | undefined {
  const { opcode, A } = prototype.code[pc];
  const isCall = opcode === Op.Call || opcode === Op.TailCall || opcode === Op.IteratorCall;
  return isCall ? nameOfRegister(prototype, pc, A) : undefined;
}

const CHUNK_LABEL_LENGTH_MAX = 59;
const QUOTED_SOURCE_LENGTH_MAX = 43;

/** How messages refer to a chunk: "@file" and "=text" without the mark, and source text by its first line. */
export function chunkLabel(chunkName: string): string {
  if (chunkName[0] === "=" || chunkName[0] === "@") return chunkName.slice(1, 1 + CHUNK_LABEL_LENGTH_MAX);
  const [start] = chunkName.slice(0, QUOTED_SOURCE_LENGTH_MAX).split(/[\r\n]/);
  return `[string "${start}${start.length < chunkName.length ? "..." : ""}"]`;
}
