// Translates a whole function: its frame, and its instructions inside their blocks and loops.

import { Op, type Prototype } from "../compiler/bytecode.js";
import { depthOfBytes, UNCHECKED_DEPTH_MAX } from "../runtime/stack.js";
import { findConstantClosures } from "./constant-closures.js";
import { InstructionTranslator } from "./instructions.js";
import { openFor, openLoop } from "./loops.js";
import { type Scope, upvalueIndexes } from "./scope.js";
import { findSpans, type Span } from "./spans.js";
import { findCapturedVariables } from "./variables.js";

function groupBy<T>(items: readonly T[], keyOf: (item: T) => number): Map<number, T[]> {
  const groups = new Map<number, T[]>();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

function open(scope: Scope, span: Span): string {
  if (span.kind === "block") return `block${span.end}:{`;
  return span.kind === "loop" ? openLoop(scope, span) : openFor(scope, span);
}

function translateBody(scope: Scope): string {
  const { prototype, boxedRegisters } = scope;
  const instructions = new InstructionTranslator(scope);
  const spans = findSpans(prototype);
  const variables = findCapturedVariables(prototype);
  const boxed = variables.filter(({ isChanged, isRecursive, start, end }) => (isChanged || isRecursive) && start < end);
  if (scope.isScriptBody) scope.constantClosures = findConstantClosures(scope, variables);
  const [boxedFrom, boxedUntil] = [groupBy(boxed, ({ start }) => start), groupBy(boxed, ({ end }) => end)];
  scope.namesNumbers = prototype.linedefined === 0 && spans.every(({ kind }) => kind === "block");
  const opened: Span[] = [];
  let nextSpan = 0;
  let source = "";
  for (let pc = 0; pc < prototype.code.length; pc++) {
    let isJumpTarget = false;
    while (opened.at(-1)?.end === pc) {
      source += opened.pop()?.kind === "loop" ? "break}" : "}";
      isJumpTarget = true;
    }
    for (const { register } of boxedUntil.get(pc) ?? []) boxedRegisters.delete(register);
    for (const { register, isRecursive } of boxedFrom.get(pc) ?? []) {
      if (!isRecursive) source += `r${register}={value:r${register}};`;
      boxedRegisters.add(register);
    }
    for (; spans[nextSpan]?.start === pc; nextSpan++) {
      source += open(scope, spans[nextSpan]);
      opened.push(spans[nextSpan]);
      isJumpTarget ||= spans[nextSpan].kind === "loop";
    }
    scope.isRepeated = prototype.linedefined > 0 || opened.some(({ kind }) => kind !== "block");
    const preparesFor = opened.at(-1)?.kind === "for" && opened.at(-1)?.start === pc;
    if (!preparesFor) source += instructions.translate(pc, isJumpTarget ? undefined : prototype.code[pc - 1]);
  }
  return source;
}

const FRAME_OVERHEAD_WORDS = 15;

/** V8's frame holds the registers, and the arguments of a call twice more: gathered, and then pushed. */
export function frameSize({ code, maxstacksize }: Prototype): number {
  let words = 0;
  let loops = 0;
  for (const { opcode, B } of code) {
    if (opcode === Op.Call || opcode === Op.TailCall) words = Math.max(words, 2 * (B > 0 ? B : maxstacksize));
    if (opcode === Op.IteratorCall) loops++;
  }
  return depthOfBytes(8 * (FRAME_OVERHEAD_WORDS + maxstacksize + words + loops));
}

const enterFrame = (prototype: Prototype): string =>
  `const below=machine.depth,depth=below+${frameSize(prototype)};` +
  `if((machine.fuel-=${prototype.code.length})<0||depth>${UNCHECKED_DEPTH_MAX})enter(routine);` +
  "routines[depth]=routine;machine.depth=depth;";

/** Returns statements that end by returning a factory, which takes the upvalues and gives the closure. */
export function translateFunction(scope: Scope): string {
  const { prototype } = scope;
  const { numparams, maxstacksize } = prototype;
  const usesVarargs = prototype.code.some(({ opcode }) => opcode === Op.Vararg);
  const hasArgTable = prototype.is_vararg && prototype.linedefined > 0 && !usesVarargs;
  const parameters = [...scope.registers(0, numparams), ...(usesVarargs || hasArgTable ? ["...varargs"] : [])];
  const upvalues = upvalueIndexes(prototype).map((index) => `u${index}`);
  const locals = `var ${["results", ...scope.registers(numparams, maxstacksize)]};`;
  let body = (hasArgTable ? `r${numparams}=argumentTable(varargs);` : "") + translateBody(scope);
  if (scope.constantClosures.size > 0) body = `const kept=routine.keptClosures();${body}`;
  const closure = scope.isResumable
    ? `function*(${parameters}){${locals}${body}}`
    : `function(${parameters}){` +
      `if(this===RESUMABLE)return new Activation(routine,routine.instantiateResumable(${upvalues})(${parameters}));` +
      `${enterFrame(prototype)}${locals}${body}}`;
  // The parentheses make V8 compile each function at once instead of parsing it twice.
  return `"use strict";${scope.hintDeclarations()}return(function(${upvalues}){return(${closure})})`;
}
