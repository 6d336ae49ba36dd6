// Recovers nested statements from jumps: a jump back continues a loop, and a jump forward leaves a labelled block.
import { jumpTarget, Op, type Prototype } from "../compiler/bytecode.js";

/** The instructions from `start` up to `end`. A "for" span starts at the instruction that prepares its loop. */
export interface Span {
  readonly kind: "block" | "loop" | "for";
  start: number;
  readonly end: number;
}

/** Returns spans that nest properly, in the order in which they open. */
export function findSpans({ code }: Prototype): Span[] {
  const fors = new Map<number, Span>();
  const loops = new Map<number, Span>();
  const blocks = new Map<number, Span>();
  for (let pc = code.length - 1; pc >= 0; pc--) {
    const { opcode, sBx } = code[pc];
    if (opcode === Op.ForLoop || opcode === Op.IteratorLoop) {
      fors.set(pc + sBx, { kind: "for", start: pc + sBx, end: pc + 1 });
    }
    const target = fors.has(pc) ? undefined : jumpTarget(code[pc], pc);
    if (target === undefined) continue;
    // A conditional jump is translated together with the test before it.
    const start = pc > 0 && code[pc - 1].opcode >= Op.Equal && code[pc - 1].opcode <= Op.TestSet ? pc - 1 : pc;
    if (target > pc) blocks.set(target, { kind: "block", start, end: target });
    else if (!loops.has(target)) loops.set(target, { kind: "loop", start: target, end: pc + 1 });
  }

  // A block may start earlier than its first jump, so each one grows to hold whatever it would otherwise cut through.
  const byEnd = [...fors.values(), ...loops.values(), ...blocks.values()].sort((a, b) => a.end - b.end);
  const outermost: Span[] = [];
  for (const span of byEnd) {
    for (let inner = outermost.at(-1); inner && inner.end > span.start; inner = outermost.at(-1)) {
      span.start = Math.min(span.start, inner.start);
      outermost.pop();
    }
    outermost.push(span);
  }
  return byEnd.reverse().sort((a, b) => a.start - b.start);
}
