// The conditions that Valkey 9.2 lets EXEC carry. Redis has none.

import { err } from "../base/protocol/errors.js";
import { keyword } from "../base/text/bytes.js";
import type { Database } from "../data/keyspace/database.js";
import { viewString } from "../data/types/string.js";
import type { FoundKey } from "../lane/table/key-specs.js";
import { passes } from "./strings/comparisons.js";

export const CONDITIONS_SYNTAX = "[IFEQ key value | IFNE key value | NX key | XX key]...";

const MALFORMED = err("invalid check condition syntax");

interface Condition {
  readonly word: "ifeq" | "ifne" | "nx" | "xx";
  /** The index of its key among the arguments. A comparison's value is the next one. */
  readonly keyAt: number;
}

/** Returns undefined if any condition is malformed. */
function parseConditions(args: readonly string[]): Condition[] | undefined {
  const conditions: Condition[] = [];
  let at = 0;
  while (at < args.length) {
    const word = keyword(args[at]);
    if (word !== "ifeq" && word !== "ifne" && word !== "nx" && word !== "xx") return undefined;
    conditions.push({ word, keyAt: at + 1 });
    at += word === "nx" || word === "xx" ? 2 : 3;
  }
  return at === args.length ? conditions : undefined;
}

export function conditionKeys(args: readonly string[]): FoundKey[] {
  return parseConditions(args)?.map(({ keyAt }) => ({ position: keyAt + 1, use: "RO access" })) ?? [];
}

/** Returns the key of the first condition that fails. Throws if one is malformed or compares a non-string value. */
export function keyOfUnmetCondition(db: Database, args: readonly string[]): string | undefined {
  const conditions = parseConditions(args);
  if (conditions === undefined) throw MALFORMED;
  const unmet = conditions.find(({ word, keyAt }) =>
    word === "nx" || word === "xx"
      ? db.has(args[keyAt]) === (word === "nx")
      : !passes(viewString(db, args[keyAt]), word, args[keyAt + 1]),
  );
  return unmet && args[unmet.keyAt];
}
