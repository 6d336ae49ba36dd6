import { argumentError, checkInteger, checkPresent, checkString } from "../runtime/arguments.js";
import { spend } from "../runtime/budget.js";
import { callBack } from "../runtime/calls.js";
import { metamethod } from "../runtime/metatables.js";
import { firstOf, type LuaValue, toNumber, toText, typeName } from "../runtime/values.js";

const UNSIGNED_LONG_LIMIT = 2 ** 64;

/** As C's strtoul reads it: a minus sign wraps around, and too large a number becomes the largest. */
function parseInBase(text: string, base: number): number | undefined {
  spend(text.length);
  const [, sign, written] = /^[ \t-\r]*([-+]?)([\da-z]+)[ \t-\r]*$/i.exec(text) ?? [];
  const digits = base === 16 ? written?.replace(/^0x(?=.)/i, "") : written;
  if (digits === undefined) return undefined;
  for (const digit of digits) if (Number.isNaN(Number.parseInt(digit, base))) return undefined;
  const size = Number.parseInt(digits, base);
  if (size >= UNSIGNED_LONG_LIMIT) return UNSIGNED_LONG_LIMIT;
  return sign === "-" && size > 0 ? UNSIGNED_LONG_LIMIT - size : size;
}

export function tonumber(...args: LuaValue[]): LuaValue {
  const base = args.length < 2 ? 10 : checkInteger(args[1], 2, 10);
  if (base === 10) return toNumber(checkPresent(args, 1));
  const text = checkString(args[0], 1);
  if (base < 2 || base > 36) throw argumentError(2, "base out of range");
  return parseInBase(text, base);
}

const addresses = new WeakMap<object, number>();
let lastAddress = 0x1000_0000;

function addressOf(value: object): string {
  if (!addresses.has(value)) {
    lastAddress += 64;
    addresses.set(value, lastAddress);
  }
  return `0x${addresses.get(value)?.toString(16)}`;
}

/** `tostring` without the `__tostring` metamethod. */
export function describe(value: LuaValue): string {
  if (value === undefined) return "nil";
  if (typeof value !== "object" && typeof value !== "function") return toText(value) ?? `${value}`;
  const type = typeName(value);
  // The only userdata is cjson.null, a null pointer.
  return `${type}: ${type === "userdata" ? "(nil)" : addressOf(value)}`;
}

export function tostring(...args: LuaValue[]): LuaValue {
  const value = checkPresent(args, 1);
  const handler = typeof value === "object" ? metamethod(value, "__tostring") : undefined;
  return handler === undefined ? describe(value) : firstOf(callBack(handler, [value]));
}
