import { err } from "../base/protocol/errors.js";
import { INT64_MAX } from "../base/text/integers.js";
import { choiceArg, Options, rangedArg } from "./arguments.js";

const BAD_KEY_COUNT = err("numkeys should be greater than 0");
const BAD_COUNT = err("count should be greater than 0");
const NEGATIVE_COUNT = err("value is out of range, must be positive");
const NEGATIVE_LIMIT = err("LIMIT can't be negative");

/** The count of LPOP, SPOP, ZPOPMIN and their like. */
export const popCountArg = (text: string) => rangedArg(text, 0, INT64_MAX, NEGATIVE_COUNT);

export const keyCountArg = (text: string) => rangedArg(text, 1, INT64_MAX, BAD_KEY_COUNT);

/** The LIMIT of SINTERCARD and ZINTERCARD, where 0 means no limit. */
export const limitArg = (text: string) => rangedArg(text, 0, INT64_MAX, NEGATIVE_LIMIT) || Infinity;

/** Reads `numkeys key... end [COUNT count]` from `args[at]` on, for LMPOP, ZMPOP and their blocking forms. */
export function multiPopArgs<End extends string>(args: string[], at: number, ends: readonly End[]) {
  const endAt = at + 1 + keyCountArg(args[at]);
  const options = new Options(args, endAt);
  const end = choiceArg(options.next(), ends);
  const count = options.accept("count") ? rangedArg(options.next(), 1, INT64_MAX, BAD_COUNT) : 1;
  options.end();
  return { keys: args.slice(at + 1, endAt), end, count };
}
