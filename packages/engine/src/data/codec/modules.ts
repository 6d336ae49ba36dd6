// What Redis's modules put into RDB data.
import { check } from "./format.js";
import type { Input, Reading } from "./input.js";
import type { Output, Writing } from "./output.js";
import { StringPieces } from "./string-pieces.js";

const NAME_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const NAME_LENGTH = 9;
/** Each item of a module's data starts with one of these tags, so the data can be skipped without the module. */
const ITEM = { end: 0, signed: 1, unsigned: 2, float: 3, double: 4, string: 5 };

const ENCODING_BITS = 10;

/** Reads a module type such as "ReJSON-RL". Its ID has six bits for each letter, then ten for the encoding version. */
export function readModuleType(input: Input): { readonly name: string; readonly encoding: number } {
  const id = input.uint64();
  const letters = Array.from(
    { length: NAME_LENGTH },
    (_, at) => NAME_LETTERS[Number((id >> BigInt(58 - 6 * at)) & 63n)],
  );
  return { name: letters.join(""), encoding: Number(BigInt.asUintN(ENCODING_BITS, id)) };
}

/** Writes a value of a module's type that is one string, of a length that is known before its pieces are. */
export function* writeModuleString(
  output: Output,
  type: string,
  encoding: number,
  length: number,
  pieces: Iterable<string>,
): Writing {
  const letters = [...type].reduce((bits, letter) => (bits << 6n) | BigInt(NAME_LETTERS.indexOf(letter)), 0n);
  output.length((letters << BigInt(ENCODING_BITS)) | BigInt(encoding));
  output.length(ITEM.string);
  output.length(length);
  for (const piece of pieces) yield output.text(piece);
  output.length(ITEM.end);
}

/** A module's string of at least this length is read in pieces. */
const LONG_STRING_BYTES = 64 * 1024;

/** Reads the items of a module's value, each of which must be of the kind that is asked for. */
export class ModuleItems {
  constructor(readonly input: Input) {}

  /** Redis tags signed integers as unsigned too. */
  integer(): bigint {
    return this.expect(ITEM.unsigned).uint64();
  }

  double(): number {
    return this.expect(ITEM.double).double();
  }

  string(): string {
    return this.expect(ITEM.string).string();
  }

  stringOrPieces(): string | StringPieces {
    const input = this.expect(ITEM.string);
    return input.hasLongString(LONG_STRING_BYTES) ? new StringPieces(input) : input.string();
  }

  blob(): Input {
    return this.expect(ITEM.string).blob();
  }

  end(): void {
    this.expect(ITEM.end);
  }

  private expect(kind: number): Input {
    check(this.input.length() === kind, "a module's data is damaged");
    return this.input;
  }
}

/** Skips a module's items, and returns how many of them were strings. */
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
