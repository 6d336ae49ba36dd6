// Translates one instruction at a time.
import { FIRST_CONSTANT, type Instruction, jumpTarget, Op, stringOperand } from "../compiler/bytecode.js";
import { SHORT_STRING_LENGTH_MAX } from "../runtime/budget.js";
import { translateCall, translateReturn, translateTailCall, translateVararg } from "./calls.js";
import { type Scope, upvalueIndexes } from "./scope.js";
import { TableTranslator } from "./tables.js";

const NUMBER_OPERATIONS: Record<number, (a: string, b: string) => string> = {
  [Op.Add]: (a, b) => `${a}+${b}`,
  [Op.Subtract]: (a, b) => `${a}-${b}`,
  [Op.Multiply]: (a, b) => `${a}*${b}`,
  [Op.Divide]: (a, b) => `${a}/${b}`,
  [Op.Modulo]: (a, b) => `modulo(${a},${b})`,
  [Op.Power]: (a, b) => `power(${a},${b})`,
  [Op.Negate]: (a) => `-${a}`,
};

const truthOf = (value: string): string => `(${value}!==undefined&&${value}!==false)`;

export class InstructionTranslator {
  private readonly tables: TableTranslator;

  constructor(private readonly scope: Scope) {
    this.tables = new TableTranslator(scope);
  }

  /** `previous` is the instruction that always runs just before this one, if there is one. */
  translate(pc: number, previous?: Instruction): string {
    const { scope, tables } = this;
    const instruction = scope.prototype.code[pc];
    const { opcode, A, B, C } = instruction;
    switch (opcode) {
      case Op.LoadBoolean:
        return `${scope.register(A)}=${B !== 0};${this.jump(pc)}`;
      case Op.LoadNil:
        return `${scope.registers(A, A + B + 1).join("=")}=undefined;`;
      case Op.SetUpvalue:
        return `${scope.upvalue(B)}=${scope.register(A)};`;
      case Op.SetGlobal:
        return `setIndex(globals.table,${scope.operand(B)},${scope.operand(C)},${pc});`;
      case Op.SetTable:
        return tables.setTable(pc, instruction, previous);
      case Op.SetList:
        return tables.setList(pc, instruction);
      case Op.Self:
        return tables.getMethod(pc, instruction);
      case Op.Concat:
        return this.concat(pc, instruction);
      case Op.Jump:
        return this.jump(pc);
      // A test governs the one statement that the jump after it becomes.
      case Op.Equal:
      case Op.Less:
      case Op.LessOrEqual:
        return `if(${A ? "" : "!"}(${this.comparison(pc, instruction)}))`;
      case Op.Test:
        return `if(${C ? "" : "!"}${truthOf(scope.register(A))})`;
      case Op.TestSet:
        return `if(${C ? "" : "!"}${truthOf(scope.register(B))}&&(${scope.register(A)}=${scope.register(B)},true))`;
      case Op.Call:
        return translateCall(scope, pc, instruction);
      case Op.TailCall:
        return translateTailCall(scope, pc, instruction);
      case Op.Return:
        if (previous?.opcode === Op.TailCall || previous?.opcode === Op.Return) return "";
        return translateReturn(scope, pc, instruction);
      case Op.Vararg:
        return translateVararg(scope, instruction);
      case Op.Closure:
        return this.closure(pc, instruction);
      // Translated with the head of their loop, or with the instruction before.
      case Op.ForLoop:
      case Op.IteratorCall:
      case Op.IteratorLoop:
      case Op.ExtraArgument:
        return "";
      default:
        return `${scope.register(A)}=${this.expression(pc, instruction, previous)};`;
    }
  }

  private expression(pc: number, instruction: Instruction, previous?: Instruction): string {
    const { scope, tables } = this;
    const { opcode, B, C, Bx } = instruction;
    switch (opcode) {
      case Op.Move:
        return scope.register(B);
      case Op.LoadConstant:
        return scope.constant(Bx);
      case Op.LoadWideConstant:
        return scope.constant(scope.prototype.code[pc + 1].Ax);
      case Op.GetUpvalue:
        return scope.upvalue(B);
      case Op.GetGlobal:
        return tables.getGlobal(pc, instruction);
      case Op.GetTable:
        return tables.getTable(pc, instruction, previous);
      case Op.NewTable:
        return tables.newTable(pc);
      case Op.Not:
        return `!${truthOf(scope.register(B))}`;
      case Op.Length:
        return `lengthOf(${scope.register(B)},${pc})`;
      default: {
        const operands = [B, opcode === Op.Negate ? B : C];
        const [a, b] = operands.map((operand) => scope.operand(operand));
        return scope.whenNumbers(operands, NUMBER_OPERATIONS[opcode](a, b), `arithmetic(${opcode},${a},${b},${pc})`);
      }
    }
  }

  private comparison(pc: number, { opcode, B, C }: Instruction): string {
    const { scope } = this;
    const [a, b] = [scope.operand(B), scope.operand(C)];
    if (opcode === Op.Less) return scope.whenNumbers([B, C], `${a}<${b}`, `lessThan(${a},${b},${pc})`);
    if (opcode === Op.LessOrEqual) return scope.whenNumbers([B, C], `${a}<=${b}`, `lessOrEqual(${a},${b},${pc})`);
    const isShortConstant = (operand: number) =>
      operand >= FIRST_CONSTANT && (stringOperand(scope.prototype, operand) ?? "").length <= SHORT_STRING_LENGTH_MAX;
    if (isShortConstant(B) || isShortConstant(C)) return `${a}===${b}`;
    return scope.whenNumbers([B, C], `${a}===${b}`, `equal(${a},${b},${pc})`);
  }

  private jump(pc: number): string {
    const target = jumpTarget(this.scope.prototype.code[pc], pc);
    if (target === undefined) return ";";
    return target > pc ? `break block${target};` : `continue loop${target};`;
  }

  /** The operands are in temporary registers, and are joined from the right. */
  private concat(pc: number, { A, B, C }: Instruction): string {
    let source = "";
    for (let left = C - 1; left >= B; left--) {
      source += `${left === B ? this.scope.register(A) : `r${left}`}=concat(r${left},r${left + 1},${pc},${left});`;
    }
    return source;
  }

  private closure(pc: number, { A, Bx }: Instruction): string {
    const { prototype, boxedRegisters, boxedUpvalues, boxedUpvaluesOfChildren } = this.scope;
    const child = prototype.p[Bx];
    boxedUpvaluesOfChildren[Bx] = child.upvalues.map(({ instack, idx }) =>
      instack ? idx === A || boxedRegisters.has(idx) : boxedUpvalues[idx],
    );
    const captures = upvalueIndexes(child).map(
      (at) => (child.upvalues[at].instack ? "r" : "u") + child.upvalues[at].idx,
    );
    const closure = `children[${Bx}].instantiate(${captures})`;
    const make = captures.includes(`r${A}`) ? `r${A}={value:undefined};r${A}.value=${closure};` : `r${A}=${closure};`;
    const isKept = this.scope.constantClosures.has(pc) && !this.scope.isRepeated;
    return isKept ? `if((r${A}=kept[${Bx}])===undefined){${make}kept[${Bx}]=r${A}}` : make;
  }
}
