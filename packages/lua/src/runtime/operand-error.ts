import { nameOfRegister } from "../compiler/names.js";
import { type LuaError, runtimeError } from "./error.js";
import { frameAt } from "./stack.js";
import { type LuaValue, typeName } from "./values.js";

/** A register, or the field of the running instruction that holds its number. */
type Operand = "A" | "B" | "C" | number;

/** "attempt to index local 'x' (a nil value)" and its kin. */
export function operandError(action: string, value: LuaValue, operand?: Operand): LuaError {
  const {
    routine: { prototype },
    pc,
  } = frameAt(1);
  const register = typeof operand === "string" ? prototype?.code[pc][operand] : operand;
  const variable = prototype && register !== undefined ? nameOfRegister(prototype, pc, register) : undefined;
  // The hidden variables of a `for` loop are copied before they are called, which loses their names.
  const isNamed = variable && !variable.name.startsWith("(for ");
  const what = `a ${typeName(value)} value`;
  return runtimeError(`attempt to ${action} ${isNamed ? `${variable.kind} '${variable.name}' (${what})` : what}`);
}
