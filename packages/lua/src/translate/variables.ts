// Decides how closures capture each local variable: by value if it never changes, and otherwise in a shared box.
import { Op, type Prototype, writesRegister } from "../compiler/bytecode.js";

/** A local variable, which has its register from `start` up to `end`. */
interface Variable {
  readonly register: number;
  readonly start: number;
  readonly end: number;
  isCaptured: boolean;
  /** A local function that refers to itself. Its box is made with its closure, just before `start`. */
  isRecursive: boolean;
  /** Whether it is assigned to after it has got its first value. */
  isChanged: boolean;
}

export type CapturedVariable = Readonly<Variable>;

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
  const variables = assignRegisters(locvars);
  /** The latest variable to have started in each register. */
  const latest: Variable[] = [];
  let next = 0;
  for (let pc = 0; pc < code.length; pc++) {
    for (; variables[next]?.start <= pc; next++) latest[variables[next].register] = variables[next];
    const { opcode, A, B, Bx } = code[pc];
    for (let register = opcode === Op.LoadNil ? A + B : A; register >= A; register--) {
      if (pc < latest[register]?.end && writesRegister(code[pc], register)) latest[register].isChanged = true;
    }
    if (opcode !== Op.Closure) continue;
    const assigned = assignedUpvalues(children[Bx]);
    children[Bx].upvalues.forEach(({ instack, idx }, index) => {
      if (!instack) return;
      // A local function that calls itself captures its own variable, which starts just after it.
      const variable = idx === A ? variables[next] : latest[idx];
      variable.isCaptured = true;
      variable.isRecursive ||= idx === A;
      variable.isChanged ||= assigned.has(index);
    });
  }
  return variables.filter(({ isCaptured }) => isCaptured);
}

/** Variables take registers as on a stack. */
function assignRegisters(variables: Prototype["locvars"]): Variable[] {
  const ends: number[] = [];
  return variables.map(({ startpc: start, endpc: end }) => {
    while (ends.length > 0 && ends[ends.length - 1] <= start) ends.pop();
    return { register: ends.push(end) - 1, start, end, isCaptured: false, isRecursive: false, isChanged: false };
  });
}
