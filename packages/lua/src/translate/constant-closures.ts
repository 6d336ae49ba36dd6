// Finds the closures of a script that are the same in every run, so that they can be made once.
//
// Libraries such as BullMQ start each script with dozens of local functions, of which a run calls a few. Those capture
// only each other and globals such as `redis.call`. No run can tell them from new ones, since nothing outlives a run.
// Without this, a pipelined script with 180 helper functions ran at half its speed.
import { Op, stringOperand } from "../compiler/bytecode.js";
import { isFixedGlobal } from "../runtime/environment.js";
import type { Scope } from "./scope.js";
import type { CapturedVariable } from "./variables.js";

/** Each of these writes its own register and no other. */
const PLAIN_LOADS = new Set([Op.LoadConstant, Op.GetGlobal, Op.GetTable, Op.Closure]);

/** The positions of the Closure instructions that capture only constants. */
export function findConstantClosures(
  { prototype, jumpTargets }: Scope,
  variables: readonly CapturedVariable[],
): Set<number> {
  const { code, p: children } = prototype;
  const closures = new Set<number>();

  function readsFixedGlobal(pc: number, field?: string): boolean {
    const name = code[pc]?.opcode === Op.GetGlobal ? stringOperand(prototype, code[pc].C) : undefined;
    return name !== undefined && isFixedGlobal(name, field);
  }

  function loadsConstant(pc: number): boolean {
    const { opcode, B, C } = code[pc];
    if (opcode !== Op.GetTable) return opcode === Op.LoadConstant || closures.has(pc) || readsFixedGlobal(pc);
    const field = stringOperand(prototype, C);
    return field !== undefined && !jumpTargets.has(pc) && code[pc - 1]?.A === B && readsFixedGlobal(pc - 1, field);
  }

  /** The instruction that gives a variable its first value counts only if every path to the variable passes it. */
  function startsConstant({ register, start }: CapturedVariable): boolean {
    for (let pc = start - 1; !jumpTargets.has(pc + 1) && PLAIN_LOADS.has(code[pc]?.opcode); pc--) {
      if (code[pc].A === register) return loadsConstant(pc);
    }
    return false;
  }

  /** The latest variable of each register. A closure captures only variables that are in scope, which are those. */
  const isConstant: boolean[] = [];
  let next = 0;
  for (const [pc, { opcode, A, Bx }] of code.entries()) {
    for (; next < variables.length && variables[next].start <= pc; next++) {
      isConstant[variables[next].register] = !variables[next].isChanged && startsConstant(variables[next]);
    }
    if (opcode !== Op.Closure) continue;
    // A local function that calls itself captures its own variable, which starts just after it.
    const own = variables[next];
    const holdsConstant = (register: number) => (register === A ? own?.isChanged === false : isConstant[register]);
    if (children[Bx].upvalues.every(({ instack, idx }) => !instack || holdsConstant(idx))) closures.add(pc);
  }
  return closures;
}
