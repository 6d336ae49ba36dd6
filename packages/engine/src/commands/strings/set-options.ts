import { SYNTAX } from "../../base/protocol/errors.js";
import type { Int64 } from "../../base/text/integers.js";
import type { Client } from "../../lane/dispatch/client.js";
import type { Options } from "../arguments.js";
import { type ExpiryUnit, expiryArg, isExpiryUnit } from "../expiry-times.js";
import { type Comparison, isComparison } from "./comparisons.js";

export interface SetOptions {
  condition?: "nx" | "xx";
  comparison?: Comparison;
  /** The value or digest to compare with. */
  operand?: string;
  returnsPrevious?: boolean;
  lifetime?: ExpiryUnit | "keepttl" | "persist";
  amount?: string;
}

/**
 * An option may be repeated but not contradicted. Redis 8.8 refuses a comparison such as IFEQ after NX or XX, but
 * accepts it before them, and then both conditions must hold.
 */
export function parseSetOptions(options: Options, command: "set" | "msetex" | "getex"): SetOptions {
  const parsed: SetOptions = {};
  while (options.remaining > 0) {
    const word = options.keyword();
    const isLifetime = isExpiryUnit(word) || word === (command === "getex" ? "persist" : "keepttl");
    if (isLifetime && (parsed.lifetime ?? word) === word) {
      parsed.lifetime = word;
      if (isExpiryUnit(word)) parsed.amount = options.next();
    } else if (command !== "getex" && (word === "nx" || word === "xx") && (parsed.condition ?? word) === word) {
      parsed.condition = word;
    } else if (command === "set" && word === "get") {
      parsed.returnsPrevious = true;
    } else if (command === "set" && isComparison(word) && (parsed.condition ?? parsed.comparison ?? word) === word) {
      parsed.comparison = word;
      parsed.operand = options.next();
    } else {
      throw SYNTAX;
    }
  }
  return parsed;
}

export function expiryOf({ lifetime, amount }: SetOptions, { lane }: Client, command: string): Int64 | undefined {
  if (lifetime === undefined || !isExpiryUnit(lifetime) || amount === undefined) return undefined;
  return expiryArg(amount, lifetime, lane.nowMs, command);
}
