import { err, NOT_FLOAT } from "../base/protocol/errors.js";
import { detach } from "../base/text/bytes.js";
import { type Decimal, exactSum, formatDecimal, parseDecimal } from "../base/text/decimals.js";
import { addInt64, type Int64 } from "../base/text/integers.js";

export function decimalArg(text: string, error = NOT_FLOAT): Decimal | "infinite" {
  const value = parseDecimal(text);
  if (value === undefined) throw error;
  return value;
}

export function integerSum(value: Int64, increment: Int64): Int64 {
  const sum = addInt64(value, increment);
  if (sum === undefined) throw err("increment or decrement would overflow");
  return sum;
}

export function decimalSum(value: Decimal | "infinite", increment: Decimal | "infinite"): string {
  const sum = value === "infinite" || increment === "infinite" ? undefined : formatDecimal(exactSum(value, increment));
  if (sum === undefined) throw err("increment would produce NaN or Infinity");
  return detach(sum);
}
