// Translates calls, returns and `...`. The variable `results` carries a list of open length to the next instruction.
import type { Instruction } from "../compiler/bytecode.js";
import { DIRECT_TAIL_CALL_DEPTH_MAX } from "../runtime/calls.js";
import type { Scope } from "./scope.js";

/** The registers of a list that starts at `first`. With a negative `count`, `results` follows them. */
function fixedValues(scope: Scope, pc: number, first: number, count: number): string[] {
  return scope.registers(first, count < 0 ? scope.prototype.code[pc - 1].A : first + count);
}

/** A new array of such a list. */
export function valueList(scope: Scope, pc: number, first: number, count: number): string {
  const fixed = `[${fixedValues(scope, pc, first, count)}]`;
  return count < 0 ? `append(${fixed},results)` : fixed;
}

export const asFunction = (register: number): string => `callable(r${register})`;

function directCall(scope: Scope, pc: number, { A, B }: Instruction): string {
  const args = fixedValues(scope, pc, A + 1, B - 1);
  if (B > 0) return `${asFunction(A)}(${args})`;
  const withOne = `(machine.argumentCount=${args.length + 1},${asFunction(A)}(${[...args, "results"]}))`;
  return `isList(results)?callWithList(r${A},${args.length > 0 ? valueList(scope, pc, A + 1, -1) : "results"}):${withOne}`;
}

const calleeAndArguments = (scope: Scope, pc: number, { A, B }: Instruction): string =>
  valueList(scope, pc, A, B > 0 ? B : -1);

/** Puts a call's results in `count` registers, or in `results` if `count` is negative. */
export function storeResults(call: string, first: number, count: number): string {
  if (count < 0) return `results=${call};`;
  if (count === 0) return `${call};`;
  if (count === 1) return `r${first}=${call};if(isList(r${first}))r${first}=r${first}[0];`;
  const names = Array.from({ length: count }, (_, at) => `r${first + at}`);
  const fromList = names.map((name, at) => `${name}=results[${at}];`).join("");
  return `results=${call};if(isList(results)){${fromList}}else{r${first}=results;${names.slice(1).join("=")}=undefined}`;
}

export function translateCall(scope: Scope, pc: number, instruction: Instruction): string {
  const { A, C } = instruction;
  if (!scope.isResumable) return `positions[depth]=${pc};${storeResults(directCall(scope, pc, instruction), A, C - 1)}`;
  return storeResults(`yield new CallRequest(${pc},${calleeAndArguments(scope, pc, instruction)})`, A, C - 1);
}

export function translateTailCall(scope: Scope, pc: number, instruction: Instruction): string {
  const call = calleeAndArguments(scope, pc, instruction);
  if (scope.isResumable) return `return new CallRequest(${pc},${call});`;
  return (
    `positions[depth]=${~pc};if(depth>${DIRECT_TAIL_CALL_DEPTH_MAX}&&positions[below]<0)return handBack(${call});` +
    `results=${directCall(scope, pc, instruction)};if(results===HANDED_BACK)results=finishTailCalls(depth);` +
    "machine.depth=below;return results;"
  );
}

export function translateReturn(scope: Scope, pc: number, { A, B }: Instruction): string {
  const leave = scope.isResumable ? "" : "machine.depth=below;";
  if (B === 1) return `${leave}return NO_VALUES;`;
  if (B === 2) return `${leave}return ${scope.register(A)};`;
  const isOnlyResults = B === 0 && scope.prototype.code[pc - 1].A === A;
  return `${leave}return ${isOnlyResults ? "results" : valueList(scope, pc, A, B - 1)};`;
}

export function translateVararg(scope: Scope, { A, B }: Instruction): string {
  if (B === 0) return "results=varargs;";
  return scope
    .registers(A, A + B - 1)
    .map((name, at) => `${name}=varargs[${at}];`)
    .join("");
}
