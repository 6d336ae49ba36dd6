// What Redis's modules put into RDB data.
import { check } from "./format.js";
import type { Input, Reading } from "./input.js";

const NAME_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const NAME_LENGTH = 9;
/** Each item of a module's data starts with one of these, so the data can be passed without the module. */
const ITEM = { end: 0, signed: 1, unsigned: 2, float: 3, double: 4, string: 5 };

/** The name of a module's type, as in "ReJSON-RL". Its ID has six bits for each letter, and then ten for a version. */
export function readModuleType(input: Input): string {
  const id = input.uint64();
  return Array.from({ length: NAME_LENGTH }, (_, at) => NAME_LETTERS[Number((id >> BigInt(58 - 6 * at)) & 63n)]).join(
    "",
  );
}

/** Passes a module's items, and returns how many of them were strings. */
export function* skipModuleItems(input: Input): Reading<number> {
  let strings = 0;
  for (;;) {
    const kind = yield* input.once(() => skipItem(input));
    if (kind === ITEM.end) return strings;
    if (kind === ITEM.string) strings++;
  }
}

function skipItem(input: Input): number {
  const kind = input.length();
  check(kind <= ITEM.string, "a module's data is damaged");
  if (kind === ITEM.signed || kind === ITEM.unsigned) input.length();
  else if (kind === ITEM.float || kind === ITEM.double) input.skip(kind === ITEM.float ? 4 : 8);
  else if (kind === ITEM.string) input.blob();
  return kind;
}
