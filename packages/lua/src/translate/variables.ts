// Decides how closures capture each local variable: by value if it never changes, and otherwise in a shared box.
import { Op, type Prototype, writesRegister } from "../compiler/bytecode.js";

/** A variable in a register that some closure captures, from `start` up to `end`. */
export interface CapturedVariable {
  readonly register: number;
  readonly start: number;
  readonly end: number;
  /** A local function that refers to itself. Its box is made with its closure, just before `start`. */
  readonly isRecursive: boolean;
  /** Whether it is assigned to after it has got its first value. */
  readonly isChanged: boolean;
  readonly isBoxed: boolean;
}

/** The upvalues that a function, or one inside it, assigns to. */
function assignedUpvalues(prototype: Prototype): Set<number> {
  const assigned = new Set<number>();
  for (const { opcode, B } of prototype.code) if (opcode === Op.SetUpvalue) assigned.add(B);
  for (const child of prototype.p) {
    for (const index of assignedUpvalues(child)) {
      if (!child.upvalues[index].instack) assigned.add(child.upvalues[index].idx);
    }
  }
  return assigned;
}

/** In the order in which they start. */
export function findCapturedVariables({ code, locvars, p: children }: Prototype): CapturedVariable[] {
  if (children.length === 0) return [];
  const assignedByChild = children.map(assignedUpvalues);
  const captureAt = (pc: number, register: number): number =>
    code[pc]?.opcode === Op.Closure
      ? children[code[pc].Bx].upvalues.findIndex(({ instack, idx }) => instack && idx === register)
      : -1;
  const captured = new Set(children.flatMap(({ upvalues }) => upvalues.filter((up) => up.instack).map((up) => up.idx)));

  function describe(register: number, start: number, end: number): CapturedVariable {
    const isRecursive = code[start - 1]?.A === register && captureAt(start - 1, register) >= 0;
    let isShared = false;
    let isChanged = false;
    for (let pc = isRecursive ? start - 1 : start; pc < end; pc++) {
      const upvalue = captureAt(pc, register);
      isShared ||= upvalue >= 0;
      isChanged ||= pc >= start && writesRegister(code[pc], register);
      isChanged ||= upvalue >= 0 && assignedByChild[code[pc].Bx].has(upvalue);
    }
    return { register, start, end, isRecursive, isChanged, isBoxed: isRecursive || (isShared && isChanged) };
  }

  return assignRegisters(locvars)
    .filter(({ register }) => captured.has(register))
    .map(({ register, start, end }) => describe(register, start, end));
}

/** Variables take registers as on a stack. */
function assignRegisters(variables: Prototype["locvars"]): { register: number; start: number; end: number }[] {
  const ends: number[] = [];
  return variables.map(({ startpc: start, endpc: end }) => {
    while (ends.length > 0 && ends[ends.length - 1] <= start) ends.pop();
    return { register: ends.push(end) - 1, start, end };
  });
}
