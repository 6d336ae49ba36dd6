import { invalidOption } from "../../base/coded-error.js";
import { checkOptions } from "../../base/option-types.js";
import { toByteString } from "../../base/text/bytes.js";
import { endRule, filterTypesFor, hitsOf, newRule, type Rule } from "./rule.js";
import type { Fault, FaultEffects, FaultOptions } from "./types.js";

export interface FaultRule extends Rule, Partial<FaultEffects> {
  readonly times: number;
  readonly skip: number;
  readonly unreachable: boolean;
}

const OPTION_TYPES = {
  times: "number",
  skip: "number",
  unreachable: "boolean",
  error: "string",
  delayMs: "number",
  disconnect: ["before", "after"],
};

function checkFault(options: FaultOptions): void {
  checkOptions(options, { ...filterTypesFor(options), ...OPTION_TYPES });
  const { times = Infinity, skip = 0, error, delayMs, disconnect, unreachable } = options;
  if ([error, delayMs, disconnect, unreachable || undefined].filter((effect) => effect !== undefined).length !== 1) {
    throw invalidOption("A fault takes exactly one of the options 'error', 'delayMs', 'disconnect' and 'unreachable'");
  }
  const [other] = Object.entries(options).find(([name, value]) => name !== "unreachable" && value !== undefined) ?? [];
  if (unreachable && other) throw invalidOption(`An outage affects every connection, so it cannot take '${other}'`);
  if (error?.trim() === "") throw invalidOption("The option 'error' must be an error's text, as in 'READONLY ...'");
  if (delayMs !== undefined && !(delayMs >= 0)) throw invalidOption("The option 'delayMs' must be 0 or more");
  if (!(times >= 1 && Math.floor(times) === times))
    throw invalidOption("The option 'times' must be a whole number above 0");
  if (!(Number.isInteger(skip) && skip >= 0))
    throw invalidOption("The option 'skip' must be a whole number, 0 or more");
}

/** Gives the rule for the engine, and the handle for the test. `onRemoved` is for a host that must act on a removal. */
export function newFault(
  options: FaultOptions,
  isCommand: (name: string) => boolean,
  onRemoved?: () => void,
): [FaultRule, Fault] {
  checkFault(options);
  const { times = Infinity, skip = 0, error, delayMs, disconnect, unreachable = false } = options;
  const effects = { error: error && toByteString(error), delayMs, disconnect, unreachable };
  const rule = { ...newRule(options, isCommand), times, skip, ...effects };
  const remove = () => {
    endRule(rule);
    onRemoved?.();
  };
  const fault = {
    get hits() {
      return hitsOf(rule);
    },
    remove,
    [Symbol.dispose]: remove,
  };
  return [rule, fault];
}
