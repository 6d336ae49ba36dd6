import { err, wrongArity } from "../../base/protocol/errors.js";
import { keyword } from "../../base/text/bytes.js";
import { isString, viewString } from "../../data/types/string.js";
import type { Client } from "../../lane/dispatch/client.js";
import { foundKeys, type KeyUse, oneKey } from "../../lane/table/key-specs.js";
import { defineCommands } from "../define.js";
import { deleteKey } from "../storing.js";
import { COMPARISON_SYNTAX, digestOf, isComparison, passes } from "./comparisons.js";

function deleteIf(client: Client, args: string[]): number {
  const [key, option, operand] = args;
  if (args.length === 1) return deleteKey(client, key);
  if (args.length !== 3) throw wrongArity("delex");
  client.db.countRead(key);
  const value = client.db.get(key);
  if (value === undefined) return 0;
  if (!isString(value)) throw err("Key should be of string type if conditions are specified");
  const comparison = keyword(option);
  if (!isComparison(comparison)) throw err("Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
  return passes(value, comparison, operand) ? deleteKey(client, key) : 0;
}

const useOfDeletedKey = (args: readonly string[]): KeyUse =>
  args.slice(1).map(keyword).some(isComparison) ? "RW delete" : "RM delete";

export const conditionalStringCommands = defineCommands("string", [
  {
    name: "digest",
    summary: "Gives the XXH3 hash of a string, for IFDEQ and IFDNE to compare with.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run({ db }, [key]) {
      const value = viewString(db, key);
      return value === undefined ? null : digestOf(value);
    },
  },
  {
    name: "delex",
    summary: "Deletes a key, if its string passes a comparison.",
    syntax: `key [${COMPARISON_SYNTAX}]`,
    arity: -2,
    flags: ["write", "fast"],
    keys: [foundKeys("RW delete", (args) => [{ position: 1, use: useOfDeletedKey(args) }], 1)],
    run: deleteIf,
  },
  {
    name: "delifeq",
    summary: "Deletes a key if it holds this string. It is Valkey's form of DELEX with IFEQ.",
    syntax: "key comparison-value",
    arity: 3,
    flags: ["write", "fast"],
    keys: oneKey("RM delete"),
    run: (client, [key, value]) => (passes(viewString(client.db, key), "ifeq", value) ? deleteKey(client, key) : 0),
  },
]);
