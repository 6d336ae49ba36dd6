// Translates table constructors and lookups, globals among them.
import { constantAt, FIRST_CONSTANT, type Instruction, Op, stringOperand } from "../compiler/bytecode.js";
import { powerOfTwoFor } from "../runtime/array-size.js";
import { SHORT_STRING_LENGTH_MAX } from "../runtime/budget.js";
import { slotOf } from "../runtime/environment.js";
import { getWithHandlers } from "../runtime/indexing.js";
import { valueList } from "./calls.js";
import type { Scope } from "./scope.js";

const LIST_ITEMS_PER_BATCH = 50;

/** NewTable holds each of its sizes in a byte, as five bits of exponent and three of mantissa. */
const sizeHint = (byte: number): number => (byte < 8 ? byte : (8 + (byte & 7)) * 2 ** ((byte >> 3) - 1));

/** Tests that a key is within a table's array part, and leaves that array in `results`. */
const holdsElement = (table: string, key: string): string =>
  `${table} instanceof LuaTable&&typeof ${key}==="number"&&(${key}|0)===${key}&&${key}>0&&${key}<=(results=${table}.array).length`;

/** Tests that a name is where a hint says, and leaves the table's entries in `results`. */
const holdsField = (table: string, name: string, hint: string): string =>
  `${table} instanceof LuaTable&&(results=${table}.entries)[${hint}]===${name}`;

export class TableTranslator {
  /** For each SetTable in a constructor that was laid out in advance, where its value goes in `entries`. */
  private readonly fieldSlots = new Map<number, number>();

  constructor(private readonly scope: Scope) {}

  /** A constructor whose keys are all names makes its table with the keys in place. */
  newTable(pc: number): string {
    const { prototype } = this.scope;
    const { A, B, C } = prototype.code[pc];
    const sizes = `${sizeHint(B)},${powerOfTwoFor(sizeHint(C))}`;
    const written = prototype.constructors?.get(pc) ?? [];
    // A key that is added later may resize the array part, so it can be put in place only where there is none.
    const fields = B === 0 ? [...written, ...this.moduleFunctions(A, (written.at(-1) ?? pc) + 1)] : written;
    const keys = fields.map((at) => prototype.code[at].B);
    const hasOnlyNames = keys.every((key) => stringOperand(prototype, key) !== undefined);
    if (keys.length === 0 || !hasOnlyNames || new Set(keys).size < keys.length) {
      return `new LuaTable(EMPTY,EMPTY,${sizes})`;
    }
    for (const [nth, at] of fields.entries()) this.fieldSlots.set(at, 2 * nth + 1);
    return `new LuaTable(EMPTY,[${keys.map((key) => `${this.scope.operand(key)},undefined`)}],${sizes})`;
  }

  /**
   * The SetTables of functions that are put into a table right after its constructor, as in `local M = {} function M.f()`.
   * They end where another path joins, as after `x or {}`, since the register may hold anything on that path.
   */
  private moduleFunctions(register: number, start: number): number[] {
    const { prototype, jumpTargets } = this.scope;
    const positions: number[] = [];
    for (let pc = start; prototype.code[pc].opcode === Op.Closure; pc += 2) {
      const { opcode, A } = prototype.code[pc + 1];
      if (opcode !== Op.SetTable || A !== register || jumpTargets.has(pc) || jumpTargets.has(pc + 1)) break;
      positions.push(pc + 1);
    }
    return positions;
  }

  private mayBeNil(operand: number, previous?: Instruction): boolean {
    if (operand >= FIRST_CONSTANT) return constantAt(this.scope.prototype, operand - FIRST_CONSTANT) === undefined;
    return previous?.opcode !== Op.Closure || previous.A !== operand;
  }

