import { parseLenientDouble } from "../../base/text/doubles.js";
import { Options } from "../../commands/arguments.js";
import { badArguments } from "./errors.js";

const MISSING = "Expected an argument, but none provided";
const MALFORMED = "Could not convert argument to expected type";
const OUT_OF_BOUNDS = "Value is outside acceptable bounds";

/** An option may name a field as a query does, with an `@` in front. */
export const withoutAt = (name: string) => name.replace(/^@/, "");

/** Steps through a search command's arguments. Each method takes the name of the option that its error should blame. */
export class Arguments extends Options {
  text(option: string): string {
    if (this.remaining <= 0) throw badArguments(option, MISSING);
    return this.next();
  }

  number(option: string, min = -Infinity, max = Infinity): number {
    const value = parseLenientDouble(this.text(option));
    if (value === undefined) throw badArguments(option, MALFORMED);
    if (value < min || value > max) throw badArguments(option, OUT_OF_BOUNDS);
    return value;
  }

  integer(option: string, min = 0, max = Infinity): number {
    const value = this.number(option, min, max);
    if (!Number.isInteger(value)) throw badArguments(option, MALFORMED);
    return value;
  }

  /** Takes a count, and then that many arguments. */
  list(option: string): string[] {
    const length = this.integer(option);
    if (length > this.remaining) throw badArguments(option, MISSING);
    return Array.from({ length }, () => this.next());
  }
}
