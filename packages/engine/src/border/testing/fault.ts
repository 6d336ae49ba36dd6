import { invalidOption } from "../../base/coded-error.js";
import { checkOptions } from "../../base/option-types.js";
import { toByteString } from "../../base/text/bytes.js";
import { endRule, FILTER_TYPES, hitsOf, newRule, type Rule } from "./rule.js";
import type { Fault, FaultEffects, FaultOptions } from "./types.js";

export interface FaultRule extends Rule, Partial<FaultEffects> {
  readonly times: number;
}

const OPTION_TYPES = {
  ...FILTER_TYPES,
  times: "number",
  error: "string",
  delayMs: "number",
  disconnect: ["before", "after"],
};

/** Gives the rule for the engine, and the handle for the test. */
export function newFault(options: FaultOptions, isCommand: (name: string) => boolean): [FaultRule, Fault] {
  checkOptions(options, OPTION_TYPES);
  const { times = Infinity, error, delayMs, disconnect } = options;
  if ([error, delayMs, disconnect].filter((effect) => effect !== undefined).length !== 1) {
    throw invalidOption("A fault takes exactly one of the options 'error', 'delayMs' and 'disconnect'");
  }
  if (error?.trim() === "") throw invalidOption("The option 'error' must be an error's text, as in 'READONLY ...'");
  if (delayMs !== undefined && !(delayMs >= 0)) throw invalidOption("The option 'delayMs' must be 0 or more");
  if (!(times >= 1 && Math.floor(times) === times))
    throw invalidOption("The option 'times' must be a whole number above 0");

  const rule = { ...newRule(options, isCommand), times, error: error && toByteString(error), delayMs, disconnect };
  const remove = () => endRule(rule);
  const fault = {
    get hits() {
      return hitsOf(rule);
    },
    remove,
    [Symbol.dispose]: remove,
  };
  return [rule, fault];
}