  setTable(pc: number, { A, B, C }: Instruction, previous?: Instruction): string {
    const { scope } = this;
    const slot = this.fieldSlots.get(pc);
    const [table, key, value] = [scope.register(A), scope.operand(B), scope.operand(C)];
    const mayBeNil = this.mayBeNil(C, previous);
    if (slot !== undefined) {
      const store = `${table}.entries[${slot}]=${value}`;
      return mayBeNil ? `if((${store})===undefined)${table}.noteNilField(${slot});` : `${store};`;
    }
    const general = `setIndex(${table},${key},${value},${pc});`;
    if (!scope.isRepeated) return general;
    if (stringOperand(scope.prototype, B) !== undefined) {
      const hint = this.hintFor(B);
      if (hint === undefined) return general;
      const isHeld = `${holdsField(table, key, hint)}&&results[${hint}+1]!==undefined&&!${table}.isReadOnly`;
      const staysHeld = mayBeNil ? `&&${value}!==undefined` : "";
      return `if(${isHeld}${staysHeld})results[${hint}+1]=${value};else{${general}${hint}=machine.hint}`;
    }
    const isPlain = `${table}.metatable===undefined&&!${table}.isReadOnly`;
    return `if(${holdsElement(table, key)}&&${value}!==undefined&&${isPlain})results[${key}-1]=${value};else ${general}`;
  }

  setList(pc: number, { A, B, C }: Instruction): string {
    const batch = C > 0 ? C : this.scope.prototype.code[pc + 1].Ax;
    return `r${A}.setList(${(batch - 1) * LIST_ITEMS_PER_BATCH},${valueList(this.scope, pc, A + 1, B > 0 ? B : -1)});`;
  }

  private lookUp(pc: number, table: string, key: number): string {
    const isName = stringOperand(this.scope.prototype, key) !== undefined;
    return `${isName ? "getField" : "getIndex"}(${table},${this.scope.operand(key)},${pc})`;
  }

  getGlobal(pc: number, { C }: Instruction): string {
    return this.throughSlot(this.lookUp(pc, "globals.table", C), C);
  }

  /** `previous` is the instruction that always runs just before this one, if there is one. */
  getTable(pc: number, { B, C }: Instruction, previous?: Instruction): string {
    const table = this.scope.register(B);
    const field = stringOperand(this.scope.prototype, C);
    if (field === undefined) {
      const key = this.scope.operand(C);
      const element = `${holdsElement(table, key)}&&(results=results[${key}-1])!==undefined`;
      return this.scope.isRepeated ? `${element}?results:${this.lookUp(pc, table, C)}` : this.lookUp(pc, table, C);
    }
    const isInGlobal = previous?.opcode === Op.GetGlobal && previous.A === B;
    return isInGlobal
      ? this.throughSlot(this.lookUp(pc, table, C), previous.C, field)
      : this.hintedLookUp(pc, table, C);
  }

  /** The methods of strings never change, so they are found here, once. */
  getMethod(pc: number, { A, B, C }: Instruction): string {
    const { scope } = this;
    const name = stringOperand(scope.prototype, C);
    const ofString = name === undefined ? undefined : getWithHandlers("", name);
    const lookUp = this.lookUp(pc, "results", C);
    const method = ofString === undefined ? lookUp : `typeof results==="string"?${scope.value(ofString)}:${lookUp}`;
    return `results=${scope.register(B)};r${A}=${method};r${A + 1}=results;`;
  }

  /** A long name gets none, because comparing it inline would not be paid for. */
  private hintFor(key: number): string | undefined {
    const isShort = (stringOperand(this.scope.prototype, key) ?? "").length <= SHORT_STRING_LENGTH_MAX;
    return this.scope.isRepeated && isShort ? this.scope.newHint() : undefined;
  }

  private hintedLookUp(pc: number, table: string, key: number): string {
    const lookUp = this.lookUp(pc, table, key);
    const hint = this.hintFor(key);
    if (hint === undefined) return lookUp;
    return (
      `${holdsField(table, this.scope.operand(key), hint)}&&` +
      `(results=results[${hint}+1])!==undefined?results:(results=${lookUp},${hint}=machine.hint,results)`
    );
  }

  private throughSlot(lookUp: string, globalOperand: number, field?: string): string {
    const name = stringOperand(this.scope.prototype, globalOperand);
    const slot = name === undefined ? undefined : slotOf(name, field);
    return slot === undefined ? lookUp : `globals.slots[${slot}]??${lookUp}`;
  }
}
